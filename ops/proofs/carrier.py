"""A sync folder on several machines, and the service that carries it, late and in part."""

import random
from pathlib import Path


class Carrier:
    """Carries each machine's changes to its copy of the folder up to the service, and on."""

    def __init__(self, copies: list[Path], dice: random.Random) -> None:
        self.files: dict[str, bytes] = {}  # as the service has them
        self._dice = dice
        self._delivered: dict[Path, dict[str, bytes]] = {copy: {} for copy in copies}
        for copy in copies:
            copy.mkdir(parents=True)

    def carry(self, copy: Path, share: float = 1.0) -> bool:
        """Carry a share of the changes, both ways, and say whether there were any.

        Unless that is all of them, a file may arrive cut short.
        """
        delivered = self._delivered[copy]
        here = {str(p.relative_to(copy)): p.read_bytes() for p in copy.rglob("*") if p.is_file()}
        names = sorted(here.keys() | delivered.keys() | self.files.keys())
        changed = [n for n in names if not here.get(n) == delivered.get(n) == self.files.get(n)]
        for name in changed:
            if self._dice.random() >= share:
                continue
            if here.get(name) != delivered.get(name):
                _put(self.files, name, here.get(name))
                _put(delivered, name, here.get(name))
            else:
                _put(delivered, name, self._download(copy / name, self.files.get(name), share))
        return bool(changed)

    def _download(self, path: Path, data: bytes | None, share: float) -> bytes | None:
        if data is None:
            path.unlink()
            return None
        if share < 1 and self._dice.random() < 0.15:
            data = data[: self._dice.randrange(len(data))]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return data


def _put(files: dict[str, bytes], name: str, data: bytes | None) -> None:
    if data is None:
        files.pop(name, None)
    else:
        files[name] = data
