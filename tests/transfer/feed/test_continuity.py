import pytest

from helix.transfer.feed.files import feed_paths
from helix.writer.writer import Writer

PORT = "The worker answers on port 8081 and on no other."
GUIDE = f"# Shop\nIt sells.\n## Worker\n### Port\n{PORT}\n## Mail\nIt retries.\n"


def entries(reader, words=""):
    return [entry for entry in reader.refresh().view().entries() if words in entry.text]


@pytest.fixture
def old(reader, call, write):
    """The id of a fed passage that is superseded."""
    write("docs/guide.md", GUIDE)
    feed_paths(Writer(reader), ["docs"])
    [piece] = entries(reader, "8081")
    call("store", text="The worker has moved to 9090.", supersedes=piece.id)
    return piece.id


@pytest.mark.parametrize("name", ["docs/guide.md", "docs/manual.md", "notes/all.txt"])
@pytest.mark.parametrize(
    "text",
    [
        GUIDE.replace("# Shop", "# Store"),
        GUIDE.replace("## Worker", "## Jobs").replace("### Port", "### Which port?"),
        GUIDE.replace("# Shop", "# Store").replace("no other", "no other one"),
        GUIDE.replace("### Port", "### Port\nAnother service has 7000.\n### Port"),
        f"---\ntitle: Ports\nstatus: draft\ndescription: Where\n---\n{PORT}\n",
        PORT,
    ],
)
def test_a_superseded_passage_stays_superseded(reader, write, project, old, name, text):
    (project / "docs/guide.md").unlink()
    write(name, text)
    for _ in range(3):
        report = feed_paths(Writer(reader), [name])
        assert [piece.id for piece in entries(reader, "8081")] == [old]
    assert (report.added, report.updated, report.removed) == (0, 0, 0)
    assert [entry.id for entry in entries(reader) if reader.is_superseded(entry.id)] == [old]


def test_a_superseded_passage_that_was_fed_away_comes_back_superseded(reader, write, project, old):
    (project / "docs/guide.md").unlink()
    assert feed_paths(Writer(reader), ["docs/guide.md"]).removed == 3
    write("manual.md", GUIDE.replace("# Shop", "# Store"))
    feed_paths(Writer(reader), ["manual.md"])
    assert [piece.id for piece in entries(reader, "8081")] == [old]


def test_a_new_file_under_the_old_name_takes_nothing_over(reader, write, old):
    write("docs/manual.md", GUIDE)
    write("docs/guide.md", "# Shop\n## Worker\n### Port\nShips leave at noon.\n")
    for _ in range(2):
        feed_paths(Writer(reader), ["docs"])
        [moved], [new] = entries(reader, "8081"), entries(reader, "Ships")
        assert moved.id == old != new.id


def test_a_renamed_file_takes_its_topic_and_category_along(reader, write, project):
    write("docs/guide.md", GUIDE)
    feed_paths(Writer(reader), ["."])
    (project / "docs").rename(project / "adr")
    report = feed_paths(Writer(reader), ["."])
    assert (report.added, report.updated, report.removed) == (0, 3, 0)
    kept = {(entry.topic, entry.tags, entry.origin) for entry in entries(reader)}
    assert kept == {("adr", ("decision",), "feed:adr/guide.md")}


def test_a_section_that_is_renamed_and_edited_at_once_keeps_its_id(reader, write, old):
    write("docs/guide.md", GUIDE.replace("### Port", "### Network").replace("answers", "listens"))
    feed_paths(Writer(reader), ["docs"])
    assert [piece.id for piece in entries(reader, "8081")] == [old]


def test_sections_with_one_heading_keep_their_ids_when_they_swap_and_change(reader, write):
    one, other = "## Example\nCall pay with a card.\n", "## Example\nRefunds take three days.\n"
    write("a.md", one + other)
    feed_paths(Writer(reader), ["."])
    before = [entries(reader, word)[0].id for word in ("pay", "Refunds")]
    write("a.md", other.replace("days", "days or so") + one.replace("card", "new card"))
    feed_paths(Writer(reader), ["."])
    assert [entries(reader, word)[0].id for word in ("pay", "Refunds")] == before


def test_a_revised_passage_does_not_come_back_under_a_new_title(reader, call, write, old):
    call("edit", action="revise", id=entries(reader, "retries")[0].id, text="Mine.")
    write("docs/guide.md", GUIDE.replace("# Shop", "# Store"))
    assert feed_paths(Writer(reader), ["docs"]).added == 0


def test_a_definition_keeps_its_id_through_a_rename_and_an_edit(reader, write, project):
    write("a.py", "def pay():\n    return 1\n")
    feed_paths(Writer(reader), ["."])
    [before] = entries(reader)
    (project / "a.py").rename(project / "b.py")
    feed_paths(Writer(reader), ["."])
    write("b.py", "def pay(card, amount):\n    raise Refused(card)\n")
    feed_paths(Writer(reader), ["."])
    assert [entry.id for entry in entries(reader)] == [before.id]
