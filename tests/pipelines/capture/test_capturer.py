import json
from pathlib import Path

import pytest

from helix.doctor.capture import check_capture
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.limits import EPISODE_CHARACTERS
from helix.writer.writer import Writer
from pipelines.capture.past import feed_conversations
from tests.support.processes import helix
from tests.support.repository import git, repository
from tests.support.traces import files_holding
from tests.support.transcripts import ENDING, REQUEST, Chat, entries_in, episodes_in


def test_a_resumed_forked_or_compacted_conversation_adds_nothing_twice(chat, reader):
    chat.work().feed()
    size, forked = reader.refresh().view().log.size, chat.fork()
    forked.raw(Path(chat.path).read_text().strip()).user("The summary", isCompactSummary=True)
    for each in (chat, forked):
        assert (each.feed().unchanged, reader.refresh().view().log.size) == (1, size)

    forked.work("No, use a unique key", "Each invoice now has a unique key in the outbox.").feed()
    [episode] = chat.episodes()
    assert "unique key" in episode.conclusion
    assert entries_in(reader)[0].origin.startswith(f"conversation:{forked.session}")


@pytest.mark.parametrize("change", [{"action": "delete"}, {"action": "revise", "text": "Mine"}])
def test_what_the_user_deleted_or_rewrote_stays_so(chat, reader, call, change):
    chat.work().feed()
    call("edit", id=entries_in(reader)[0].id, **change)
    call("topics", action="compact", log=True)
    before = entries_in(reader)
    chat.work("No, use a unique key", "Each invoice now has a unique key.").feed()
    assert entries_in(reader) == before


def test_secrets_and_private_text_never_reach_the_store(chat, reader):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "CANARY0123456789\n" * 500
    chat.user(f"{REQUEST} <private>CANARY Ltd</private> {key}")
    chat.row("queue-operation", operation="enqueue", content="Log in with password: CANARY77x")
    chat.edit("a.py").agent(f"For CANARY Ltd: {ENDING} <PRIVATE>CANARY, never closed").feed()
    assert len(entries_in(reader)) == 1
    assert files_holding(Path(reader.home.path), "CANARY") == []


def test_nor_does_a_password_that_the_agent_repeats_without_its_name(chat):
    chat.work(f"{REQUEST} Log in with password=Xk29fjq81LmzP.", "I did not use Xk29fjq81LmzP.")
    assert [episode.conclusion for episode in chat.episodes()] == ["I did not use [masked]."]


def test_a_long_piece_of_work_keeps_both_ends_within_the_limit(chat, reader):
    chat.user(f"Start {'word ' * 5000} end of request")
    for number in range(50):
        chat.row("queue-operation", operation="enqueue", content=f"Rule {number} " * 100)
        chat.edit(f"folder/file{number}.py")
    [episode] = chat.agent(f"Cause {'word ' * 5000} the verdict").episodes()
    assert len(entries_in(reader)[0].text) <= EPISODE_CHARACTERS
    assert episode.request.endswith("end of request") and episode.conclusion.endswith("the verdict")
    assert episode.steering[-1].startswith("Rule 49")


def test_the_past_is_this_projects_and_its_worktrees_alone(reader, project, tmp_path):
    git(repository(project), "worktree", "add", worktree := tmp_path / "feature")
    (project / "api").mkdir()
    ours = (project, project / "api", worktree, project / ".claude/worktrees/gone")
    for folder in (*ours, repository(tmp_path / "shop-api"), tmp_path):
        Chat(reader, folder=folder).work(f"{REQUEST} In {folder.name}")
    Chat(reader, entrypoint="sdk-cli").work("A headless run")
    report = feed_conversations(Writer(reader))
    assert report.left_out == {"headless conversations": 1}
    assert {e.request.rpartition(" ")[2] for e in episodes_in(reader)} == {f.name for f in ours}
    assert {path for e in episodes_in(reader) for path in e.edited} == {
        "mail/worker.py",
        "api/mail/worker.py",
    }


def test_init_reads_the_past_unless_capture_is_off_for_the_project(chat, reader, tmp_path):
    chat.work()
    helix("config", "--project", "capture.enabled", "false")
    assert "episode" not in helix("init").stdout
    assert "is off here" in helix("feed", "--conversations", check=False).stderr
    assert open_reader(start=str(tmp_path)).config.capture.enabled
    assert (
        "only capture and hooks" in helix("config", "--project", "llm.url", "x", check=False).stderr
    )
    helix("config", "--project", "--unset", "capture.enabled")
    assert "1 episode added" in (said := helix("init").stdout) and "nothing is stored" not in said
    [exported] = json.loads(helix("export").stdout)["conversations"]
    assert f"[origin: conversation:{chat.session}" in exported["body"]


def test_a_named_transcript_that_is_missing_is_refused(reader):
    with pytest.raises(HelixError, match="no such file"):
        feed_conversations(Writer(reader), ["missing.jsonl"])


def test_doctor_says_when_the_format_has_changed(chat, reader):
    for kind in ("human", "model") * 3:
        chat.row(kind, turn={"text": REQUEST})
    chat.feed()
    finding, _ = check_capture(reader)
    assert finding.state == "problem" and chat.path in finding.message
    Chat(reader).work().feed()
    assert [finding.state for finding in check_capture(reader)] == ["ok", "ok"]
