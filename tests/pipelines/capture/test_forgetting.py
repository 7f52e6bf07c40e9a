import json
import resource
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Fix
from helix.errors import HelixError
from helix.index.backups import only_in, snapshots
from helix.index.reader import open_reader
from helix.index.sightings import REQUESTS
from helix.inject.failures.signatures import find_error
from helix.store.files import made_at
from helix.store.journal import journals_named
from helix.ui.writes import act
from helix.ui.writes.orders import Order
from helix.writer import erasure
from helix.writer.snapshots import take_snapshot
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation
from pipelines.capture.past import feed_conversations
from tests.support.agent import Agent, run_job
from tests.support.processes import helix
from tests.support.repository import repository
from tests.support.traces import files_holding
from tests.support.transcripts import (
    ENDING,
    REQUEST,
    Chat,
    entries_in,
    episodes_in,
    lessons_in,
    sightings_in,
)

MISSING = "ModuleNotFoundError: No module named 'shop'"
TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.", "tax.py")
ARCHIVE = ("Unrelated: archive ledgers yearly", "The ledgers are archived now.", "old.py")
REFUSAL = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"


@pytest.fixture
def holding(reader):
    return lambda *words: files_holding(Path(reader.home.path), *words)


def forget(reader, name):
    return forget_conversation(Writer(reader.refresh()), name)


def objecting(reader, sentence):
    chat = Chat(reader).user("Set up the invoice mailer")
    chat.tool("Bash", {"command": "npm install"}, REFUSAL + sentence, error=True)
    return chat.edit("mail.py").agent("It is set up, because the worker needed it.")


def requested(reader):
    return [" ".join(request.terms) for request in sightings_in(reader, REQUESTS)]


def remember_fix(chat, word):
    error = f"ModuleNotFoundError: No module named '{word}'"
    Agent(chat.reader, chat.session).fail("pytest", error)
    chat.stumble("pytest", error, f"pip install {word}", "pytest")
    feed_conversations(Writer(chat.reader))


@pytest.mark.parametrize("by", ["episode", "session", "start", "upper case"])
def test_one_command_forgets_a_conversation_for_good(chat, reader, call, holding, by):
    note = call("store", text="A note", terse=True).entries[0].entry.id
    call("edit", action="revise", id=note, text="A better note")
    chat.work().feed()
    Chat(reader).work(*TAX).feed()
    take_snapshot(reader.view(), reader.now())
    names = {"episode": entries_in(reader)[0].id, "start": chat.session[:8]}
    said = helix("forget", (names | {"upper case": chat.session.upper()}).get(by, chat.session))
    assert "erased 1 episode" in said.stdout and chat.path in said.stdout
    chat.work("Rename the invoices table to bills", "The invoices are bills now.", "db.py").feed()
    assert holding("invoice") == [] and len(entries_in(reader)) == 1
    assert call("edit", action="restore", id=note).entries[0].entry.text == "A note"


@pytest.mark.parametrize("action", [{}, {"action": "move", "into": "global"}, {"action": "delete"}])
def test_it_is_found_from_any_folder_wherever_its_episodes_went(
    chat, reader, call, holding, tmp_path, action
):
    chat.work().feed()
    if action:
        call("edit", id=entries_in(reader)[0].id, **action)
    Path(chat.path).unlink()
    said = helix("forget", chat.session, "--json", cwd=repository(tmp_path / "blog"))
    assert json.loads(said.stdout)["forgotten"] == 1 and holding("invoice") == []


def test_an_id_that_nobody_knows_is_an_error_and_is_still_never_captured(reader):
    session = str(uuid.uuid4())
    for name, cause in (("k3f9a2xq", "no conversation is called"), (session, "nothing was erased")):
        said = helix("forget", name, check=False)
        assert said.returncode == 1 and cause in said.stderr and not said.stdout
    assert Chat(reader, session).work().episodes() == []


@pytest.mark.parametrize("names_parent", [True, False])
@pytest.mark.parametrize("captured", ["neither", "the parent", "the fork", "both"])
@pytest.mark.parametrize("goes_on", [True, False])
def test_forks_go_with_their_parent(chat, reader, holding, names_parent, captured, goes_on):
    chat.work()
    if captured == "the parent":
        chat.feed()
    fork = chat.fork(names_parent).work(*ARCHIVE)
    if goes_on:
        chat.work(*TAX)
    if captured == "the fork":
        fork.feed()
    elif captured == "both":
        feed_conversations(Writer(reader))
    forget(reader, chat.session)
    assert holding("invoice", "ledger", "Austria") == []
    fork.fork(names_parent).work("Unrelated: rotate the ledger keys", "They rotate.", "keys.py")
    feed_conversations(Writer(reader))
    assert holding("invoice", "ledger", "Austria") == []


