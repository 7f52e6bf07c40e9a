"""The container of derived files: numbered arrays that are used straight from a memory map.

magic (4 bytes), version, section count, CRC-32 of all that follows (u32 each)
the size of each section (u64 each)
the sections, each padded to a multiple of 8 bytes
"""

import struct
from binascii import crc32
from collections.abc import Sequence

from helix.errors import NewerFormatError
from helix.store import files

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


def map_sections(path: str, magic: bytes, version: int) -> list[memoryview] | None:
    """Map a file. None means missing, damaged, older or foreign: in each case, build it anew."""
    if (data := _mapped(path, magic)) is None:
        return None
    _, found_version, _, checksum = _HEADER.unpack_from(data)
    if found_version < version or crc32(data[_HEADER.size :]) != checksum:
        return None
    if found_version > version:
        raise NewerFormatError(path, found_version)
    return split_sections(data)


def write_sections(path: str, data: bytes) -> None:
    """Replace a file with packed sections, unless it has them already or is of a newer format."""
    magic, version, _, _ = _HEADER.unpack_from(data)
    if (old := _mapped(path, magic)) is not None:
        if _HEADER.unpack_from(old)[1] > version:
            map_sections(path, magic, version)  # raises, unless that number is mere damage
        if old[: _HEADER.size] == data[: _HEADER.size] and old == data:
            return
    files.replace(path, [data])


def _mapped(path: str, magic: bytes) -> memoryview | None:
    data = files.mapped(path)
    return memoryview(data) if len(data) >= _HEADER.size and data[:4] == magic else None
