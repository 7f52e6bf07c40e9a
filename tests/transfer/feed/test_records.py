import pytest

from helix.transfer.feed.files import feed_paths
from helix.writer.writer import Writer
from tests.support.agent import Agent

BODY = "\n## Context\n\nOrders need a database.\n\n## Decision\n\nWe keep orders in {}.\n"
FORMS = {
    "section": "# Use {0}\n\nDate: 2021-03-04\n\n## Status\n\n{1}\n",
    "line": "# Use {0}\n\n* Status: {1}\n* Deciders: the team\n",
    "bold": "# Use {0}\n\n**Status:** {1}\n",
    "table": "# Use {0}\n\n| | |\n|---|---|\n| Status | {1} |\n",
    "front matter": '---\nstatus: "{1}"\n---\n# Use {0}\n',
}


def record(write, name, form, choice, status):
    write(f"docs/adr/{name}.md", FORMS[form].format(choice, status) + BODY.format(choice))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("successor", ["ADR-0007", "[7. Use Postgres](0007-postgres.md)"])
def test_a_record_that_does_not_stand_is_marked_and_below_its_successor(
    write, reader, call, form, successor
):
    record(write, "0002-mysql", form, "MySQL", f"Superseded by {successor}")
    record(write, "0005-mongo", form, "MongoDB", "rejected")
    feed_paths(Writer(reader), ["docs"])
    record(write, "0007-postgres", form, "Postgres", "Accepted")
    feed_paths(Writer(reader), ["docs/adr/0007-postgres.md"])
    entries = list(reader.view().entries())
    assert len(entries) == 6 and all("Status: " in entry.text for entry in entries)
    reply = call("search", query="we keep orders in MySQL")
    assert "We keep orders in Postgres" in reply.entries[0].entry.text
    assert "superseded decision" in reply.text and "rejected decision" in reply.text
    assert "Mongo" not in Agent(reader)("prompt", prompt="do we keep orders in MongoDB?")
    report = feed_paths(Writer(reader), ["docs"])
    assert (report.unchanged, report.updated) == (6, 0)


def test_only_the_record_that_is_named_is_superseded(write, reader, call):
    later = "Superseded by [this](2024-02-01-postgres.md)"
    record(write, "2023-01-05-mysql", "line", "MySQL", later)
    record(write, "2023-06-01-react", "line", "React", "Accepted")
    record(write, "2024-02-01-postgres", "line", "Postgres", "Accepted")
    record(write, "0001-kafka", "line", "Kafka", "~~Accepted~~ Deprecated")
    record(write, "0002-bots", "line", "Bots", "Accepted. Replaces the process of 1 team")
    feed_paths(Writer(reader), ["docs"])
    older = {e.file for e in reader.view().entries() if reader.is_superseded(e.id)}
    assert older == {"docs/adr/2023-01-05-mysql.md"}
    assert "deprecated decision" in call("search", query="Kafka").text


def test_a_record_that_is_accepted_after_all_loses_its_mark(write, reader, call):
    for status in ("Rejected", "Accepted"):
        record(write, "0005-mongo", "section", "MongoDB", status)
        feed_paths(Writer(reader), ["docs"])
    assert "rejected" not in call("search", query="MongoDB").text


def test_a_piece_has_its_commits_date_until_its_file_is_changed(commit, write, reader):
    write("old.md", "Orders are kept for a year.\n")
    write("new.md", "Carts are kept for a day.\n")
    commit("Write")
    write("new.md", "Carts are kept for a week.\n")
    feed_paths(Writer(reader), ["."])
    years = {e.file: (reader.now() - e.date) // (365 * 24 * 60) for e in reader.view().entries()}
    assert years["old.md"] >= 4 and years["new.md"] == 0
