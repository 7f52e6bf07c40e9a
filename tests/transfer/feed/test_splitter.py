from pathlib import Path

import pytest

from helix import clock
from helix.transfer.feed.files import feed_paths
from helix.writer.writer import Writer
from tests.support.keys import ARMOURED_KEYS, KEY_LINES


@pytest.fixture
def feed(reader, write):
    def run(text, name="a.md"):
        write(name, text)
        return feed_paths(Writer(reader), [name]), list(reader.refresh().view().entries())

    return run


@pytest.mark.parametrize("key", ARMOURED_KEYS, ids=["PGP", "PEM"])
@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.sh"])
def test_a_key_with_a_blank_line_is_masked_whole_and_moves_no_line(feed, reader, key, name):
    text = f"Deploy with:\n\n{key}\n\nLater\n=====\n\nThe end.\n"
    report, entries = feed(text, name)
    log = Path(reader.view().store.log).read_bytes()
    assert not any(line.encode() in log for line in KEY_LINES)
    assert f"({name}, line 3)" in report.notices[0]
    if name != "a.sh":
        assert entries[-1].source == f"{name}:{text.splitlines().index('Later') + 1}"


@pytest.mark.parametrize(
    "matter",
    [
        "---\n# a comment\ntitle: Queue\ndescription: Why: one less service\nstatus: rejected\n"
        "date: 14 Mar 2020\ntags: [redis]\nlayout: post\nauthor: Al\ndraft:\n---",
        '+++\ntitle = "Queue"\ndescription = "Why: one less service"\nstatus = "rejected"\n'
        'date = 2020-03-14\ntags = ["redis"]\nlayout = "post"\nauthor = "Al"\n+++',
    ],
    ids=["YAML", "TOML"],
)
def test_front_matter_is_kept_or_counted(feed, matter):
    report, entries = feed(f"{matter}\nUse Redis.\n## Cost\nLow.\n")
    assert [entry.text for entry in entries] == [
        "Queue:\nUse Redis.\nDescription: Why: one less service\nStatus: rejected",
        "Queue › Cost:\nLow.\nStatus: rejected",
    ]
    assert {(clock.day(entry.date), entry.tags) for entry in entries} == {
        ("2020-03-14", ("redis",))
    }
    assert report.fields_not_kept == {"layout": 1, "author": 1}


def test_front_matter_that_cannot_be_used_does_not_spoil_its_document(feed):
    report, [entry] = feed("---\ndate: 01/02/2020\ntags: {a: b}\ntitle: Other\n---\n# Own\nText.\n")
    assert (entry.text, report.problems) == ("Own:\nText.", [])
    assert report.fields_not_kept == {"date": 1, "tags": 1, "title": 1}


def test_what_only_looks_like_front_matter_is_fed_as_text(feed):
    _, entries = feed("---\nNote: it is slow\n\nso [be] patient\n\n---\nText.\n")
    assert "it is slow" in entries[0].text


def test_front_matter_that_changes_is_followed(feed):
    feed("---\nstatus: accepted\n---\nUse Redis.\n")
    report, [entry] = feed("---\nstatus: superseded\ntags: queue\n---\nUse Redis.\n")
    assert (report.updated, entry.tags) == (1, ("queue",))
    assert entry.text == "Use Redis.\nStatus: superseded"
