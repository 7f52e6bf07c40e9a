"""The container of derived files: numbered arrays that are used straight from a memory map.

magic (4 bytes), version, section count, CRC-32 of all that follows (u32 each)
the size of each section (u64 each)
the sections, each padded to a multiple of 8 bytes
"""

import struct
from binascii import crc32
from collections.abc import Sequence
from functools import reduce

from helix.errors import NewerFormatError
from helix.store import files

_HEADER = struct.Struct("<4sIII")


def map_sections(path: str, magic: bytes, version: int) -> list[memoryview] | None:
    """Map a file. None means missing, damaged, older or foreign: in each case, build it anew."""
    data = memoryview(files.mapped(path))
    if len(data) < _HEADER.size or data[:4] != magic:
        return None
    _, found_version, count, checksum = _HEADER.unpack_from(data)
    if found_version < version or crc32(data[_HEADER.size :]) != checksum:
        return None
    if found_version > version:
        raise NewerFormatError(path, found_version)
    if (start := _HEADER.size + 8 * count) > len(data):
        return None
    sections = []
    for size in struct.unpack_from(f"<{count}Q", data, _HEADER.size):
        sections.append(data[start : start + size])
        start += size + -size % 8
    return sections if start == len(data) else None


def write_sections(
    path: str, magic: bytes, version: int, sections: Sequence[memoryview], durable: bool = False
) -> None:
    """Replace a file, unless it has these sections already or is of a newer format."""
    parts: list[bytes | memoryview] = [struct.pack(f"<{len(sections)}Q", *map(len, sections))]
    for section in sections:
        parts += (section, bytes(-len(section) % 8))
    checksum = reduce(lambda so_far, part: crc32(part, so_far), parts, 0)
    if map_sections(path, magic, version) != list(sections):
        header = _HEADER.pack(magic, version, len(sections), checksum)
        files.replace(path, [header, *parts], durable=durable)
