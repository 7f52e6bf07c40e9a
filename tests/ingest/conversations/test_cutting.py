import pytest

from tests.support.transcripts import ENDING, REQUEST

OTHER = "The checkout page shows prices without tax for Austrian customers."
OTHER_ENDING = "Austria was missing from the table of VAT rates, which fell back to zero."


def test_a_turn_to_something_else_starts_another_episode(chat):
    first, second = chat.work().work(OTHER, OTHER_ENDING, "shop/tax.py").episodes()
    assert (first.request, first.conclusion) == (REQUEST, ENDING)
    assert (second.request, second.conclusion) == (OTHER, OTHER_ENDING)


@pytest.mark.parametrize(
    "correction",
    [
        "No, never slow the worker down.",
        "A delay only hides it: the invoices job must record the send.",
    ],
)
def test_a_fix_that_the_user_rejected_is_not_kept(chat, correction):
    chat.work(REQUEST, "I added a delay of five seconds to the worker's job before each send.")
    [episode] = chat.work(correction).episodes()
    assert (episode.steering, episode.conclusion) == ((correction,), ENDING)
    assert "five seconds" not in episode.text()


def test_an_objection_that_got_no_answer_comes_after_the_conclusion(chat):
    [episode] = chat.work().user("No, that loses mail.").episodes()
    assert episode.afterwards == ("No, that loses mail.",)


def test_an_aside_does_not_take_the_conclusions_place(chat):
    chat.work().user("what does the -x flag of pytest do?").agent("It stops at the first failure.")
    assert [episode.conclusion for episode in chat.episodes()] == [ENDING]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (
            "hello",
            "Hello! What would you like to work on today? I can help with code, tests and more.",
        ),
        ("commit this and push", "I committed the two files, and pushed them to origin. " * 3),
        (
            "where is the tenant cache configured?",
            "I looked through the settings, but I couldn't find it. " * 2,
        ),
        ("what is the capital of Australia", "Canberra."),
    ],
)
def test_work_that_settled_nothing_leaves_no_episode(chat, prompt, reply):
    assert chat.user(prompt).tool("Bash", {"command": "ls"}).agent(reply).episodes() == []


def test_work_that_was_cut_off_leaves_none_either(chat):
    assert chat.user(REQUEST).agent("I will try a delay.").edit("a.py").episodes() == []


def test_a_finding_needs_no_edit(chat):
    assert len(chat.user(REQUEST).tool("Read", {}).agent(ENDING).episodes()) == 1
