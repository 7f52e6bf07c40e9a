"""What an episode keeps of its work: the real request, the plan, the reason and the ending."""

import pytest

from helix.entry.kinds import Episode
from helix.limits import EPISODE_CHARACTERS
from helix.search.render import gist
from tests.support.agent import Agent
from tests.support.transcripts import ENDING, REQUEST, Chat, entries_in

CAUSE = (
    "Each invoice goes out twice because the worker acknowledges its job before it records the "
    "send, and a restart falls between the two."
)
CHANGES = "Done. I moved `record_send` above `ack` in mail/worker.py, and added a restart test."
PLAN = "# Send invoices once\n\n## Context\n\nWe keep an outbox table.\nConclusion:\nNo lock."
ADVICE = (
    "I would add an outbox table for invoice mails, with one row for each invoice and a unique key "
    "on its number."
)
EXPORT = "Reports now export as spreadsheets, with one sheet for each customer."
APPROVAL = {"toolUseResult": {"plan": PLAN, "isAgent": False}}
OPTIONS = [
    {"label": "Outbox", "description": "A table of pending mails"},
    {"label": "Lock", "description": "An advisory lock"},
]


@pytest.mark.parametrize("receipt", ["Done, tests pass.", "All 12 tests pass. Let me know!"])
@pytest.mark.parametrize("waits_for_a_yes", [False, True])
def test_a_receipt_never_takes_the_place_of_the_cause(chat, receipt, waits_for_a_yes):
    chat.user(REQUEST).tool("Read", {}).agent(CAUSE)
    if waits_for_a_yes:
        chat.user("yes, fix it")
    [episode] = chat.edit("mail/worker.py").run("pytest").agent(receipt).episodes()
    assert (episode.request, episode.conclusion) == (REQUEST, CAUSE)


def test_nor_of_an_explanation_in_another_language(chat):
    cause = "Der Worker bestätigt den Auftrag, bevor er den Versand speichert. Ein Neustart "
    cause += "verschickt die Rechnung erneut."
    [episode] = chat.user(REQUEST).agent(cause).edit("a.py").agent("Done.").episodes()
    assert episode.conclusion == cause


def test_the_cause_stays_beside_a_list_of_changes_and_is_what_a_prompt_brings(chat, reader, call):
    chat.user(REQUEST).agent(CAUSE).edit("mail/worker.py").agent(CHANGES)
    [episode] = chat.episodes()
    assert (episode.explanations, episode.conclusion) == ((CAUSE,), CHANGES)
    assert CAUSE in Agent(reader)("prompt", prompt=REQUEST)
    assert CAUSE in call("search", query="invoice twice").text


def test_an_accepted_recommendation_is_kept(chat):
    chat.user("How should we stop invoices from being mailed twice?").agent(ADVICE)
    [episode] = chat.work("ok do that", CHANGES).episodes()
    assert episode.explanations == (ADVICE,)


@pytest.mark.parametrize(
    "correction",
    [
        "No, the queue is at fault",
        "That didn't help, invoices are still mailed twice by the worker",
        "Let the worker use a unique key for each invoice instead",
    ],
)
def test_an_explanation_that_the_user_corrected_is_not(chat, correction):
    chat.user(REQUEST).agent(CAUSE).work("yes", "Done.")
    [episode] = chat.work(correction, "A unique key now guards each invoice's mail.").episodes()
    assert "acknowledges" not in episode.text()


def test_nor_one_that_they_corrected_in_mid_work(chat):
    chat.user(REQUEST).agent(CAUSE)
    chat.row("queue-operation", operation="enqueue", content="no, the queue is at fault")
    [episode] = chat.edit("queue.py").agent("The queue now delivers each job once.").episodes()
    assert episode.explanations == ()


SLEEP = (
    "I will add a five second sleep to the worker, because the invoice job races with the restart."
)
REFUSED = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
KEY = "A sleep in the worker is too slow. Use a unique key on each invoice."


@pytest.mark.parametrize(
    "turn_down",
    [
        lambda chat: chat.edit("a.py", result=REFUSED + "use a unique key", error=True),
        lambda chat: chat.user(KEY),
        lambda chat: chat.user("Nein, falsch"),
        lambda chat: chat.user("yes, but with a unique key"),
    ],
)
def test_a_proposal_that_the_user_did_not_accept_is_not_kept(chat, turn_down):
    turn_down(chat.user(REQUEST).tool("Read", {}).agent(SLEEP)).edit("a.py").agent("Done.")
    assert "five second" not in str(chat.episodes())


@pytest.mark.parametrize(
    "reply", ["yes, but add a test too", "Actually, go ahead", "yes fix it, I don't need a test"]
)
def test_a_cause_outlasts_a_yes_with_a_condition(chat, reply):
    [episode] = chat.user(REQUEST).agent(CAUSE).work(reply, "Done, tests pass.").episodes()
    assert CAUSE in episode.text()


