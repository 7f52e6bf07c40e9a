"""Which of Codex's rollouts are a project's, wherever and however they are kept."""

import pytest

from helix.clients import compressed
from helix.store import inbox
from helix.writer.writer import Writer
from pipelines.capture.past import feed_conversations
from tests.support.agent import run_job
from tests.support.processes import helix
from tests.support.repository import git, repository
from tests.support.rollouts import Rollout
from tests.support.transcripts import REQUEST, episodes_in

REMOTE, OTHER = "git@example.com:acme/shop.git", "https://example.com/acme/fork.git"


@pytest.mark.parametrize("place", ["sessions/2026/01/10", "archived_sessions"])
def test_a_compressed_rollout_is_read_and_found_to_be_forgotten(reader, project, tmp_path, place):
    Rollout(tmp_path, place).work("Another project's long request").compress()
    rollout = Rollout(project, place).work().compress()
    feed_conversations(Writer(reader))
    assert [episode.request for episode in episodes_in(reader)] == [REQUEST]
    assert feed_conversations(Writer(reader), [str(rollout.path.parent)]).conversations == 2
    assert rollout.path.name in helix("forget", rollout.session[:8]).stdout.replace("\n", "")
    feed_conversations(Writer(reader))
    assert REQUEST not in [episode.request for episode in episodes_in(reader)]


def test_a_rollout_that_is_archived_before_its_capture_is_followed(
    reader, project, call, monkeypatch
):
    call("store", text="This makes the store")
    rollout = Rollout(project, "archived_sessions").work()
    before = rollout.path.parents[1] / "sessions/2026/01/10" / rollout.path.name
    inbox.point_to(reader.refresh().view().store, str(before), rollout.session)
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    run_job(reader, "capture")
    assert [episode.request for episode in episodes_in(reader)] == [REQUEST]


@pytest.mark.parametrize("fault", ["cut short", "not compressed", "no rollout", "too large"])
def test_one_that_cannot_be_read_is_counted_and_named(reader, project, monkeypatch, fault):
    Rollout(project).work()
    bad = Rollout(project).work()
    if fault == "no rollout":
        bad.path.write_text("hello\n")
    whole = bad.compress().path.read_bytes()
    bad.path.write_bytes({"cut short": whole[:-9], "not compressed": b"x"}.get(fault, whole))
    if fault == "too large":
        monkeypatch.setattr(compressed, "UNPACKED_TRANSCRIPT_BYTES", 500)
    report = feed_conversations(Writer(reader))
    assert (report.added, report.left_out) == (1, {"transcripts that could not be read": 1})
    assert str(bad.path) in report.problems[0]


@pytest.mark.parametrize(
    ("ours", "theirs", "has_commit", "where", "is_read"),
    [
        (REMOTE, "https://example.com/acme/shop", False, "gone", True),
        (REMOTE, REMOTE, True, "emptied", True),
        ("", None, True, "gone", True),
        (REMOTE, OTHER, True, "gone", False),
        (REMOTE, None, True, "gone", False),
        ("", OTHER, True, "gone", False),
        ("", None, False, "gone", False),
        (REMOTE, OTHER, False, "shop/gone", False),
        (OTHER, REMOTE, True, "shop/gone", True),
    ],
)
def test_a_removed_worktree_is_known_by_its_remote_or_else_its_commit(
    reader, project, ours, theirs, has_commit, where, is_read
):
    repository(project, ours)
    (project.parent / "emptied").mkdir()
    commit = git(project, "rev-parse", "HEAD").strip() if has_commit else "1" * 40
    Rollout(project.parent / where, git={"repository_url": theirs, "commit_hash": commit}).work()
    feed_conversations(Writer(reader))
    edited = [path.removeprefix("gone/") for each in episodes_in(reader) for path in each.edited]
    assert edited == (["mail/worker.py"] if is_read else [])
