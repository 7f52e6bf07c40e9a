"""Lessons through the tools and `helix lessons`."""

import json

import msgspec
import pytest

from helix.agent.tools.calls import call_tool
from helix.clock import to_unix
from helix.entry import codec
from helix.entry.entry import Entry
from helix.entry.history import history_of, revised, traced
from helix.entry.kinds import Foreign, Lesson, Occurrence
from helix.entry.merge import merge
from helix.errors import HelixError
from helix.writer.writer import Writer
from tests.support.agent import Agent
from tests.support.processes import helix, ids_in, server
from tests.support.transcripts import Chat, lessons_in

PUSH = "Run the linter before you push, since CI fails on it."


def listed():
    return json.loads(helix("lessons", "--json").stdout)["lessons"]


@pytest.fixture
def lesson(call):
    return call("store", text=PUSH, lesson="procedure", when=["run:git push"]).stored[0]


def repeat_in(reader, conversation, entry_id):
    writer = Writer(reader, conversation=conversation)
    return call_tool(writer, "edit", {"action": "repeat", "id": entry_id})


def test_a_lessons_moments_make_no_rule(lesson, call):
    call("edit", action="revise", id=lesson, when=["run:git push", "error:lint failed, badly"])
    [data] = listed()
    assert (data["lesson"], data["author"], data["in_playbook"]) == ("procedure", "agent", True)
    assert data["when"] == ["run:git push", "error:lint failed badly"]
    assert json.loads(helix("rules", "--json").stdout)["rules"] == []


def test_a_lesson_cannot_hold_a_call(lesson, call):
    with pytest.raises(HelixError, match="a lesson holds no call"):
        call("store", text="Never push", lesson="trap", when=["run:git push"], hold=True)
    with pytest.raises(HelixError, match="helix lessons keep"):
        call("edit", action="revise", id=lesson, hold=True)


def test_a_repeat_counts_once_in_the_servers_latest_conversation(lesson, project):
    with server() as session:
        for name in ("one", "one", "two"):
            session("hook", hook_event_name="SessionStart", session_id=name, source="startup")
            reply = session("edit", action="repeat", id=lesson)
    assert reply.startswith(f"#{lesson} has come up in 3 conversations, though it was told")
    assert [(each["came_up"], each["after_told"]) for each in listed()] == [(3, 2)]


def test_storing_it_again_is_a_repeat_and_makes_a_note_a_lesson(call):
    call("store", text=PUSH)
    call("store", text=PUSH, lesson="trap")
    assert "has come up in 2 conversations" in call("store", text=PUSH, lesson="trap").text
    assert [each["came_up"] for each in listed()] == [2]


def test_a_successor_takes_over_the_repeats_and_gets_later_ones(lesson, call, reader):
    repeat_in(reader, "one", lesson)
    [new] = call("store", text="Run `make lint` before you push.", supersedes=[lesson]).stored
    assert ids_in(repeat_in(reader, "two", lesson).text) == [new]
    assert [(each["id"], each["lesson"], each["came_up"]) for each in listed()] == [
        (new, "procedure", 3)
    ]


def test_a_repeat_lifts_a_lesson_to_the_top_of_the_spiral(lesson, call, reader, clock):
    clock.advance(days=300)
    assert "L5 Deep Archive" in call("brief", detail="context").text
    repeat_in(reader, "one", lesson)
    assert "L1 Focus" in call("brief", detail="context").text


def test_only_a_lesson_can_be_repeated(call):
    [note] = call("store", text="A note").stored
    with pytest.raises(HelixError, match="is a note, and no lesson"):
        call("edit", action="repeat", id=note)


def test_the_repeats_of_two_machines_are_all_kept(lesson, reader):
    [base] = lessons_in(reader)
    at = base.lesson.occurrences[0].at
    sides = [revised(base, base.came_up([Occurrence(name, at + 1)])) for name in ("a", "b")]
    sides.append(revised(base, base.changed(text="Lint first.")))
    merged = merge([traced(base, history_of(base)), *sides]).entry
    assert (merged.text, merged.lesson.times) == ("Lint first.", 3)


