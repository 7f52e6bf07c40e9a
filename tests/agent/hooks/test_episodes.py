from datetime import datetime

import pytest

from helix import clock as clocks
from helix.limits import EVENT_CHARACTERS
from tests.support.agent import Agent, shown
from tests.support.repository import write
from tests.support.transcripts import ENDING, REQUEST, Chat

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


def test_an_amendment_comes_in_its_place(chat, reader, agent):
    Chat(reader).work(AMENDMENT, AMENDED).feed()
    said = agent("prompt", prompt=REQUEST)
    assert AMENDED in said and ENDING not in said


DECIDED = (
    "Uploads time out on slow links. How long should the client wait?",
    "I set `upload_timeout` to 90 seconds, because the proxy gives up after 100.",
)


@pytest.mark.parametrize("is_same_conversation", [True, False])
@pytest.mark.parametrize(
    ("request_", "ending"),
    [
        ("Rename upload_timeout to transfer_deadline", "It is called `transfer_deadline` now."),
        ("Drop upload_timeout", "The setting is gone, since the proxy enforces its own."),
        (
            "On second thought, the client should never time out on uploads",
            "Uploads have no timeout now, since a slow link is no error.",
        ),
    ],
)
def test_a_setting_that_was_renamed_or_reversed_does_not_come_back_as_current(
    reader, is_same_conversation, request_, ending
):
    prompt = "Uploads still time out on slow links, how long does the client wait?"
    first = Chat(reader, at=reader.now() - clocks.DAY).work(*DECIDED, "upload.py")
    first.feed()
    assert DECIDED[1] in Agent(reader, "before")("prompt", prompt=prompt)
    if is_same_conversation:
        first.user("Great, thanks. Now add a favicon").edit("index.html").agent("It has one.")
    (first if is_same_conversation else Chat(reader)).work(request_, ending, "upload.py").feed()
    said = Agent(reader, "after")("prompt", prompt=prompt)
    assert ending in said and DECIDED[1] not in said


@pytest.mark.parametrize(
    ("question", "decided", "request_", "ending"),
    [
        (
            "The importer is slow, how many workers should it use?",
            "I set `IMPORT_WORKERS = 8`, because the feed has eight shards.",
            "The database is overloaded at night, lower that",
            "`IMPORT_WORKERS` is now 2.",
        ),
        (
            "Which library should we use for address validation?",
            "We chose libpostal for address validation, because it works offline.",
            "The Docker image is 2 GB, shrink it",
            "I replaced libpostal with an API, because its data was most of the image.",
        ),
        (
            "Order mails get lost when the SMTP server is down",
            "I enabled automatic retries, because the server restarts each night.",
            "Customers get every confirmation twice",
            "I turned the retries off again.",
        ),
    ],
)
def test_nor_does_one_that_changed_in_other_work(reader, question, decided, request_, ending):
    Chat(reader, at=reader.now() - clocks.DAY).work(question, decided, "config.py").feed()
    assert decided in Agent(reader, "before")("prompt", prompt=question)
    Chat(reader).work(request_, ending, "config.py").feed()
    said = Agent(reader, "after")("prompt", prompt=question)
    assert ending in said and decided not in said


def test_a_later_conversation_on_another_matter_does_not_take_its_place(chat, reader, agent):
    Chat(reader).work("Rename the invoice template", "It is `bill.html` now.", "bill.html").feed()
    assert ENDING in agent("prompt", prompt=REPORT)


def test_one_that_explains_nothing_stays_for_search(reader, agent, call):
    request = "Add a footer to the invoice mail"
    Chat(reader).work(request, "Done. The invoice mail has a footer with the address.").feed()
    assert shown(agent("prompt", prompt="Change the footer of the invoice mail")) == []
    assert request in call("search", query="invoice footer").text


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


def test_work_that_is_only_nearby_is_not_pointed_to(reader, project, agent):
    write(project, "worker.py", "def deliver(job):\n    record(job)\n")
    Chat(reader).user(REQUEST).edit("worker.py", "    record(job)").agent(ENDING).feed()
    assert agent("session", source="startup") == agent("prompt", prompt=NEARBY) == ""
    assert agent.edit("worker.py", old="record(job)") == ""


@pytest.mark.parametrize(
    ("opening", "shown_from"),
    [
        ("Perfect! All tests pass and lint is clean.\n\n## Summary\n\n", "The worker"),
        ("Done. Here's what was changed:\n", "The worker"),
        ("Not all tests pass. ", "Not all tests pass."),
        ("Done. 2 tests fail. ", "2 tests fail."),
    ],
)
def test_a_line_on_an_episode_skips_the_agents_sign_off(reader, call, opening, shown_from):
    Chat(reader).work(REQUEST, opening + ENDING).feed()
    assert f" → {shown_from}" in call("topics", action="recent").text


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