@pytest.mark.parametrize("asks", [False, True])
def test_a_cause_is_kept_when_the_fix_is_a_command(chat, asks):
    chat.user(REQUEST).agent(f"{CAUSE} Shall I mend it?" if asks else CAUSE)
    [episode] = (
        (chat.user("yes") if asks else chat).run("sed -i s/a/b/ f").agent("Done.").episodes()
    )
    assert episode.conclusion.startswith(CAUSE)


def test_a_short_ending_with_news_in_it_is_no_receipt(chat):
    chat.user(REQUEST).agent(SLEEP).edit("mail/worker.py").agent("Done.")
    [episode] = chat.work("make the sleep 90", "The sleep is now 90 seconds.").episodes()
    assert episode.conclusion == "The sleep is now 90 seconds." and "five" not in episode.text()


def test_work_that_is_cut_anew_leaves_nothing_of_its_earlier_episodes(chat):
    chat.user(REQUEST).tool("Read", {}).agent(CAUSE).feed()
    assert chat.user("No, that is wrong").agent("Understood.").episodes() == []


def test_hundreds_of_remarks_stay_within_the_limit(chat):
    chat.user(REQUEST * 20)
    for number in range(600):
        chat.row("queue-operation", operation="enqueue", content=f"t{number}")
        if number == 400:
            chat.edit("a.py").agent(ENDING).user("thanks")
    assert all(len(episode.text()) <= EPISODE_CHARACTERS for episode in chat.episodes())


def test_a_change_of_course_keeps_the_finished_conclusion(chat):
    assert (
        chat.work().work("Good, but first do feature 3", EXPORT).episodes()[0].conclusion == ENDING
    )


@pytest.mark.parametrize("go_ahead", ["yes, continue to feature 3", "great, next one", "continue"])
@pytest.mark.parametrize("path", ["mail/worker.py", "reports.py"])
def test_going_on_to_the_next_piece_keeps_both_conclusions(chat, go_ahead, path):
    first, second = chat.work().work(go_ahead, EXPORT, path).episodes()
    assert (first.conclusion, second.conclusion) == (ENDING, EXPORT)
    assert second.request == REQUEST


def test_a_yes_is_headed_by_the_offer_that_it_accepts(chat):
    offer = "Shall I add the export of reports as spreadsheets?"
    _, second = chat.work(REQUEST, f"{ENDING} {offer}").work("yes", EXPORT, "a.py").episodes()
    assert second.request == f"{offer} (in the agent's words)"


def test_whats_next_is_headed_by_what_was_then_asked_for(chat):
    request = "Add an outbox table for the invoice mails"
    chat.user("what's next?").agent(ADVICE)
    assert [episode.request for episode in chat.work(request, CHANGES).episodes()] == [request]


def test_or_by_what_the_agent_proposed(chat):
    [episode] = chat.user("what's next?").agent(ADVICE).work("go ahead", CHANGES).episodes()
    assert episode.request.startswith(ADVICE)


def test_an_approved_plan_is_kept_and_its_labels_stay_text(chat, reader):
    chat.user(REQUEST).tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").agent(CHANGES)
    [episode] = chat.episodes()
    assert (episode.plan, episode.conclusion) == (PLAN, CHANGES)
    assert Episode().reworded(entries_in(reader)[0].text).plan == PLAN


def test_also_if_the_work_on_it_was_cut_off(chat):
    [episode] = chat.user(REQUEST).tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").episodes()
    assert episode.conclusion == PLAN


@pytest.mark.parametrize("is_answered", [False, True])
def test_a_plan_that_the_user_took_back_is_not(chat, is_answered):
    chat.user(REQUEST).tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").feed()
    chat.user("No, drop that plan and use a unique key")
    if is_answered:
        chat.edit("a.py").agent(ENDING)
    assert "outbox" not in str(chat.episodes())


def test_a_plan_that_was_refused_is_not(chat):
    chat.user(REQUEST).tool("ExitPlanMode", {"plan": PLAN}, "The user doesn't want to", error=True)
    [episode] = chat.edit("a.py").agent(ENDING).episodes()
    assert "outbox" not in episode.text()


@pytest.mark.parametrize("is_private", [False, True])
def test_a_plan_that_is_handed_over_is_kept_unless_it_may_retell_a_private_passage(
    chat, reader, is_private
):
    planning = Chat(reader).user("<private>Heron Ltd</private> pays" if is_private else REQUEST)
    footer = "If you need specific details from before exiting plan mode, "
    footer += f"read the full transcript at: {planning.path}"
    [episode] = chat.work(f"Implement the following plan:\n\n{PLAN}\n\n{footer}").episodes()
    assert episode.plan == ("" if is_private else PLAN)


def test_no_plan_or_explanation_of_a_private_turn_is_kept(chat):
    chat.user(f"{REQUEST} <private>Heron Ltd</private>").agent(CAUSE)
    [episode] = chat.tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").agent(CHANGES).episodes()
    assert "outbox" not in episode.text() and "acknowledges" not in episode.text()


