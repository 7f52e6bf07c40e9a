import pytest

from tests.support.agent import shown

MAIL = "Outgoing mail is queued in Redis, and retried three times when the SMTP server is down"
QUESTION = "what happens to outgoing email when the SMTP server is unreachable?"


@pytest.fixture
def mail(note):
    note("Prices are kept in cents, to avoid rounding errors")
    note("Thanks to the new layout, the checkout page looks good on phones")
    return note(MAIL)


def test_a_prompt_gets_the_note_that_bears_on_it_once(agent, mail):
    assert shown(agent("prompt", prompt=QUESTION)) == [mail]
    assert agent("prompt", prompt=QUESTION) == ""


def test_small_talk_and_other_subjects_get_nothing(agent, mail):
    for prompt in ("what is the capital of Australia", "thanks, looks good", "", "\ud83d ?"):
        assert agent("prompt", prompt=prompt) == ""


def test_a_rare_identifier_is_enough(agent, note):
    wanted = note("Our tax rules come from a spreadsheet that Finance owns; see sync_vat_table")
    prompt = "rename sync_vat_table and move it to the other module, then add docstrings"
    assert shown(agent("prompt", prompt=prompt)) == [wanted]


def test_the_successor_comes_in_place_of_a_superseded_note(agent, note, mail):
    new = note("We use a hosted provider now, which has its own policy", supersedes=mail)
    assert shown(agent("prompt", prompt=QUESTION)) == [new]


def test_with_no_model_shared_words_decide(agent, mail, user_home):
    (user_home / ".helix-kb/config.toml").write_text('[embedding]\nmodel = "/no/such/folder"\n')
    assert agent("prompt", prompt="start the server and fetch the list of countries") == ""
    assert shown(agent("prompt", prompt="is outgoing mail retried?")) == [mail]


def test_a_huge_prompt_is_judged_by_its_ends(agent, mail):
    assert shown(agent("prompt", prompt=f"{' ' * 5_000_000}{QUESTION}")) == [mail]


def test_a_disabled_hook_is_silent(agent, mail, note, user_home):
    (user_home / ".helix-kb/config.toml").write_text('[hooks]\ndisabled = ["prompt"]\n')
    note("Amounts are in cents", source="a.py")
    assert agent("prompt", prompt=QUESTION) == ""
    assert agent.read("a.py")


@pytest.mark.parametrize(
    "pasted",
    [
        "2026-03-01 10:11:12 outgoing mail queued, SMTP server down, retry 1 of three",
        "[WARN] outgoing mail is queued: SMTP server down",
        "```\noutgoing mail queued; the SMTP server is down\n```",
        f"<task-notification>\n{QUESTION}\n</task-notification>",
    ],
)
def test_what_was_pasted_or_wrapped_around_a_prompt_matches_nothing(agent, mail, pasted):
    assert agent("prompt", prompt=f"{pasted}\nPlease fix this") == ""
    assert shown(agent("prompt", prompt=f"{pasted}\n{QUESTION}")) == [mail]


def test_a_pasted_error_brings_the_note_that_quotes_it(agent, note):
    wanted = note("'database is locked' means that the dev server is still running")
    prompt = "I get this:\nsqlite3.OperationalError: database is locked"
    assert shown(agent("prompt", prompt=prompt)) == [wanted]


@pytest.mark.parametrize(
    "complaint",
    ["stop telling me that", "Don’t remind me of this again!", "you keep showing me that note"],
)
def test_a_complaint_gets_the_way_to_mute_and_no_ask_for_a_rule(agent, mail, complaint):
    agent("prompt", prompt=QUESTION)
    said = agent("prompt", prompt=complaint)
    assert "action=mute" in said and f"#{mail}" in said and "hooks.muted" in said
    assert "store" not in said


@pytest.mark.parametrize(
    "prompt",
    [
        "fix it so the app will stop telling me that the mail is late",
        "Stop repeating the header on each page of the PDF",
        "Never show me raw stack traces again, always summarise them",
    ],
)
def test_a_request_that_sounds_like_a_complaint_is_none(agent, mail, prompt):
    assert "mute" not in agent("prompt", prompt=prompt)
