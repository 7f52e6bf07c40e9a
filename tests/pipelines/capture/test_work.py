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


@pytest.mark.parametrize("objection", ["No, that's wrong. Why would a delay help?", "undo that"])
def test_an_objection_in_any_form_ends_the_rejected_fix(chat, objection):
    chat.work(REQUEST, "I added a delay.").user(objection).tool(
        "Bash", {"command": "git checkout ."}
    )
    [episode] = chat.agent("I took the delay out again.").episodes()
    assert episode.conclusion == "I took the delay out again."


def test_a_turn_that_is_still_under_way_is_not_yet_placed(chat):
    chat.work(REQUEST, "I added a delay.").user(
        "Sleeping hides the race; the worker should record each send"
    )
    chat.tool("Bash", {"command": "make"}).feed()
    [episode] = chat.edit("mail/worker.py").agent(ENDING).episodes()
    assert episode.conclusion == ENDING


def test_a_request_that_only_opens_like_a_reply_is_new_work(chat):
    other = "It would be nice to export customer reports as spreadsheets"
    assert len(chat.work().work(other, "Reports export as CSV now.", "reports.py").episodes()) == 2


def test_a_reviews_findings_are_no_chore(chat):
    assert len(chat.user("Review the auth PR").tool("Read", {}).agent(ENDING * 5).episodes()) == 1


@pytest.mark.parametrize("prompt", ["thanks!", "ok thanks", "ok, run the tests", "great"])
def test_a_closing_word_does_not_take_the_conclusions_place(chat, prompt):
    reply = "All is well, and there is nothing left to do. Let me know if you need anything else."
    [episode] = chat.work().user(prompt).agent(reply).episodes()
    assert episode.conclusion == ENDING


def test_a_bare_yes_may_be_answered_with_the_decision(chat):
    chat.user(REQUEST).agent("Shall the worker record the send before it acknowledges?")
    [episode] = chat.user("yes").agent(ENDING).episodes()
    assert episode.conclusion == ENDING


def test_the_users_own_ruling_settles_a_matter(chat):
    ruling = "No. We always use bigint keys here, with a separate public_id."
    chat.user("Can we use UUIDs as primary keys?").agent("Yes, that works.")
    [episode] = chat.user(ruling).agent("Understood.").episodes()
    assert episode.steering == (ruling,)


def test_an_edit_about_which_nothing_was_said_leaves_no_episode(chat):
    assert chat.work("tidy up", "ok").episodes() == []
