"""Lessons, repeats and replacements in the store, and forgetting them."""

import json
import os

import pytest

from helix.agent.tools.calls import call_tool
from helix.entry.kinds import Author
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation, hide_conversation
from tests.support.agent import Agent, run_job
from tests.support.homes import LoneHome
from tests.support.processes import helix, helix_bg
from tests.support.traces import files_holding
from tests.support.transcripts import Chat, lessons_in
from tests.support.writers import (
    PNPM,
    answer,
    corrected,
    learned_in,
    lesson,
    number_of,
)

REVERSAL = "We are moving to yarn, so use yarn and not pnpm from now on."
YARN = "Use `yarn` and not `pnpm`."


def reverses(old, quote="use yarn and not pnpm", kind="preference"):
    return lambda question: answer(lesson(YARN, quote, kind, replaces=number_of(old, question)))


def reversed_in(reader, minutes_ago=30):
    return Chat(reader, at=reader.now() - minutes_ago).work().user(REVERSAL).agent("I will.")


def test_a_lesson_is_told_at_the_next_start_and_shows_where_it_is_from(reader, learn):
    [learned] = learn(chat := corrected(reader))
    assert (learned.text, learned.author, learned.when) == (PNPM, Author.HELIX, ())
    output = json.loads(Agent(reader).answer("session", source="startup"))
    assert f"#{learned.id} {PNPM}" in output["hookSpecificOutput"]["additionalContext"]
    assert f"Helix learned: #{learned.id}" in output["systemMessage"]
    [listed] = json.loads(helix("lessons", "--json").stdout)["lessons"]
    cited = {"conversation": chat.session, "words": "use pnpm and not npm here"}
    assert listed["quotations"] == [cited]
    assert "model-written" in helix("lessons").stdout


@pytest.mark.parametrize("again", [None, PNPM, "Use pnpm and not npm: the lockfile is pnpm's"])
def test_a_second_conversation_counts_as_a_repeat_however_the_writer_puts_it(
    reader, learn, endpoint, again
):
    learn(corrected(reader))
    second = corrected(reader, at=reader.now() - 30)
    Agent(reader, second.session)("session", source="startup")
    if again:
        endpoint.find = lambda _: answer(lesson(again), lesson(again))
    [learned] = learn(second)
    assert (learned.text, learned.lesson.times, learned.lesson.times_after_told) == (PNPM, 2, 1)


@pytest.mark.parametrize("scope", ["project", "global"])
def test_what_the_agent_stored_is_repeated_and_not_copied(reader, learn, call, scope):
    call("store", text=PNPM, lesson="preference", scope=scope)
    assert learn(corrected(reader)) == []
    assert [each.lesson.times for each in lessons_in(reader, scope)] == [2]


def test_the_nearest_of_many_lessons_is_sent(reader, learn, call):
    call("store", text=PNPM, lesson="decision", date="2025-01-01")
    others = (f"Warehouse {number} counts its pallets in dozens." for number in range(400))
    call("batch", entries=[{"text": text, "lesson": "trap"} for text in others])
    assert learn(corrected(reader)) == []
    assert [each.text for each in lessons_in(reader) if each.lesson.times > 1] == [PNPM]


def test_a_reversed_lesson_goes_and_its_successor_has_its_heat(reader, learn, endpoint):
    learn(corrected(reader))
    endpoint.find = reverses(PNPM)
    [new] = learn(reversed_in(reader))
    assert (new.text, new.lesson.times) == (YARN, 2)
    assert PNPM not in Agent(reader)("session", source="startup")


def test_it_goes_too_if_the_agent_has_stored_the_new_one_beside_it(reader, learn, endpoint, call):
    [old] = learn(corrected(reader))
    call("store", text=YARN, lesson="preference")
    endpoint.find = reverses(PNPM)
    assert learn(reversed_in(reader)) == []
    assert [each.supersedes for each in lessons_in(reader) if each.text == YARN] == [(old.id,)]


def test_a_lesson_that_is_true_again_comes_back(reader, learn, endpoint):
    learn(corrected(reader))
    endpoint.find = reverses(PNPM)
    learn(reversed_in(reader))
    endpoint.find = lambda question: answer(lesson(replaces=number_of(YARN, question)))
    assert [each.text for each in learn(corrected(reader, at=reader.now() - 20))] == [PNPM]