@pytest.mark.parametrize("names_parent", [True, False])
def test_a_parent_stays_when_its_fork_is_forgotten(chat, reader, holding, names_parent):
    [before] = chat.work().episodes()
    fork = chat.fork(names_parent).work("No, use a ledger key", "Each has a ledger key now.")
    chat.work(*TAX).feed()
    fork.work(*ARCHIVE).feed()
    report = forget(reader, fork.session)
    assert holding("ledger") == [] and before in episodes_in(reader)
    assert any(chat.session in place for place in report.remains)
    assert (
        len(chat.work("Unrelated: speed up the build", "It caches now.", "ci.py").episodes()) == 3
    )


def rollout(user_home, project, day, turns, parent=None):
    session = str(uuid.uuid4())
    meta = {"id": session, "cwd": str(project), "forked_from_id": parent}
    rows = [("session_meta", meta)]
    for prompt, answer in turns:
        reply = {"type": "message", "role": "assistant", "content": [{"text": answer * 12}]}
        rows += [
            ("event_msg", {"type": "user_message", "message": prompt}),
            ("response_item", reply),
        ]
    path = user_home / f".codex/sessions/2026/01/{day}/rollout-2026-01-{day}-{session}.jsonl"
    path.parent.mkdir(parents=True)
    stamps = (f"2026-01-{day}T10:00:{second:02}Z" for second in range(60))
    lines = (json.dumps({"timestamp": next(stamps), "type": k, "payload": p}) for k, p in rows)
    path.write_text("\n".join(lines) + "\n")
    return session, path


@pytest.mark.parametrize("parent_is_gone", [False, True])
def test_a_fork_of_codex_is_neither_doubled_nor_captured_again(
    reader, user_home, project, holding, parent_is_gone
):
    parent, path = rollout(user_home, project, 10, [TAX[:2]])
    feed_conversations(Writer(reader))
    rollout(user_home, project, 11, [TAX[:2], ARCHIVE[:2]], parent)
    if parent_is_gone:
        path.unlink()
    feed_conversations(Writer(reader))
    assert [episode.request for episode in episodes_in(reader)] == [TAX[0], ARCHIVE[0]]
    forget(reader, parent)
    rollout(user_home, project, 12, [TAX[:2], ARCHIVE[:2]], parent)
    feed_conversations(Writer(reader))
    assert holding("Austria", "ledger") == []


def test_remembered_fixes_go_with_it_and_no_more_are_recorded(chat, reader, holding):
    remember_fix(Chat(reader), "first")
    remember_fix(chat, "canary")
    assert forget(reader, chat.session).erased["lesson"] == 1
    remember_fix(chat, "canary")
    assert holding("canary") == []
    [fix] = lessons_in(reader)
    assert "pip install first" in fix.text


def test_a_fix_of_an_earlier_release_is_found_through_the_journal(chat, reader, holding):
    error = find_error("KeyError: canary", known_to_fail=True)
    Agent(reader, chat.session).fail("pytest", error.text)
    with Writer(reader).changing(reader.view()) as change:
        change.add(Entry("fixes", error.text, reader.now(), kind=Fix(signature=error.signature)))
    forget(reader, chat.session)
    assert holding("canary") == [] and not journals_named(reader.home, chat.session)


def test_no_command_is_recorded_with_capture_off(chat, reader, holding):
    helix("config", "--project", "capture.enabled", "false")
    chat.stumble("pytest", "No module named 'canary'", "pip install canary", "pytest")
    (agent := Agent(reader, chat.session)).fail("pytest canary", "KeyError: canary")
    agent("stop", transcript_path=chat.path)
    run_job(reader, "capture")
    assert holding("canary") == []


def test_nor_is_one_after_a_private_passage(chat, reader, holding):
    prompt = "Test the plan of <private>Kranich Ltd</private>"
    Agent(reader, chat.session)("prompt", prompt=prompt)
    remember_fix(chat.user(prompt).agent("I will."), "canary")
    Agent(reader, chat.session).edit("canary_deal.md")
    assert holding("canary") == []


def test_the_sentences_of_deleted_episodes_stay_gone(reader, call, holding):
    objecting(reader, "Never use npm here.").feed()
    assert "npm" in str(requested(reader))
    call("edit", action="delete", id=entries_in(reader)[0].id)
    assert requested(reader) == []
    call("topics", action="compact", log=True)
    feed_conversations(Writer(reader))
    assert requested(reader) == [] and holding("npm") == []


def test_other_requests_stay_and_the_pages_forget_is_undone_whole(reader):
    first, second = (objecting(reader, f"Never use {tool} here.") for tool in ("npm", "yarn"))
    feed_conversations(Writer(reader))
    forget(reader, first.session)
    assert "yarn" in (left := str(requested(reader))) and "npm" not in left
    undo = act(Writer(reader.refresh()), Order("forget", id=second.session))["undo"]
    assert requested(reader) == [] and second.work(*TAX).episodes() == []
    act(Writer(reader.refresh()), undo)
    assert str(requested(reader)) == left and len(second.episodes()) == 2


