from pathlib import Path

import pytest

from helix.errors import NewerFormatError
from helix.index.table import VERSION, Table

WORDS = Table("table.bin", str, int, labels=str.split)


@pytest.fixture
def store(reader):
    return reader.view().store


def test_records_labels_and_the_cursor_come_back_as_they_were_published(store):
    WORDS.publish(store, {"b": "red green", "a": "red", "c": ""}, cursor=7)
    table = WORDS.open(store)
    assert (table.get("a"), table.get("c"), table.get("d")) == ("red", "", None)
    assert (table.labelled("red"), table.labelled("blue")) == (["a", "b"], [])
    assert (len(table), table.cursor, table.sound) == (3, 7, True)


def test_a_table_with_any_byte_flipped_or_cut_reads_as_empty(store):
    path = Path(store.file(WORDS.name))
    WORDS.publish(store, {"a": "1", "é": ""})
    assert WORDS.open(store).all() == {"a": "1", "é": ""}
    data = path.read_bytes()
    for place in range(len(data)):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]):
            path.write_bytes(damaged)
            table = WORDS.open(store)
            assert (table.sound, table.all(), table.cursor) == (False, {}, None)


def test_a_table_from_a_newer_helix_is_never_overwritten(store):
    path = Path(store.file(WORDS.name))
    WORDS.publish(store, {"a": "1"})
    newer = path.read_bytes()[:4] + bytes([VERSION + 1]) + path.read_bytes()[5:]
    path.write_bytes(newer)
    with pytest.raises(NewerFormatError):
        WORDS.publish(store, {"a": "2"})
    assert (WORDS.open(store).get("a"), path.read_bytes()) == (None, newer)
