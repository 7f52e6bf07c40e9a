"""Simulate a loss of power: replay a run up to each sync, without what had not been synced."""

import os
import random
import stat
import tempfile
from pathlib import Path
from unittest import mock

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.store.home import Home
from helix.writer.snapshots import take_snapshot
from helix.writer.writer import Writer
from ops.proofs.ledger import Ledger
from ops.proofs.scratch import using_home

MIX = {"store": 8, "edit": 6, "batch": 2, "move": 3, "import": 2, "compaction": 1}
CALLS_PER_SNAPSHOT = 10

Image = dict[Path, bytes | None]  # what a disk holds after the cut; None is a folder


class Disk:
    """Records what each sync makes durable: a file's bytes, or the names in a folder."""

    def __init__(self, home: Path) -> None:
        self.images: list[Image] = []
        self._home = home
        self._bytes: dict[int, bytes] = {}
        self._names: dict[int, dict[str, os.stat_result]] = {}
        self._pinned: dict[int, int] = {}  # kept open, so that no inode's number is used again

    def sync(self, fd: int) -> None:
        self.cut()
        status = os.fstat(fd)
        path = next(filter(lambda p: os.path.samestat(p.stat(), status), self._paths()), None)
        if path and stat.S_ISDIR(status.st_mode):
            inside = [self._home] if path == self._home.parent else list(path.iterdir())
            self._names[self._pin(path).st_ino] = {each.name: self._pin(each) for each in inside}
        elif path:
            self._bytes[self._pin(path).st_ino] = path.read_bytes()

    def cut(self) -> None:
        """A file system may write names ahead of the data, so both extremes are kept."""
        ahead = {
            path.relative_to(self._home.parent): self._content(path.stat())
            for path in self._paths()[1:]
        }
        for image in (self._synced(Path(), self._home.parent.stat()), ahead):
            if image not in self.images[-2:]:
                self.images.append(image)

    def _paths(self) -> list[Path]:
        return [self._home.parent, self._home, *self._home.rglob("*")]

    def _pin(self, path: Path) -> os.stat_result:
        if (status := path.stat()).st_ino not in self._pinned:
            self._pinned[status.st_ino] = os.open(path, os.O_RDONLY)
        return status

    def _content(self, status: os.stat_result) -> bytes | None:
        return None if stat.S_ISDIR(status.st_mode) else self._bytes.get(status.st_ino, b"")

    def _synced(self, folder: Path, status: os.stat_result) -> Image:
        image: Image = {}
        for name, each in self._names.get(status.st_ino, {}).items():
            image |= {folder / name: self._content(each), **self._synced(folder / name, each)}
        return image


def lose_power(home: Home, seed: int, calls: int) -> Ledger:
    os.environ["HELIX_AUTOSTART"] = "0"
    chance, disk, reader = random.Random(seed), Disk(Path(home.path)), open_reader()
    ledger = Ledger(chance)
    for number in range(calls):
        call = ledger.call(*chance.choices(list(MIX), list(MIX.values())))
        with mock.patch("os.fsync", disk.sync):
            call_tool(Writer(reader), call.tool, call.arguments)
            if number % CALLS_PER_SNAPSHOT == 1:
                take_snapshot(reader.view(), reader.now() + number * 24 * 60)
        _replay(disk, home, ledger)  # either outcome of the call is right
        ledger.answered(call, None)
        disk.cut()
        _replay(disk, home, ledger)
    return ledger


def _replay(disk: Disk, home: Home, ledger: Ledger) -> None:
    for image in disk.images:
        with (
            tempfile.TemporaryDirectory() as folder,
            using_home(Path(folder, Path(home.path).name)),
        ):
            for path, content in sorted(image.items()):
                place = Path(folder, path)
                place.mkdir() if content is None else place.write_bytes(content)
            ledger.audit()
            ledger.counts["power cuts"] += 1
    disk.images.clear()