def test_an_older_conversation_replaces_no_later_lesson(reader, learn, endpoint):
    learn(corrected(reader))
    endpoint.find = reverses(PNPM)
    assert [each.text for each in learn(reversed_in(reader, minutes_ago=600))] == [PNPM]


def test_only_the_users_words_replace_a_preference(reader, learn, endpoint):
    learn(corrected(reader))
    endpoint.find = reverses(PNPM, kind="decision")
    chat = Chat(reader, at=reader.now() - 30).work().agent(REVERSAL)
    assert [each.text for each in learn(chat)] == [PNPM]


@pytest.mark.parametrize("more", [{"when": "always"}, {"lesson": "decision", "scope": "global"}])
def test_no_rule_is_replaced_and_nothing_of_the_global_store(reader, learn, endpoint, call, more):
    [kept] = call("store", text=PNPM, date="2025-01-01", **more).entries
    endpoint.find = reverses(PNPM)
    assert learn(reversed_in(reader)) == []
    assert PNPM in endpoint.digests[0] and not reader.refresh().is_superseded(kept.entry.id)


@pytest.mark.parametrize("action", ["delete", "mute"])
def test_what_the_user_deleted_or_muted_stays_so(reader, learn, call, action):
    [learned] = learn(corrected(reader))
    call("edit", action=action, id=learned.id)
    assert [each.muted for each in learn(corrected(reader))] == ([True] if action == "mute" else [])


def test_it_can_be_corrected_made_a_rule_and_shared(reader, learn, project):
    [learned] = learn(chat := corrected(reader))
    helix("edit", "revise", learned.id, "Use pnpm 9.")
    helix("share", learned.id)
    [shared] = (project / ".helix").glob("*.md")
    assert "Use pnpm 9." in shared.read_text() and learned.teachers[0] not in shared.read_text()
    assert "it is a rule now" in helix("lessons", "keep", learned.id).stdout
    assert f"the shared file .helix/{shared.name}" in helix("forget", chat.session).stdout


def test_an_export_keeps_what_it_is_forgotten_with(reader, learn, tmp_path):
    [learned] = learn(corrected(reader))
    (tmp_path / "all.json").write_text(helix("export").stdout)
    (other := LoneHome(tmp_path / "other")).import_(tmp_path / "all.json")
    assert other.view.get(learned.id).kind == learned.kind


def test_forgetting_a_conversation_takes_the_lessons_that_only_it_taught(reader, learn, user_home):
    first, second = corrected(reader), corrected(reader, at=reader.now() - 30)
    [learned] = learn(first, second)
    reply = helix("forget", first.session).stdout
    assert f"taught too: #{learned.id}" in reply and "1 lesson" not in reply
    assert [each.text for each in learned_in(reader)] == [PNPM]
    assert not files_holding(user_home / ".helix-kb", first.session)
    [listed] = json.loads(helix("lessons", "--json").stdout)["lessons"]
    assert [each["conversation"] for each in listed["quotations"]] == [second.session]
    assert "1 lesson" in helix("forget", second.session).stdout
    assert not files_holding(user_home / ".helix-kb", "pnpm", second.session)


@pytest.mark.parametrize("which", [0, 1])
def test_a_lesson_that_stays_does_not_count_a_forgotten_conversation(reader, learn, which):
    chats = corrected(reader), corrected(reader, at=reader.now() - 30)
    learn(*chats)
    assert "came up 2 times" in helix("lessons").stdout
    helix("forget", chats[which].session)
    assert "came up 1 time" in helix("lessons").stdout
    helix("forget", chats[1 - which].session)
    assert not learned_in(reader)


@pytest.mark.parametrize("is_rule", [False, True])
def test_the_agents_lesson_does_not_count_a_forgotten_conversation(reader, call, is_rule):
    def repeat_in(conversation):
        writer = Writer(reader.refresh(), conversation=conversation)
        return call_tool(writer, "edit", {"action": "repeat", "id": lesson_id}).text

    [lesson_id] = call("store", topic="tools", text=PNPM, lesson="preference").stored
    chat = corrected(reader)
    assert "in 2 conversations" in repeat_in(chat.session)
    if is_rule:
        helix("lessons", "keep", lesson_id, "--when", "run:npm")
    helix("forget", chat.session)
    assert reader.refresh().view().get(lesson_id).lesson.times == 1


