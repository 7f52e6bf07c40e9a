"""The log's header and its two kinds of record, to bytes and back.

A record's first byte says what it is, so one reader serves logs of format 1 and of format 2.
"""

import struct
from binascii import crc32

from helix.entry import codec
from helix.entry.entry import Entry
from helix.errors import HelixError, NewerFormatError
from helix.limits import ENTRY_BYTES
from helix.store.log import format1

MAGIC = b"AMRL"
VERSION = 2
HEADER = MAGIC + VERSION.to_bytes(4, "little")
LAST_PLAUSIBLE_VERSION = 127

TOMBSTONE = 2
TOMBSTONE_SIZE = 8
ENTRY = 3
ENTRY_HEAD = struct.Struct("<BII")  # type, size of the JSON, checksum
TYPES = bytes((format1.ENTRY, TOMBSTONE, ENTRY))
LONGEST_HEAD = format1.ENTRY_HEAD.size
# JSON takes six bytes for a control character, and an entry has metadata beside its text.
LARGEST_ENTRY = 8 * ENTRY_BYTES


def header_is_intact(header: bytes, path: str) -> bool:
    """False for a header with one damaged byte. A file that is not ours to read raises."""
    wrong_bytes = min(
        sum(found != wanted for found, wanted in zip(header, known, strict=False))
        for known in (HEADER, format1.HEADER)
    )
    version = int.from_bytes(header[len(MAGIC) :], "little")
    is_newer = VERSION < version <= LAST_PLAUSIBLE_VERSION or wrong_bytes > 1
    if header.startswith(MAGIC) and is_newer:
        raise NewerFormatError(path, version)
    if wrong_bytes > 1:
        raise HelixError(f"{path} is not a Helix log; move it away, or choose another folder")
    return not wrong_bytes


def encode_entry(entry: Entry, offset: int) -> bytes:
    payload = codec.to_bytes(entry)
    return ENTRY_HEAD.pack(ENTRY, len(payload), _checksum(payload, offset)) + payload


def encode_tombstone(target: int, offset: int) -> bytes:
    checksum = crc32(struct.pack("<II", offset, target)) & 0xFFFFFF or 0xFFFFFF
    return struct.pack("<II", checksum << 8 | TOMBSTONE, target)


def entry_size(head: bytes) -> int:
    """The size of the entry record that these bytes begin, or 0 if they begin none."""
    if len(head) < LONGEST_HEAD:
        return 0
    if head[0] == ENTRY:
        return ENTRY_HEAD.size + int.from_bytes(head[1:5], "little")
    return format1.entry_size(head) if head[0] == format1.ENTRY else 0


def decode_entry(record: bytes, offset: int) -> Entry | None:
    """The entry in exactly these bytes, or None if they are not a sound record."""
    if len(record) < LONGEST_HEAD:
        return None
    if record[0] == format1.ENTRY:
        return format1.decode_entry(record, offset)
    payload = record[ENTRY_HEAD.size :]
    if ENTRY_HEAD.unpack_from(record) != (ENTRY, len(payload), _checksum(payload, offset)):
        return None
    try:
        return codec.from_bytes(payload)
    except (ValueError, RecursionError):
        return None


def decode_tombstone(record: bytes, offset: int) -> int | None:
    """The offset that these bytes delete, or None if they are not a sound record."""
    target = int.from_bytes(record[4:], "little")
    if len(record) != TOMBSTONE_SIZE or not len(HEADER) <= target < offset:
        return None
    is_sound = not has_checksum(record) or record == encode_tombstone(target, offset)
    return target if is_sound else None


def is_cut_short(data: bytes) -> bool:
    """Whether these bytes begin an entry that is longer: a write that was never acknowledged."""
    return len(data) < entry_size(data) <= LARGEST_ENTRY


def has_checksum(record: bytes) -> bool:
    """Whether Helix wrote the record. The original's have no checksum."""
    if record[0] == TOMBSTONE:
        return any(record[1:4])
    return record[0] == ENTRY or format1.has_checksum(record)


def _checksum(payload: bytes, offset: int) -> int:
    """A CRC-32 that starts from the offset, so that a record is sound only in its own place."""
    return crc32(payload, offset)
