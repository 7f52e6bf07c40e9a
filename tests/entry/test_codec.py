"""Any entry survives every format unchanged."""

import json
import tempfile
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from helix import clock
from helix.entry import codec, kinds
from helix.entry.entry import Entry
from helix.entry.history import revised
from helix.entry.ids import ID_DIGITS
from helix.entry.kinds import KINDS, Episode, Note, Rule, Trait
from helix.entry.masking import Masking
from helix.text.names import tag_names, topic_name
from helix.transfer import note_file
from helix.transfer.team import shared_file
from tests.support.homes import ROUTES, LoneHome

PIECES = [
    *(
        "word",
        "é",
        "用",
        " ",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "\1",
        "\3",
        "\x85",
        "\u2028",
        '"',
        "'",
        ",",
    ),
    *(";", ":", "#", "(a)", "] [", "[id: abcdefgh]", "[tags: a]", "---", "json:1", "&#10;", "no"),
    *("\n## #abcdefgh", "\n- tags: a", "\n<!-- helix 1 {} -->\n", "-->", "\nConclusion:\n", "\\"),
]
wild = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
words = wild.map(str.strip)
lines = wild.map(lambda text: " ".join(text.split()))
ids = st.text(ID_DIGITS, min_size=8, max_size=8)
moments = st.lists(st.sampled_from(["run:git push", "edit:src/**/*.py"]), min_size=1, unique=True)
occurrences = st.builds(kinds.Occurrence, ids, st.integers(0, 2**31), st.none() | st.booleans())


def tuples(items):
    return st.lists(items, max_size=2, unique=True).map(tuple)


def of_type(annotation):
    """Values for a field that has no rule of its own, so that a new field is tried at once."""
    return {
        str: wild,
        bool: st.booleans(),
        int: st.integers(0, 2**40),
        tuple[str, ...]: tuples(wild),
        dict[str, tuple[str, ...]]: st.dictionaries(wild, tuples(wild), max_size=2),
        kinds.Category: st.sampled_from(get_args(kinds.Category)),
        tuple[kinds.Occurrence, ...]: tuples(occurrences),
    }[annotation]


def of_struct(struct, **given):
    others = (field for field in msgspec.structs.fields(struct) if field.name not in given)
    return st.builds(struct, **given, **{field.name: of_type(field.type) for field in others})


provenances = st.one_of(
    of_struct(kind, **({"moments": moments.map(tuple)} if issubclass(kind, kinds.Lesson) else {}))
    for kind, policy in KINDS.items()
    if kind is not Rule and Trait.MARKER not in policy.traits
)
BARE = of_struct(
    Entry,
    topic=st.sampled_from(["shop/db", "用户", "no", "1-10"]).map(topic_name),
    text=wild.map(lambda text: f"A{text}z"),
    date=st.integers(0, 2_000 * clock.DAY),
    id=ids,
    tags=tuples(st.sampled_from(["gotcha", "c++", "no", "1.10", "用户"])).map(tag_names),
    source=st.sampled_from(["", "a.py:3", "app/[id]/a, b.tsx", "json:1", "https://a.example/#b"]),
    confidence=st.floats(0, 1),
    links=tuples(ids.map("#{}".format)),
    supersedes=tuples(ids),
    kind=provenances,
    team_file=st.just(""),
    revisions=st.just(()),
    changes=st.just({}),
    ended=st.just(()),
    unknown=tuples(st.sampled_from(["later: a value", 'other: json:{"a":1}'])),
)


@st.composite
def entries(draw):
    entry = draw(BARE)
    assume(entry.id not in (*entry.supersedes, *entry.linked_ids))
    if isinstance(entry.kind, Episode):
        text = entry.kind.text().rstrip()
        entry = entry.changed(text=text, kind=entry.kind.wordless().reworded(text))
    elif isinstance(entry.kind, Note):
        entry = entry.changed(team_file=draw(wild), own=True)
    if draw(st.booleans()):
        entry = entry.with_moments(tuple(draw(moments)), draw(st.booleans()))
    for earlier in draw(st.lists(wild, max_size=2)):
        first = entry.changed(text=f"A{earlier}z", modified="")
        entry = revised(revised(first, first.changed(muted=True)), entry)
    assume(Masking().entry(entry) == entry)
    return entry