@pytest.mark.parametrize("was_told", [False, True])
@pytest.mark.parametrize("conversation", ["earlier key", "first", "later key"])
def test_a_repeat_in_the_same_second_comes_after_the_teaching(conversation, was_told):
    teaching = Occurrence("first", 100)
    lesson = Lesson(occurrences=(teaching,)).came_up([Occurrence(conversation, 100, was_told)])
    assert lesson.occurrences[0] == teaching


def test_a_repeat_is_not_dated_back_as_the_minute_turns(call, reader, clock, monkeypatch):
    last_second = to_unix(clock()) + 59
    monkeypatch.setattr("time.time", lambda: last_second)
    [lesson] = call("store", text=PUSH, lesson="procedure").stored
    monkeypatch.setattr("time.time", lambda: last_second + 1)
    repeat_in(reader, "one", lesson)
    assert [each.at for each in lessons_in(reader)[0].lesson.occurrences] == [last_second] * 2


def test_a_shared_lesson_tells_nothing_of_the_users_conversations(lesson, reader, project):
    repeat_in(reader, "one", lesson)
    helix("share", lesson)
    [file] = (project / ".helix").glob("*.md")
    assert "procedure" in file.read_text() and "occurrences" not in file.read_text()
    assert [each["came_up"] for each in listed()] == [2]


def test_the_list_has_the_playbook_first_and_offers_a_rule_where_telling_failed(
    lesson, call, reader
):
    [cause] = call("store", text="The cache was stale", lesson="cause").stored
    Agent(reader, "one")("session", source="startup")
    repeat_in(reader, "one", lesson)
    text = helix("lessons").stdout
    assert ids_in(text) == [lesson, cause] and "2 times, 1 of them after it was told" in text
    assert (
        text.count("helix lessons keep") == text.count(f"helix lessons keep {lesson} --hold") == 1
    )


def test_one_command_makes_it_a_rule_that_holds(lesson, reader):
    helix("lessons", "keep", lesson, "--hold")
    said = Agent(reader).answer("ambient", tool_name="Bash", tool_input={"command": "git push"})
    assert '"deny"' in said and PUSH in said and listed() == []
    assert "2 conversations" in repeat_in(reader, "one", lesson).text


def test_so_it_does_for_a_trap_of_helixs_which_later_mistakes_leave_a_rule(reader):
    for number in range(3):
        Chat(reader).stumble("cat -A a.go", "cat: illegal option -- A").feed()
        if number == 1:
            helix("lessons", "keep", listed()[0]["id"], "--hold")
    [rule] = json.loads(helix("rules", "--json").stdout)["rules"]
    assert (rule["when"], rule["hold"], rule["author"]) == (["run:cat -A"], True, "user")
    assert listed() == []


def test_one_with_no_call_to_hold_says_what_to_add(call, reader):
    [lesson] = call("store", text="Keep replies short", lesson="preference").stored
    Agent(reader, "one")("session", source="startup")
    assert "--hold --when" in repeat_in(reader, "one", lesson).text
    assert "--when" in helix("lessons", "keep", lesson, "--hold", check=False).stderr
    assert "rule: always" in helix("lessons", "keep", lesson).stdout


def test_a_fix_that_an_earlier_release_stored_is_a_lesson():
    stored = b'{"topic":"t","text":"It passed","date":1,"kind":{"type":"fix","signature":"a.b"}}'
    entry = codec.from_bytes(stored)
    assert (entry.lesson.category, entry.origin) == ("cause", "fix:a.b")
    assert codec.to_bytes(entry) == stored


@pytest.mark.parametrize("moments", [(), ("run:make",)])
def test_a_lesson_that_an_earlier_release_took_in_is_whole_after_the_upgrade(moments):
    lesson = Lesson("trap", moments)
    waiting = (f"kind: {codec.spelt('kind', msgspec.to_builtins(lesson))}",) if moments else ()
    kept = Entry("t", "Build first", 1, kind=Foreign(lesson.origin), unknown=waiting)
    assert codec.from_bytes(codec.to_bytes(kept)) == Entry("t", "Build first", 1, kind=lesson)