def test_a_snapshot_that_has_more_than_the_log_is_cleared_and_kept(chat, reader, call, holding):
    call("store", text="An early note", terse=True)
    older = Path(log := reader.view().store.log).read_bytes()
    chat.work().feed()
    call("store", text="A note that only the snapshot has", terse=True)
    take_snapshot(reader.view(), reader.now())
    Path(log).unlink()
    Path(log).write_bytes(older)
    assert forget(open_reader(), chat.session).erased["episode"] == 1
    view = open_reader().view()
    lost = [entry.text for copy in snapshots(view.store) for entry in only_in(copy, view)]
    assert holding("invoice") == [] and lost == ["A note that only the snapshot has"]


def test_the_reply_names_what_is_not_helixs_to_erase(chat, reader, call):
    chat.work().feed()
    stored = call("store", text="Sends are recorded first", terse=True)
    reply = {"tool_name": "mcp__helix__store", "tool_response": f"stored in t #{stored.stored[0]}"}
    Agent(reader, chat.session)("post-build", **reply)
    stray = shutil.copy(log := reader.view().store.log, f"{log} (conflicted copy)")
    call("topics", action="checkpoint", task="Mail invoices once")
    chat.seconds += 7_200
    said = helix("forget", chat.work(*TAX).session).stdout
    assert all(each in said for each in ("checkpoint", stray, chat.path, f"#{stored.stored[0]}"))


