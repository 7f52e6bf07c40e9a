"""What the commands cost on a store of a given size. No daemon runs, so there are no vectors."""

import os
import subprocess
import sys
import tempfile

from helix.entry.ids import id_text
from helix.store import files
from helix.store.layout import LOG
from helix.store.log import records
from helix.store.log.reader import LogReader

COMMANDS = {
    "index from nothing": ("index",),
    "store": ("store", "The mail timeout is 30 seconds.", "--terse"),
    "search": ("search", "fix the timeout", "--mode", "or"),
    "compaction": ("topics", "compact", "--log"),
}
RSS_PER_MIB = 1 << (20 if sys.platform == "darwin" else 10)


def costs(log: str, copies: int) -> dict[str, tuple[float, int]]:
    """Each command's CPU seconds and peak MiB, with the log's entries there `copies` times."""
    with tempfile.TemporaryDirectory(prefix="helix-faults-") as folder:
        _multiply(log, f"{folder}/{LOG}", copies)
        return {name: _cost(*command, "--dir", folder) for name, command in COMMANDS.items()}


def _multiply(source: str, target: str, copies: int) -> None:
    with open(files.open_private(target, os.O_WRONLY), "wb") as log:
        end = log.write(records.HEADER)
        for copy in range(copies):
            for entry in filter(None, (record.entry for record in LogReader(source).scan())):
                distinct = entry.changed(id=id_text(end), text=f"{entry.text} ({copy})")
                end += log.write(records.encode_entry(distinct, end))


def _cost(*arguments: str) -> tuple[float, int]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "helix", *arguments],
        stdout=subprocess.DEVNULL,
        env=os.environ | {"HELIX_AUTOSTART": "0"},
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // RSS_PER_MIB
