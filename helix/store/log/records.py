"""The log's header and its two kinds of record, to bytes and back."""

import struct
from binascii import crc32, crc_hqx

from helix import clock
from helix.errors import HelixError, NewerFormatError
from helix.limits import ENTRY_BYTES
from helix.store.log.entry import Entry, format_body, parse_body

MAGIC = b"AMRL"
VERSION = 1
HEADER = MAGIC + VERSION.to_bytes(4, "little")
LAST_PLAUSIBLE_VERSION = 127

ENTRY = 1
TOMBSTONE = 2
ENTRY_HEAD = struct.Struct("<BBIiH")  # type, topic size, body size, time, checksum
TOMBSTONE_SIZE = 8
# From here up, a time is the original's: minutes since 1970 on the local clock.
WALL_CLOCK_TIMES = 15_000_000

_CHECKED_HEAD = ENTRY_HEAD.size - 2


def header_is_intact(header: bytes, path: str) -> bool:
    """False for a header with one damaged byte. A file that is not ours to read raises."""
    wrong_bytes = sum(found != wanted for found, wanted in zip(header, HEADER, strict=False))
    version = int.from_bytes(header[len(MAGIC) :], "little")
    newer = VERSION < version <= LAST_PLAUSIBLE_VERSION or wrong_bytes > 1
    if header.startswith(MAGIC) and newer:
        raise NewerFormatError(path, version)
    if wrong_bytes > 1:
        raise HelixError(f"{path} is not a Helix log; move it away, or choose another folder")
    return not wrong_bytes


def encode_entry(entry: Entry, offset: int) -> bytes:
    topic, body = entry.topic.encode(), format_body(entry).encode()
    head = ENTRY_HEAD.pack(ENTRY, len(topic), len(body), entry.date, 0)[:_CHECKED_HEAD]
    return _with_checksum(head, topic + body, offset)


def encode_tombstone(target: int, offset: int) -> bytes:
    checksum = crc32(struct.pack("<II", offset, target)) & 0xFFFFFF or 0xFFFFFF
    return struct.pack("<II", checksum << 8 | TOMBSTONE, target)


def moved_entry(record: bytes, offset: int) -> bytes:
    """A sound entry record for another offset. One of the original's stays as it is."""
    if not has_checksum(record):
        return record
    return _with_checksum(record[:_CHECKED_HEAD], record[ENTRY_HEAD.size :], offset)


def decode_entry(record: bytes, offset: int) -> Entry | None:
    """The entry in exactly these bytes, or None if they are not a sound record."""
    if len(record) < ENTRY_HEAD.size:
        return None
    kind, topic_size, body_size, time, checksum = ENTRY_HEAD.unpack_from(record)
    payload = record[ENTRY_HEAD.size :]
    if kind != ENTRY or len(payload) != topic_size + body_size:
        return None
    if checksum and checksum != _entry_checksum(offset, record[:_CHECKED_HEAD], payload):
        return None
    try:
        topic, body = payload[:topic_size].decode(), payload[topic_size:].decode()
    except UnicodeDecodeError:
        return None
    if not checksum and (not payload or "\0" in topic):
        return None
    date = clock.from_wall_clock(time) if time >= WALL_CLOCK_TIMES else time
    return parse_body(topic, body, date)


def decode_tombstone(record: bytes, offset: int) -> int | None:
    """The offset that these bytes delete, or None if they are not a sound record."""
    target = int.from_bytes(record[4:], "little")
    if len(record) != TOMBSTONE_SIZE or not len(HEADER) <= target < offset:
        return None
    sound = record[1:4] == b"\0\0\0" or record == encode_tombstone(target, offset)
    return target if sound else None


def is_cut_short(data: bytes) -> bool:
    """Whether these bytes begin an entry that is longer: a write that was never acknowledged."""
    kind, topic_size, body_size, *_ = ENTRY_HEAD.unpack_from(data)
    size: int = ENTRY_HEAD.size + topic_size + body_size
    return bool(kind == ENTRY and len(data) < size <= 2 * ENTRY_BYTES)


def has_checksum(record: bytes) -> bool:
    return any(record[1:4] if record[0] == TOMBSTONE else record[_CHECKED_HEAD : ENTRY_HEAD.size])


def _with_checksum(head: bytes, payload: bytes, offset: int) -> bytes:
    return head + _entry_checksum(offset, head, payload).to_bytes(2, "little") + payload


def _entry_checksum(offset: int, head: bytes, payload: bytes) -> int:
    # A true CRC-16 catches every error within two bytes, which half of a CRC-32 would not.
    return crc_hqx(payload, crc_hqx(offset.to_bytes(4, "little") + head, 0xFFFF)) or 0xFFFF