def test_on_a_full_disk_nothing_changes(reader):
    first, _ = (objecting(reader, f"Never use {tool} here.") for tool in ("npm", "yarn"))
    feed_conversations(Writer(reader))
    before = entries_in(reader), requested(reader)
    room = Path(reader.view().store.log).stat().st_size + 2_000
    said = subprocess.run(
        ["helix", "forget", first.session],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert said.returncode == 1 and "nothing changed" in said.stderr
    assert (entries_in(reader), requested(reader)) == before


@pytest.mark.parametrize("step", ["_erase_sightings", "repair_log", "clear_traces"])
def test_one_that_is_cut_off_says_so_and_a_job_finishes_it(
    chat, reader, holding, monkeypatch, step
):
    chat.work().feed()
    take_snapshot(reader.view(), reader.now())

    def fail(*_, **__):
        raise HelixError("no space left")

    with monkeypatch.context() as patch:
        patch.setattr(erasure, step, fail)
        assert "text remains" in forget(reader, chat.session).failures[-1]
    assert holding("invoice") and entries_in(reader) == []
    run_job(reader, "upkeep")
    assert holding("invoice") == []


def test_an_export_brings_nothing_back(chat, reader, holding, tmp_path):
    chat.work().feed()
    (export := tmp_path / "export.json").write_text(helix("export").stdout)
    forget(reader, chat.session)
    for options in ((), ("--revive",), ("--scope", "global")):
        assert "forgotten" in helix("import", export, *options).stdout
    assert holding("invoice") == []


def test_a_fix_repeats_no_secret_of_its_conversation(chat, reader, holding):
    chat.user("Test the login").agent("What is the password?").user("heronsgreendoor").agent("OK.")
    command = "pytest --login heronsgreendoor Wb5yH8cJd3Rf"
    chat.stumble(command, "error: No module named 'shop'", "uv sync", command).feed()
    [fix] = lessons_in(reader)
    assert "--login [masked] [masked]" in fix.text and holding("Wb5yH8cJd3Rf") == []


@pytest.mark.parametrize("begins", ["in mid-work", "after a greeting"])
@pytest.mark.parametrize("known_by", ["a hook", "a hook and a capture", "a capture"])
def test_so_does_one_whose_episodes_end_after_the_fork(chat, reader, holding, begins, known_by):
    chat.work() if begins == "in mid-work" else chat.user("hi").agent("Hello.")
    fork = chat.fork(names_parent=False)
    before = chat.work("No, mail each invoice once", "Each is mailed once.").work(*TAX).episodes()
    fork.seconds += 600
    fork.work(*ARCHIVE)
    if "hook" in known_by:
        Agent(reader, fork.session)("session", source="fork")
    if "capture" in known_by:
        fork.feed()
    for _ in range(2):
        forget(reader, fork.session)
        feed_conversations(Writer(reader))
    assert holding("ledger") == [] and episodes_in(reader) == before


def test_a_fork_that_was_captured_first_is_still_no_parent(chat, reader, holding):
    Agent(reader, chat.session)("session", source="startup")
    fork = chat.work().fork(names_parent=False)
    Agent(reader, fork.session)("session", source="fork")
    fork.work(*ARCHIVE).feed()
    chat.seconds += 600
    chat.work(*TAX).feed()
    forget(reader, chat.session)
    assert holding("invoice", "ledger", "Austria") == []


def test_reading_a_forgotten_fork_again_takes_nothing_from_its_parent(chat, reader, call):
    fork = chat.work().fork(names_parent=False)
    chat.work(*TAX).feed()
    fork.work("No, use a ledger key", "Each has a ledger key now.").feed()
    call("topics", action="compact", log=True)
    forget(reader, fork.session)
    feed_conversations(Writer(reader))
    assert {episode.request for episode in episodes_in(reader)} == {REQUEST, TAX[0]}


def test_a_sibling_stays(chat, reader):
    chat.work().feed()
    one, other = (chat.fork(names_parent=False) for _ in range(2))
    one.user("No, mail <private>Canary Ltd</private> first").agent("Understood.").feed()
    other.seconds += 600
    other.work(*TAX).feed()
    forget(reader, one.session)
    assert {episode.request for episode in episodes_in(reader)} == {REQUEST, TAX[0]}


def test_a_fork_of_a_private_conversation_records_no_command(chat, reader, holding):
    fork = chat.user("Bill <private>Canary Ltd</private>").agent("Done.").fork(names_parent=False)
    agent, run = Agent(reader, fork.session), {"command": "pytest canary"}
    agent("session", source="fork")
    failure = {"tool_input": run, "error": "KeyError: canary", "transcript_path": fork.path}
    agent("error-context", tool_name="Bash", **failure)
    assert holding("canary") == []


def test_a_sentence_goes_once_it_is_known_to_hold_a_secret(reader):
    (chat := objecting(reader, "Always log in with heronsgreendoor.")).feed()
    assert "heronsgreendoor" in str(requested(reader))
    chat.user("my password is heronsgreendoor").agent("Noted.").feed()
    assert "heronsgreendoor" not in str(requested(reader))


def test_with_no_hook_a_forks_file_shows_what_it_is(chat, reader, holding, monkeypatch):
    assert made_at(chat.raw("").path) == pytest.approx(time.time(), abs=60)
    fork = chat.work().fork(names_parent=False).work(*ARCHIVE)
    chat.seconds += 600
    chat.work(*TAX)
    made = {chat.path: chat.seconds - 620, fork.path: fork.seconds - 5}
    monkeypatch.setattr("helix.store.files.made_at", made.get)
    feed_conversations(Writer(reader))
    forget(reader, fork.session)
    assert holding("ledger") == [] and len(episodes_in(reader)) == 2


def test_the_list_has_conversations_with_no_episode_and_a_lessons_id_erases_nothing(reader):
    settled, stumbled = Chat(reader).work(), Chat(reader)
    stumbled.seconds += 20  # later, but in the same minute
    stumbled.stumble("pytest", MISSING, "uv sync", "pytest")
    for chat in (settled, stumbled):
        chat.feed()

    def listed():
        conversations = json.loads(helix("forget", "--list", "--json").stdout)["conversations"]
        return [(each["id"], each["episodes"]) for each in conversations]

    assert listed() == [(stumbled.session, 0), (settled.session, 1)]
    assert REQUEST in helix("forget", "--list").stdout
    [lesson] = lessons_in(reader)
    assert stumbled.session in helix("forget", lesson.id, check=False).stderr
    assert helix("forget", check=False).returncode == 2
    assert lessons_in(reader) == [lesson]
    helix("forget", stumbled.session)
    assert listed() == [(settled.session, 1)]


def test_the_report_counts_a_lesson_as_erased_only_if_it_is_gone(reader, call):
    chats = [Chat(reader, at=reader.now() - ago) for ago in (600, 60)]
    for chat in chats:
        chat.stumble("pytest", MISSING, "uv run pytest").feed()
    [trap] = lessons_in(reader)
    call("edit", action="revise", id=trap.id, text="Run the tests with uv.")
    first, second = (forget_conversation(Writer(reader.refresh()), chat.session) for chat in chats)
    assert (first.erased["lesson"], second.erased["lesson"]) == (0, 1)
    assert f"the lesson #{trap.id} stays" in "\n".join(first.lines())
    assert lessons_in(reader) == []


def test_deleting_an_episode_that_a_fork_went_on_with_spares_the_parents_other_work(reader, call):
    parent = Chat(reader).work()
    fork = parent.fork(names_parent=False)
    parent.work(*TAX)
    fork.seconds += 600
    fork.work("That still mails invoices twice when the worker restarts", f"{ENDING} Twice over.")
    fork.feed()
    [extended] = entries_in(reader)
    call("edit", action="delete", id=extended.id)
    assert [episode.request for episode in parent.episodes()] == [TAX[0]]