@given(entries())
def test_any_entry_survives_the_log_and_its_flat_fields(entry):
    assert codec.from_bytes(codec.to_bytes(entry)) == entry
    assert min(codec.to_bytes(entry)) >= ord(" ")
    assert codec.from_fields(codec.to_fields(entry)) == entry


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(entries(), min_size=1, max_size=6, unique_by=lambda entry: entry.id))
def test_any_entry_survives_every_route_to_another_home(route, sent):
    assume(not {e.id for e in sent} & {name for e in sent for name in e.supersedes})
    sent = [entry.changed(source="") if entry.source == "a.py:3" else entry for entry in sent]
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = LoneHome(Path(folder, "ours")), LoneHome(Path(folder, "theirs"))
        with theirs.writer.changing(theirs.view) as change:
            for entry in sent:
                change.put(entry)
        ROUTES[route](ours, theirs)
        arrived = {entry.id: entry for entry in ours.entries()}
    if route == "sync":  # what holds in one home alone stays there
        local = {"team_file": "", "successor": "", "moved_from": ""}
        sent = [entry.changed(**local) for entry in sent if entry.is_synced]
    assert arrived == {entry.id: entry for entry in sent}


@given(entries())
def test_all_that_a_team_may_share_survives_its_file(entry):
    entry = entry.changed(text=note_file.normal_text(entry.text), source="a.py:3", anchor="abc")
    entry = entry.changed(muted=False, kind=Note()).with_moments(entry.when, entry.hold)
    read = shared_file.parse(shared_file.written(entry).decode(), "/shop/.helix/a.md", [])
    for name in ("text", "id", "date", "anchor", *note_file.FRONT_MATTER):
        assert getattr(read, name) == getattr(entry, name)


def test_a_field_and_a_kind_of_a_later_release_wait_until_one_knows_them(monkeypatch):
    later = {"topic": "t", "text": "Quote the path.", "date": 1, "id": "abcd1234"}
    later |= {"kind": {"type": "lesson", "heat": 2}, "voice": "user"}
    entry = codec.from_bytes(json.dumps(later).encode())
    assert (entry.kind, entry.text) == (Note(), "Quote the path.")
    assert set(entry.unknown) == {'voice: json:"user"', 'kind: json:{"type":"lesson","heat":2}'}
    assert codec.from_bytes(codec.to_bytes(entry)) == entry

    waiting = entry.changed(unknown=("muted: true", 'kind: json:{"type":"fix","signature":"a"}'))
    known = codec.from_bytes(codec.to_bytes(waiting))
    assert (known.muted, known.kind, known.unknown) == (True, kinds.Fix(signature="a"), ())


def test_an_episodes_parts_follow_its_text_so_that_a_masked_secret_leaves_none():
    episode = Episode("abc", request="Log in", conclusion="Used <private>the spare key</private>.")
    masked = Masking().entry(Entry("t", episode.text(), 0, kind=episode))
    assert b"spare key" not in codec.to_bytes(masked)
    assert (masked.kind.request, masked.conversation) == ("Log in", "abc")


def test_no_file_repeats_an_episodes_words_where_an_older_release_could_not_erase_them():
    episode = Episode("abc", request="For Zebra Ltd", edited={"a; b.cpp": ("operator()",)})
    fields = codec.to_fields(Entry("t", episode.text(), 0, kind=episode))
    assert "Zebra" not in str(fields | {"text": ""})
    assert codec.from_fields(fields).kind.edited["b.cpp"] == ("operator()",)


def test_an_imported_field_that_helix_does_not_know_is_masked_and_limited(tmp_path):
    def bring(value):
        record = {"ts": 29_000_000, "id": "abcd1234", "body": "Deploy.", "fields": {"key": value}}
        (path := tmp_path / "export.json").write_text(json.dumps({"t": [record]}))
        return home.import_(path)

    home = LoneHome(tmp_path / "ours")
    with pytest.raises(AssertionError, match="other fields hold 1 MiB"):
        bring("word " * 300_000)
    bring("ghp_" + "a1B2c3D4e5F6" * 3)
    assert home.entries()[0].unknown == ('key: json:"[masked]"',)
