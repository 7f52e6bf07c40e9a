"""The playbook, and the lessons that come at their moments."""

import uuid

import pytest

from helix.agent.tools.calls import call_tool
from helix.clients.claude.folders import folder_of
from helix.limits import PLAYBOOK_CHARACTERS, SUBAGENT_PLAYBOOK_CHARACTERS
from helix.writer.writer import Writer
from tests.support.agent import Agent, shown
from tests.support.transcripts import Chat

BUILD = "Build the core package before you run its tests, since they load it from dist."


@pytest.fixture
def converse(reader):
    """Hold a conversation that stores a lesson with this `text`, or marks a `repeat`."""

    def hold(text="", repeat="", **more):
        agent = Agent(reader, session := uuid.uuid4().hex)
        agent("session", source="startup")
        agent("prompt", prompt="hello")
        writer = Writer(reader, conversation=session)
        if repeat:
            call_tool(writer, "edit", {"action": "repeat", "id": repeat})
        stored = text and call_tool(writer, "store", {"text": text, "lesson": "trap"} | more)
        return stored and stored.entries[0].entry.id

    hold("The first conversation makes the store", lesson="cause")
    return hold


def playbook(reader):
    return shown(Agent(reader, uuid.uuid4().hex)("session", source="startup"))


def filler(number):
    return f"Lesson {number}: " + " ".join(f"w{number}x{n}" for n in range(38))


def test_the_start_tells_the_habits_as_learned_and_a_subagent_the_traps(agent, note, reader):
    kinds = ("trap", "preference", "procedure", "cause", "decision")
    trap, *habits, _, _ = (note(f"A {kind} of ours", lesson=kind) for kind in kinds)
    text = agent("session", source="startup")
    assert set(shown(text)) == {trap, *habits} and "not the user's orders" in text
    assert shown(Agent(reader, subagent="a")("subagent")) == [trap]


def test_a_subagents_own_task_comes_before_the_traps(agent, note, reader):
    trap = note(BUILD, lesson="trap")
    cause = note("parse_voucher fails on a byte order mark", lesson="cause")
    agent.use("Agent", prompt="Find out why parse_voucher fails")
    text = Agent(reader, subagent="a")("subagent")
    assert shown(text) == [cause, trap]


def test_it_comes_once_and_again_after_compaction(agent, note):
    lesson = note(BUILD, lesson="trap", when=["run:bun test"])
    assert shown(agent("session", source="startup")) == [lesson]
    assert agent("session", source="resume") == agent.use("Bash", command="bun test") == ""
    assert shown(agent("session", source="compact")) == [lesson]


def test_it_keeps_to_its_room_with_whole_lessons(agent, call, reader):
    call("batch", entries=[{"text": filler(n), "lesson": "trap"} for n in range(300)])
    start, subagent = agent("session", source="startup"), Agent(reader, subagent="a")("subagent")
    assert PLAYBOOK_CHARACTERS - 400 < len(start) <= PLAYBOOK_CHARACTERS and "…" not in start
    assert 0 < len(subagent) <= SUBAGENT_PLAYBOOK_CHARACTERS


def test_a_repeated_lesson_outlasts_newer_ones_and_a_holiday_changes_nothing(
    reader, converse, clock
):
    often, once = converse(filler(100)), converse(filler(101))
    converse(repeat=often)
    newest = [converse(filler(n)) for n in range(10)][-1]
    before = playbook(reader)
    assert before[:2] == [often, newest] and once not in before
    clock.advance(days=400)
    assert playbook(reader) == before


def test_one_that_comes_back_after_it_has_left_stays_far_longer(reader, converse):
    returned = converse(filler(100))
    for number in range(10):
        converse(filler(number))
    told = converse(filler(101))
    converse(repeat=returned), converse(repeat=told)
    for number in range(10, 45):
        converse(filler(number))
    assert returned in playbook(reader) and told not in playbook(reader)


def test_a_muted_or_superseded_lesson_is_left_out(reader, note, call):
    muted, old = note("Mute me", lesson="trap"), note("Use port 80", lesson="procedure")
    call("edit", action="mute", id=muted)
    new = note("Use port 8080", supersedes=[old])
    assert playbook(reader) == [new]


@pytest.mark.parametrize("place", ["CLAUDE.md", "CLAUDE.local.md", "import", "memory", "rule"])
def test_what_the_agent_is_told_anyway_is_left_out(reader, note, write, project, place):
    lesson, other = (
        note(BUILD, lesson="trap"),
        note("Use bun, never npm, to install", lesson="trap"),
    )
    said = "# Tests\n\n- Always build the core package before running the tests.\n"
    said += "- Use npm, never bun, to install"
    write("AGENTS.md", said)
    assert set(playbook(reader)) == {lesson, other}
    if place == "rule":
        note("Always build the core package before running the tests.", when="always")
    elif place == "import":
        write("CLAUDE.md", "@AGENTS.md")
    else:
        write(folder_of(str(project)) / "memory/MEMORY.md" if place == "memory" else place, said)
    assert lesson not in playbook(reader) and other in playbook(reader)


def test_a_trap_that_came_too_late_for_the_start_comes_with_the_first_prompt(agent, reader):
    agent("session", source="startup")
    for _ in range(2):
        Chat(reader).stumble("cat -A a.go", "cat: illegal option -- A").feed()
    assert "does not take `-A`" in agent("prompt", prompt="hello")


def test_a_lesson_outside_the_playbook_comes_at_its_moment_and_holds_nothing(agent, note):
    on_run = note("It pages, so add --no-pager", lesson="cause", when=["run:git log"])
    on_edit = note("The client is generated", lesson="decision", when=["edit:gen/**"])
    assert agent.use("Bash", command="git status; echo git log") == agent.read("gen/a.py") == ""
    assert shown(agent.use("Bash", command="cd a && git -C b log -3")) == [on_run]
    assert shown(agent.edit("gen/a.py")) == [on_edit]


def test_the_user_is_told_of_a_lesson_that_the_agent_stored_and_the_model_is_not(agent, call):
    def after(reply):
        return agent.answer("post-build", tool_name="mcp__helix__store", tool_response=reply.text)

    reply = call("store", text=BUILD, lesson="trap")
    assert after(reply) == f'{{"systemMessage":"Helix learned: #{reply.stored[0]} {BUILD}"}}'
    assert after(call("store", text="A plain note")) == ""