def test_a_merge_does_not_count_a_forgotten_conversation_again(reader, learn, tmp_path):
    def sync_both():
        helix("sync", folder)
        helix("sync", folder, env=elsewhere)

    folder, elsewhere = tmp_path / "Dropbox", os.environ | {"HELIX_HOME": str(tmp_path / "other")}
    first, second = corrected(reader), corrected(reader, at=reader.now() - 30)
    [learned] = learn(first, second)
    sync_both()
    helix("edit", "tag", "--id", learned.id, "--tags", "node", env=elsewhere)
    helix("forget", first.session)
    sync_both()
    helix("sync", folder)
    for machine in (os.environ, elsewhere):
        assert "came up 1 time" in helix("lessons", env=machine).stdout
    assert "node" in learned_in(reader)[0].tags


def test_a_lesson_knows_its_teachers_after_a_compaction(reader, learn):
    first, second = corrected(reader), corrected(reader, at=reader.now() - 30)
    learn(first, second)
    helix("topics", "compact", "--log")
    helix("forget", second.session)
    assert len(learned_in(reader)) == 1
    helix("forget", first.session)
    assert not learned_in(reader)


def test_forgetting_a_reversal_brings_back_what_it_replaced(reader, learn, endpoint, user_home):
    learn(corrected(reader))
    endpoint.find = reverses(PNPM)
    learn(chat := reversed_in(reader))
    assert "which it had replaced, holds again" in helix("forget", chat.session).stdout
    assert [each.text for each in learned_in(reader)] == [PNPM]
    assert not files_holding(user_home / ".helix-kb", "yarn")


def test_a_conversation_that_is_forgotten_meanwhile_teaches_nothing(
    reader, learn, endpoint, user_home
):
    def forget_and_answer(_):
        helix("forget", chat.session)
        return answer(lesson())

    endpoint.find = forget_and_answer
    chat = corrected(reader)
    assert learn(chat) == []
    assert not files_holding(user_home / ".helix-kb", "pnpm")


def test_the_page_takes_a_conversations_lessons_away_with_it(reader, learn):
    learn(chat := corrected(reader))
    assert len(hide_conversation(Writer(reader.refresh()), chat.session)) == 2
    assert not learned_in(reader)


@pytest.mark.parametrize("take_away", [hide_conversation, forget_conversation])
def test_the_page_takes_a_lesson_away_with_the_last_of_its_teachers(reader, learn, take_away):
    first, second = corrected(reader), corrected(reader, at=reader.now() - 30)
    learn(first, second)
    take_away(Writer(reader.refresh()), first.session)
    assert [each.text for each in learned_in(reader)] == [PNPM]
    hide_conversation(Writer(reader.refresh()), second.session)
    assert not learned_in(reader)


def test_a_lesson_is_synced_without_its_quotation_and_forgotten_everywhere(reader, learn, tmp_path):
    def sync_both():
        helix("sync", folder)
        helix("sync", folder, env=elsewhere)

    folder, elsewhere = tmp_path / "Dropbox", os.environ | {"HELIX_HOME": str(tmp_path / "other")}
    learn(chat := corrected(reader))
    sync_both()
    assert PNPM in helix("lessons", env=elsewhere).stdout
    assert not files_holding(folder, "not npm here", chat.session)
    helix("forget", chat.session)
    sync_both()
    helix_bg("one-shot", env=elsewhere)
    assert not files_holding(folder, "pnpm") + files_holding(tmp_path / "other", "pnpm")


def test_helixs_own_trap_gives_way_to_the_writers_lesson(reader, learn, endpoint):
    text, error = "Run `uv sync` before `pytest`.", "No module named 'shop'"
    endpoint.find = lambda _: answer(lesson(text, error, "trap", error=error))
    learn(*(Chat(reader).stumble("pytest", f"Error: {error}", "uv sync", "pytest") for _ in "ab"))
    run_job(reader, "traps")
    assert [(each.text, each.lesson.times) for each in lessons_in(reader)] == [(text, 2)]
