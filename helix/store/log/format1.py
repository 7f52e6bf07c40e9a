"""Read the entry records of log format 1, which the original, Helix 0.1 and Helix 0.2 wrote."""

import struct
from binascii import crc_hqx
from collections.abc import Callable

from helix import clock
from helix.entry.body import parse_body
from helix.entry.entry import Entry
from helix.entry.ids import ID_COUNT, id_text
from helix.text.hashing import hash_text

HEADER = b"AMRL\1\0\0\0"
ENTRY = 1
ENTRY_HEAD = struct.Struct("<BBIiH")  # type, topic size, body size, time, checksum
# From here up, a time is the original's: minutes since 1970 on the local clock.
WALL_CLOCK_TIMES = 15_000_000
_CHECKED_HEAD = ENTRY_HEAD.size - 2


def entry_size(head: bytes) -> int:
    return ENTRY_HEAD.size + head[1] + int.from_bytes(head[2:6], "little")


def has_checksum(record: bytes) -> bool:
    """Whether Helix wrote this entry record. The original's have no checksum."""
    return any(record[_CHECKED_HEAD : ENTRY_HEAD.size])


def decode_entry(record: bytes, offset: int) -> Entry | None:
    """The entry in exactly these bytes, or None if they are not a sound record."""
    if len(record) < ENTRY_HEAD.size or len(record) != entry_size(record):
        return None
    _, topic_size, _, time, checksum = ENTRY_HEAD.unpack_from(record)
    payload = record[ENTRY_HEAD.size :]
    checked = offset.to_bytes(4, "little") + record[:_CHECKED_HEAD] + payload
    if checksum and checksum != (crc_hqx(checked, 0xFFFF) or 0xFFFF):
        return None
    try:
        topic, body = payload[:topic_size].decode(), payload[topic_size:].decode()
    except UnicodeDecodeError:
        return None
    if not checksum and (not payload or "\0" in topic):
        return None
    date = clock.from_wall_clock(time) if time >= WALL_CLOCK_TIMES else time
    return parse_body(topic, body, date)


def with_id(entry: Entry, row: int, is_taken: Callable[[int], object]) -> Entry:
    """One of the original's entries, with the id that every release gives it at this row.

    The id leaves out the date, which is local.
    """
    content = f"{entry.topic}\0{entry.text}"
    number = hash_text(content) % ID_COUNT
    if is_taken(number):
        number = hash_text(f"{content}\0{row}") % ID_COUNT
    while is_taken(number):
        number = (number + 1) % ID_COUNT
    return entry.changed(id=id_text(number))
