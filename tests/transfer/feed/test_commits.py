import shutil

import pytest

from helix import clock
from helix.entry.kinds import Commit
from helix.errors import HelixError
from helix.transfer.feed.commits import explanation, feed_commits
from helix.writer.writer import Writer
from tests.support.processes import run

REASON = "Retry the charge, because the bank drops idle connections"
OTHER_REASON = "Round each line first, otherwise the total is off by a cent"
BODY = "The bank closes a connection that has been idle for a minute, and\nsays nothing about it."


def notes(reader):
    return list(reader.refresh().view().entries())


@pytest.mark.parametrize(
    "message",
    [
        "Fix the bug",
        "Draw a line\n\n" + "#" * 80 + " x",
        f"Fix typo in pay.py\n\n{BODY}",
        f"Bump requests from 2.1 to 2.2\n\n{BODY}",
        f"chore(deps): refresh\n\n{BODY}",
        "Retry (#12)\n\n* first try at it\n\n* fix the tests again\n\n* address all review remarks",
        "Retry\n\nFixes #12\nSigned-off-by: Al Bo Cy Di Ed Flo Gus Hal Ida Jo Kit Lu <a@b.c>",
    ],
)
def test_noise_explains_nothing(message):
    assert explanation(message, []) == ""


def test_people_are_taken_out_of_a_message():
    message = (
        f"Retry the charge\n\n{BODY}\n\nAs Ada Example <ada@example.com> and émile de la Tour"
        " found, Retry fails for git@example.com:shop, so write to di@example.com.\n\n"
        "Reported-by: Di <di@example.com>\nCc: Flo\nCloses #3"
    )
    assert explanation(message, ["Ada Example", "émile de la Tour", "Retry"]).split("\n") == [
        "Retry the charge",
        BODY.replace("\n", " "),
        "As someone and someone found, Retry fails for git@example.com:shop, so write to.",
    ]


def test_a_commit_becomes_a_dated_note_on_its_main_file_by_todays_name(reader, commit):
    commit(REASON, "tests/test_pay.py", "old/pay.py", "CHANGES.md")
    run("git", "mv", "old", "src")
    commit("Move")
    feed_commits(Writer(reader))
    [note] = notes(reader)
    assert (note.source, note.topic, type(note.kind)) == ("src/pay.py", "src", Commit)
    assert note.text == f"{REASON}\nAlso changed: tests/test_pay.py"
    assert clock.stamp(note.date) == "2020-05-06 07:08Z"


def test_merges_bots_documents_and_vanished_code_give_no_note(reader, commit, project):
    commit(REASON, "gone.py")
    (project / "gone.py").unlink()
    commit(OTHER_REASON, "guide.md")
    commit(f"{REASON} too", "a.py", author="helper[bot]")
    commit("Call refund_card first, because the bank refuses it later", "a.py")
    run("git", "checkout", "-qb", "side")
    commit("Step", "b.py")
    run("git", "checkout", "-q", "main")
    run("git", "merge", "--no-ff", "-m", REASON, "side")
    commit("Call charge_card first, because the bank refuses it later", "a.py")
    commit(f"Fix a typo\n\n{BODY}", "a.py")
    commit(REASON, "guide.md")
    left_out = feed_commits(Writer(reader)).left_out
    assert ["charge_card" in note.text for note in notes(reader)] == [True]
    reasons = "merge,documents only,by a bot,code gone,no explanation,chore"
    assert left_out == dict.fromkeys(reasons.split(","), 1) | {"file gone": 2}


def test_feeding_goes_on_from_where_it_stopped(reader, call, commit):
    assert feed_commits(Writer(reader)).commits == 0
    commit(REASON, "a.py")
    feed_commits(Writer(reader))
    call("edit", action="delete", id=notes(reader)[0].id)
    commit(OTHER_REASON, "a.py")
    assert [feed_commits(Writer(reader)).commits for _ in range(2)] == [1, 0]
    assert [note.text for note in notes(reader)] == [OTHER_REASON]


def test_a_rewritten_history_duplicates_nothing(reader, commit):
    commit(REASON, "a.py")
    feed_commits(Writer(reader))
    run("git", "commit", "-q", "--amend", "--no-edit", "--date", "2021-01-01T00:00:00Z")
    run("git", "reflog", "expire", "--expire=now", "--all")
    run("git", "gc", "-q", "--prune=now")
    report = feed_commits(Writer(reader))
    assert (report.commits, report.added) == (1, 0)


def test_a_folder_outside_git_is_refused(reader, project):
    shutil.rmtree(project / ".git")
    with pytest.raises(HelixError, match="cannot read the history"):
        feed_commits(Writer(reader))


def test_a_tools_own_trailer_is_taken_out():
    message = "Retry the upload\n\nIt fails because the proxy drops idle connections.\n\n"
    assert "Check" not in explanation(f"{message}Some-Checkpoint: af83563936ee", [])
