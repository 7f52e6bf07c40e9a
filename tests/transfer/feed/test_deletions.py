"""What the user has deleted stays gone, whatever becomes of its file or its commit."""

import pytest

from helix.entry.ids import COMMANDS_ID
from helix.transfer.feed.commits import feed_commits
from helix.transfer.feed.files import feed_paths, feed_project
from helix.writer.writer import Writer
from pipelines.refeed.job import JOB
from pipelines.runtime.runner import Runner
from tests.support.processes import helix, run

TAX = "# Tax\nVAT is 19 percent of the net price.\n"
MAIL = "# Mail\nThe sender retries three times, an hour apart, and then gives up.\n"
EDITED = MAIL.replace("three", "four")
REWRITTEN = "# Mail\nEach sender has a queue of its own.\n"
REASON = "Retry the charge, because the bank drops idle connections"

# Each step gives the documents that there are after it.
STORIES = {
    "nothing": [{"guide": TAX + MAIL}],
    "edited": [{"guide": TAX + EDITED}],
    "rewritten": [{"guide": TAX + REWRITTEN}],
    "moved": [{"manual": TAX + MAIL}],
    "moved and edited": [{"manual": TAX + EDITED}],
    "moved and rewritten": [{"manual": TAX + REWRITTEN}],
    "split": [{"guide": TAX, "mail": MAIL}],
    "away and back": [{}, {"guide": TAX + MAIL}],
    "rewritten, then moved": [{"guide": TAX + REWRITTEN}, {"manual": TAX + REWRITTEN}],
    "rewritten, then retitled": [
        {"guide": TAX + REWRITTEN},
        {"guide": TAX + REWRITTEN.replace("Mail", "Post")},
    ],
}


@pytest.fixture(params=["whole log", "compacted"])
def delete(request, call):
    def delete_entry(**target):
        call("edit", action="delete", **target)
        if request.param == "compacted":
            call("topics", action="compact", log=True)

    return delete_entry


@pytest.fixture
def documents(project, write):
    """Commit these documents in the place of all others."""

    def replace(**texts):
        for path in project.glob("docs/*.md"):
            if texts.get(path.stem) != path.read_text():
                path.unlink()
        for name, text in texts.items():
            if not (project / f"docs/{name}.md").exists():
                write(f"docs/{name}.md", text)
        run("git", "add", "--all")
        run("git", "commit", "--quiet", "--allow-empty", "--message", "Change")

    return replace


def init(reader):
    feed_project(Writer(reader.refresh()))
    feed_commits(Writer(reader))


def refeed(reader):
    assert Runner(reader.home).run_all([JOB], reader.home.all_stores()) == {}


def texts(reader):
    return sorted(entry.text for view in reader.refresh().views for entry in view.entries())


def piece(section):
    return section.removeprefix("# ").replace("\n", ":\n", 1).strip()


@pytest.mark.parametrize("feed", [init, refeed])
@pytest.mark.parametrize("story", STORIES)
def test_a_deleted_piece_stays_gone(reader, documents, delete, story, feed):
    documents(guide=TAX + MAIL)
    init(reader)
    delete(match_str="retries")
    for step in STORIES[story]:
        documents(**step)
        feed(reader)
    assert texts(reader) == [piece(TAX)]
    init(reader)
    feed_paths(Writer(reader), ["docs"])
    assert texts(reader) == [piece(TAX)]


@pytest.mark.parametrize("first", [{"action": "move", "into": "global"}, {"action": "revise"}])
def test_a_piece_stays_gone_if_it_was_moved_or_revised_first(
    reader, call, documents, delete, first
):
    documents(guide=TAX + MAIL)
    init(reader)
    words = {"text": "It retries often."} if first["action"] == "revise" else {}
    call("edit", match_str="retries", **first, **words)
    delete(match_str="retries")
    for name in ("guide", "manual"):
        documents(**{name: TAX + MAIL})
        init(reader)
        assert texts(reader) == [piece(TAX)]


def test_a_deleted_piece_does_not_take_the_place_of_a_namesake_that_left(reader, documents, delete):
    documents(guide=MAIL + REWRITTEN + TAX)
    init(reader)
    delete(match_str="retries")
    documents(guide=MAIL + TAX)
    init(reader)
    assert texts(reader) == [piece(TAX)]


@pytest.mark.parametrize("feed", [init, refeed])
def test_a_new_file_under_the_old_name_is_fed_whole(reader, documents, delete, feed):
    documents(guide=TAX + MAIL)
    init(reader)
    delete(match_str="retries")
    documents(manual=TAX + MAIL)
    feed(reader)
    documents(manual=TAX + MAIL, guide=REWRITTEN)
    for each in (feed, init):
        each(reader)
        assert texts(reader) == [piece(REWRITTEN), piece(TAX)]


def test_a_piece_returns_with_its_file_though_its_twin_was_deleted(reader, documents, delete):
    documents(guide=TAX + MAIL, mail=MAIL)
    init(reader)
    ids = {each.file: each.id for each in reader.view().entries() if "retries" in each.text}
    documents(guide=TAX + MAIL)
    refeed(reader)
    delete(id=ids["docs/guide.md"])
    documents(guide=TAX + MAIL, mail=MAIL)
    refeed(reader)
    assert texts(reader) == [piece(MAIL), piece(TAX)]
    assert reader.view().get(ids["docs/mail.md"])


def test_what_was_restored_follows_the_repository_again(reader, call, documents, write, commit):
    write("Cargo.toml", "[package]")
    documents(guide=MAIL)
    commit(REASON, "a.py")
    init(reader)
    before, ids = texts(reader), [entry.id for entry in reader.view().entries()]
    assert len(ids) == 3 and COMMANDS_ID in ids
    for action, left in (("delete", []), ("restore", before)):
        for entry_id in ids:
            call("edit", action=action, id=entry_id)
        init(reader)
        assert texts(reader) == left
    documents(manual=EDITED)
    init(reader)
    assert {entry.id for entry in reader.view().entries()} == set(ids)
    assert piece(EDITED) in texts(reader)


def test_naming_the_file_says_that_deleted_entries_are_back(reader, documents, delete):
    documents(guide=TAX + MAIL)
    init(reader)
    delete(match_str="retries")
    done = helix("feed", "docs/guide.md")
    assert "brought back 1 entry that you had deleted" in done.stderr
    assert texts(reader) == [piece(MAIL), piece(TAX)]


@pytest.mark.parametrize("rewrite", ["amended", "repeated in other files"])
def test_a_deleted_commit_stays_gone_under_another_hash(reader, commit, delete, rewrite):
    commit(REASON, "a.py")
    init(reader)
    delete(match_str="Retry")
    if rewrite == "amended":
        run("git", "commit", "-q", "--amend", "--no-edit", "--date", "2021-01-01T00:00:00Z")
    else:
        commit(REASON, "b.py", "c.py")
    assert feed_commits(Writer(reader.refresh())).left_out["deleted by you"] == 1
    assert texts(reader) == []