def test_nor_of_a_later_turn_which_may_retell_the_passage(chat):
    chat.user("<private>Heron Ltd</private>").agent("Noted.").user(REQUEST).agent(CAUSE)
    [episode] = chat.tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").agent(CHANGES).episodes()
    assert (episode.plan, episode.explanations, episode.conclusion) == ("", (), CHANGES)


def test_nor_an_explanation_that_may_quote_a_password_without_saying_so(chat):
    chat.user("The worker cannot reach the invoices database")
    chat.agent(
        "It fails because .env has `tangerine-walrus`, while the server expects another one."
    )
    [episode] = chat.edit(".env").agent("I corrected the database password in .env.").episodes()
    assert "walrus" not in episode.text()


def test_secrets_in_a_plan_and_an_explanation_are_masked(chat):
    chat.user(REQUEST).agent("The password is heronsgreendoor, I see.").tool("Read", {})
    chat.tool("ExitPlanMode", {}, toolUseResult={"plan": f"{PLAN} Use heronsgreendoor."})
    [episode] = chat.agent(f"{CAUSE} I tried heronsgreendoor.").edit("a").agent(CHANGES).episodes()
    assert episode.plan and episode.explanations and "heron" not in episode.text()


def test_a_long_plan_keeps_its_reason_and_loses_its_code(chat):
    steps = "\n\n".join(
        f"Step {n}: rename the module.\n```\n{'CODE ' * 99}\n```" for n in range(400)
    )
    plan = f"# Send invoices once\n\n{steps[:20_000]}\n```\n\n{CAUSE}\n\nRun the tests."
    chat.user(REQUEST).tool("ExitPlanMode", {}, toolUseResult={"plan": plan})
    [episode] = chat.edit("a.py").agent(CHANGES * 99).episodes()
    assert len(episode.text()) <= EPISODE_CHARACTERS and CAUSE in episode.plan


def answered(chat, **result):
    questions = [{"question": "Which guard?", "options": OPTIONS}]
    chat.user(REQUEST).tool("AskUserQuestion", {}, toolUseResult={"questions": questions, **result})
    return chat.agent("Understood.")


def test_the_notes_on_an_answer_are_kept_with_what_was_picked(chat):
    notes = "We cannot take locks through pgbouncer"
    answered(
        chat, answers={"Which guard?": "Outbox"}, annotations={"Which guard?": {"notes": notes}}
    )
    [episode] = chat.episodes()
    assert episode.steering == (
        "Outbox: A table of pending mails (picked from the agent's options; asked: Which guard?)",
        f"{notes} (asked: Which guard?)",
    )


def test_so_is_a_reply_in_place_of_any_option(chat):
    [episode] = answered(chat, response="Neither, use a unique key").episodes()
    assert episode.steering == ("Neither, use a unique key (asked: Which guard?)",)


def test_an_answer_that_no_person_gave_is_not(chat):
    answered(chat, answers={"Which guard?": "Outbox"}, afkTimeoutMs=60_000)
    [episode] = chat.edit("a.py").agent(ENDING).episodes()
    assert episode.steering == ()


def test_a_cause_of_one_short_sentence_is_kept(chat):
    cause = "Avatars rotate because we strip the EXIF tag."
    [episode] = chat.user(REQUEST).agent(cause).edit("a.py").agent("Done, tests pass.").episodes()
    assert episode.conclusion == cause


def test_a_diagnosis_that_ends_in_an_offer_is_kept_and_later_says_that_it_was_done(chat):
    offer = f"{CAUSE} Shall I swap them?"
    assert chat.user(REQUEST).tool("Read", {}).agent(offer).episodes()[0].conclusion == offer
    [episode] = chat.work("ok fix it", "Done, tests pass.").episodes()
    assert episode.conclusion == f"{offer}\n\nDone, tests pass."


def test_the_line_that_sums_an_episode_up_gives_the_reason_before_a_receipt(chat, reader):
    chat.user(REQUEST).agent(CAUSE).edit("a.py").agent(CHANGES).feed()
    assert "→ Each invoice goes out twice" in gist(entries_in(reader)[0])


def test_a_guess_that_was_questioned_twice_or_overtaken_by_a_plan_is_not_kept(reader):
    guess = "The invoices are probably mailed twice because two workers share the CANARY queue."
    argued, planned = (Chat(reader).user(REQUEST).agent(guess) for _ in range(2))
    argued.user("We run one worker for invoices").agent("Then the worker's restart is to blame.")
    argued.work("Have the worker record each invoice first", CHANGES).feed()
    episodes = planned.tool("ExitPlanMode", {}, **APPROVAL).edit("a.py").agent(CHANGES).episodes()
    assert len(episodes) == 2 and "CANARY" not in str(episodes)
