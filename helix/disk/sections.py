"""The container of derived files: numbered arrays that are used straight from a memory map.

magic (4 bytes), version, section count, CRC-32 of all that follows (u32 each)
the size of each section (u64 each)
the sections, each padded to a multiple of 8 bytes
"""

from __future__ import annotations

import mmap
import struct
from binascii import crc32

from helix.errors import NewerFormatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_HEADER = struct.Struct("<4sIII")


def pack_sections(magic: bytes, version: int, sections: Sequence[bytes | memoryview]) -> bytes:
    parts: list[bytes | memoryview] = [struct.pack(f"<{len(sections)}Q", *map(len, sections))]
    for section in sections:
        parts += (section, bytes(-len(section) % 8))
    checksum = 0
    for part in parts:
        checksum = crc32(part, checksum)
    return b"".join((_HEADER.pack(magic, version, len(sections), checksum), *parts))


def split_sections(data: memoryview) -> list[memoryview] | None:
    """The sections of a packed file, or None if their sizes do not add up."""
    count = _HEADER.unpack_from(data)[2]
    start = _HEADER.size + 8 * count
    if start > len(data):
        return None
    sections = []
    for size in struct.unpack_from(f"<{count}Q", data, _HEADER.size):
        sections.append(data[start : start + size])
        start += size + -size % 8
    return sections if start == len(data) else None


def map_sections(path: str, magic: bytes, version: int, verify: bool) -> list[memoryview] | None:
    """Map a file. None means missing, damaged, older or foreign: in each case, build it anew.

    `verify` reads every page, which a process that lives for one hook cannot afford.
    """
    try:
        with open(path, "rb", buffering=0) as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        found_magic, found_version, _, checksum = _HEADER.unpack_from(data)
    except (OSError, ValueError, struct.error):
        return None
    if found_magic != magic:
        return None
    if (verify or found_version > version) and crc32(data[_HEADER.size :]) != checksum:
        return None
    if found_version > version:
        raise NewerFormatError(path, found_version)
    return split_sections(data) if found_version == version else None
