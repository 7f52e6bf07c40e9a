"""A first sync of 10,000 entries, one with nothing to do, and one after an edit."""

import subprocess
import time
from pathlib import Path

from helix.transfer.sync.syncer import sync
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX

ENTRIES = 10_000


def run(bench: Bench) -> None:
    (reader, ids), folder = bench.store(bench.corpus()[:ENTRIES]), bench.folder("synced")

    def helix(*words: str | Path, home: str | Path = reader.home.path) -> float:
        start = time.perf_counter()
        subprocess.run([HELIX, *words, "--dir", home], check=True, capture_output=True)
        return time.perf_counter() - start

    def stamps() -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*.md")}

    first, idle = helix("sync", folder), min(helix("sync", folder) for _ in range(3))
    print(f"first {first:.2f} s; nothing to do {idle:.2f} s ({idle / first:.3f}×), as commands")
    start = time.perf_counter()
    sync(Writer(reader.refresh()), reader.view(), str(folder))
    print(f"nothing to do, as the job: {time.perf_counter() - start:.2f} s")
    before = stamps()
    helix("edit", "append", "--id", next(iter(ids)), "--text", "One more line")
    seconds, after = helix("sync", folder), stamps()
    print(
        f"one edit: {seconds:.2f} s, {len(after - before)} written, {len(before - after)} removed"
    )
    print(f"into an empty home: {helix('sync', folder, home=bench.folder('other')):.2f} s")
