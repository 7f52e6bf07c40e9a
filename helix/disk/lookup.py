"""A mapped table from text to text. Jobs publish their results as these, for readers to probe."""

from __future__ import annotations

import struct
from _bisect import bisect_left

from helix.disk import files
from helix.disk.hashing import hash_text
from helix.disk.sections import map_sections, pack_sections
from helix.errors import NewerFormatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

MAGIC = b"HXLK"
VERSION = 1
_NO_SECTIONS = (memoryview(b""),) * 3


class Lookup:
    """A published table. One that is missing or unusable reads as empty."""

    def __init__(self, path: str, verify: bool = True) -> None:
        try:
            sections = map_sections(path, MAGIC, VERSION, verify)
        except NewerFormatError:
            sections = None
        hashes, starts, self._pairs = sections or _NO_SECTIONS
        self.sound = sections is not None
        self._hashes = hashes.cast("Q")
        self._starts = starts.cast("Q")

    def __len__(self) -> int:
        return len(self._hashes)

    def get(self, key: str) -> str:
        """The key's value, or "" if it has none."""
        if not self._hashes:
            return ""
        wanted = hash_text(key)
        place = bisect_left(self._hashes, wanted)
        if place == len(self._hashes) or self._hashes[place] != wanted:
            return ""
        return self._pair(place)[1]

    def items(self) -> Iterator[tuple[str, str]]:
        return map(self._pair, range(len(self)))

    def _pair(self, place: int) -> tuple[str, str]:
        pair = self._pairs[self._starts[place] : self._starts[place + 1]]
        key, _, value = str(pair, "utf-8", "replace").partition("\0")
        return key, value


def publish_lookup(path: str, table: Mapping[str, str]) -> None:
    """Write the table, unless the file already says the same."""
    map_sections(path, MAGIC, VERSION, verify=False)  # refuses to overwrite a newer format
    rows = sorted((hash_text(key), f"{key}\0{value}".encode()) for key, value in table.items())
    starts = [0]
    for _, pair in rows:
        starts.append(starts[-1] + len(pair))
    sections = (
        struct.pack(f"<{len(rows)}Q", *(key for key, _ in rows)),
        struct.pack(f"<{len(starts)}Q", *starts),
        b"".join(pair for _, pair in rows),
    )
    data = pack_sections(MAGIC, VERSION, sections)
    if data != files.read_or_empty(path):
        files.replace(path, [data])
