from datetime import datetime

import pytest

from helix import clock as clocks
from helix.limits import EVENT_CHARACTERS
from tests.support.agent import Agent, shown
from tests.support.repository import git, write
from tests.support.transcripts import ENDING, REQUEST, Chat, entries_in

REPORT = "Customers get the same invoice mailed twice after we restart the worker"
NEARBY = "Let the worker mail receipts too"
AMENDMENT = (
    "Amendment to how we stop invoices being mailed twice: the worker must not record first."
)
AMENDED = (
    "The worker now gives each invoice an idempotency key, and the mail provider drops repeats."
)


@pytest.fixture
def chat(reader):
    chat = Chat(reader, at=reader.now() - 9 * clocks.DAY)
    chat.work(REQUEST, "I added a delay.").work("No, never slow the worker down.").feed()
    return chat


def test_a_prompt_on_the_same_matter_gets_the_whole_ending_once(chat, agent):
    said = agent("prompt", prompt=REPORT)
    assert ENDING in said and REQUEST in said and "never slow the worker down" in said
    assert "added a delay" not in said
    assert agent("prompt", prompt=REPORT) == ""


@pytest.mark.parametrize(
    "prompt", ["thanks, commit this", "Make the header sticky on small screens"]
)
def test_other_prompts_get_nothing(chat, agent, prompt):
    assert agent("prompt", prompt=prompt) == ""


def test_it_never_comes_back_into_its_own_conversation(chat, reader):
    own = Agent(reader, chat.session)
    assert own("session", source="compact") + own("prompt", prompt=REPORT) == ""


def test_an_amendment_comes_first(chat, reader, agent):
    Chat(reader).work(AMENDMENT, AMENDED).feed()
    said = agent("prompt", prompt=REQUEST)
    assert 0 < said.index(AMENDED) < said.index(ENDING)


def test_an_amended_ending_never_comes_alone(chat, reader, agent):
    (amending := Chat(reader)).work(AMENDMENT, f"{AMENDED} " * 30).feed()
    said = agent("prompt", prompt=REQUEST)
    assert AMENDED in said and "(cut; read" in said and len(said) <= EVENT_CHARACTERS
    assert Agent(reader, amending.session)("prompt", prompt=REQUEST) == ""


def test_a_note_outranks_it(chat, agent, call):
    note = (
        call("store", text="Invoices were mailed twice after a worker restart.").entries[0].entry.id
    )
    assert shown(agent("prompt", prompt=REPORT))[0] == note
    hits = call("search", query=REPORT)
    assert hits.entries[0].entry.id == note and "Conclusion: The worker" in hits.text


@pytest.mark.parametrize(
    ("branch", "prompt", "is_told"),
    [
        ("mail", NEARBY, True),
        ("main", NEARBY, True),
        ("search", NEARBY, False),
        ("search", "Put the logo on the invoice in worker.py", True),
    ],
)
def test_work_is_nearby_only_on_its_branch_or_a_trunk_or_by_a_named_file(
    reader, project, agent, branch, prompt, is_told
):
    Chat(reader, gitBranch="mail").work().feed()
    git(project, "switch", "-C", branch)
    said = agent("prompt", prompt=prompt)
    assert "Recent work nearby" in said if is_told else said == ""
    assert ENDING in agent("prompt", prompt=REPORT)


@pytest.mark.parametrize(
    ("opening", "shown_from"),
    [
        ("Perfect! All tests pass and lint is clean.\n\n## Summary\n\n", "The worker"),
        ("Done. Here's what was changed:\n", "The worker"),
        ("Not all tests pass. ", "Not all tests pass."),
        ("Done. 2 tests fail. ", "2 tests fail."),
    ],
)
def test_a_line_on_an_episode_skips_the_agents_sign_off(reader, agent, opening, shown_from):
    Chat(reader).work(REQUEST, opening + ENDING).feed()
    assert f" → {shown_from}" in agent("session")


def test_the_start_says_in_a_line_what_was_last_done_on_this_branch(chat, reader, project):
    Chat(reader, gitBranch="feature").work(
        "Add VAT for Austria", "Austria has a rate.", "t.py"
    ).feed()
    [line] = Agent(reader, "a")("session").splitlines()[2:-1]
    assert line.startswith("Last done on this branch") and "Invoices" in line
    git(project, "switch", "-c", "feature")
    assert "Add VAT" in Agent(reader, "b")("session")
    git(project, "switch", "-c", "new")
    assert Agent(reader, "c")("session") == ""


def test_an_edit_to_a_definition_that_it_changed_brings_one_line(reader, project, agent):
    write(project, "worker.py", "def other():\n    pass\n\ndef deliver(job):\n    record(job)\n")
    Chat(reader).user(REQUEST).edit("worker.py", "    record(job)").agent(ENDING).feed()
    assert agent.read("worker.py") == agent.edit("worker.py", old="    pass") == ""
    [line] = agent.edit("worker.py", old="record(job)").splitlines()[2:-1]
    assert line.startswith("deliver was changed") and entries_in(reader)[0].id in line
    assert agent.edit("worker.py", old="record(job)") == ""
    assert ENDING in agent("prompt", prompt=REPORT)


def test_what_was_done_last_tuesday_is_answered_three_ways(reader, agent, call, clock):
    clock.minutes = clocks.from_unix(datetime(2026, 3, 13, 12).timestamp())  # a Friday
    for days, request in ((3, REQUEST), (2, "Add VAT for Austria"), (10, "Rename the cart")):
        Chat(reader, at=clock() - days * clocks.DAY).work(request).feed()
    answers = (
        agent("prompt", prompt="What did we do last Tuesday?"),
        call("search", query="what did we do last Tuesday?").text,
        call("search", after="last tuesday", before="3 days ago").text,
        call("topics", action="recent", topic="last tuesday").text,
        call("topics", action="recent", after="last tuesday", before="last tuesday").text,
    )
    for said in answers:
        assert "Invoices" in said and "Austria" not in said and "cart" not in said
    recent = call("topics", action="recent").text
    assert recent.index("Wednesday 2026-03-11:") < recent.index("Tuesday 2026-03-10:")
