"""What must not come unasked, and what must come only once."""

import json

import pytest

from helix.inject.costs import spending_since
from tests.support.agent import Agent, shown
from tests.support.processes import helix
from tests.support.repository import commit, git

MAIL = "Outgoing mail is queued, and retried three times when the SMTP server is down"
QUESTION = "what happens to outgoing email when the SMTP server is unreachable?"


def start(reader, name="later"):
    return Agent(reader, name)("session", source="startup")


def test_a_warning_from_the_start_comes_again_at_its_file_and_a_plain_note_does_not(agent, note):
    warning = note("gotcha: amounts are in cents", source="a.py")
    plain = note("This was ported from Perl", source="a.py")
    assert {*shown(agent("session", source="startup"))} == {warning, plain}
    assert shown(agent.read("a.py")) == [warning]
    assert agent.read("a.py") == ""


def test_the_start_after_init_has_no_filler_and_the_commands_can_be_searched(reader, write):
    write("README.md", "# Shop\n\nIt sells hats.\n\n## License\n\nMIT\n")
    write("Makefile", "test:\n\tpytest\n")
    helix("init")
    assert (
        start(reader) == "" and "`make test`" in helix("search", "how to test", "--expand").stdout
    )


def test_the_start_gives_what_bears_on_the_branch_and_few_others(
    reader, note, write, project, clock
):
    write("tax.py")
    commit(project)
    on_file = note("Rates are in basis points", source="tax.py")
    by_name = note("Vouchers expire at midnight UTC")
    clock.advance(days=200)
    others = {note(f"Remark {number} on something else") for number in range(30)}
    git(project, "switch", "-c", "feat/voucher-expiry")
    written_here = note("The spike showed that polling is enough")
    write("tax.py", "RATE = 1\n")
    commit(project)
    given = set(shown(start(reader)))
    assert given >= {on_file, by_name, written_here} and 0 < len(given & others) <= 8


@pytest.mark.parametrize(
    ("stored", "prompt"),
    [
        ("Ветки называем по номеру задачи, и удаляем после слияния", "поменяй цвет кнопки"),
        ("分支按任务编号命名，合并后删除", "把按钮的颜色改一下"),
        ("Bypass the commit hooks with git commit --no-verify", "git commit --amend"),
    ],
)
def test_a_prompt_that_only_looks_near_gets_nothing(agent, note, stored, prompt):
    note(stored)
    assert agent("prompt", prompt=prompt) == ""


def test_the_words_of_another_language_still_find_a_note(agent, note):
    wanted = note("Ветки называем по номеру задачи")
    assert shown(agent("prompt", prompt="как называем ветки")) == [wanted]


def test_a_global_note_that_was_just_stored_is_not_given_back(agent, call):
    reply = call("store", text=MAIL, scope="global").full_text()
    agent("post-build", tool_name="mcp__helix__store", tool_response=[{"text": reply}])
    assert agent("prompt", prompt=QUESTION) == ""


def test_a_muted_entry_never_comes_unasked_and_is_still_found(reader, note, call):
    muted = note(MAIL, source="mail.py")
    call("edit", action="mute", id=muted)
    agent = Agent(reader)
    assert start(reader) == agent("prompt", prompt=QUESTION) == agent.read("mail.py") == ""
    assert "muted" in call("search", query="SMTP").text
    call("edit", action="unmute", id=muted)
    assert shown(agent.read("mail.py")) == [muted]


def test_a_piece_stays_muted_when_its_file_is_fed_again(reader, write, call):
    write("mail.md", f"# Mail\n\n{MAIL}\n")
    helix("feed", "mail.md")
    call("edit", action="mute", match_str="SMTP")
    write("mail.md", f"# Mail\n\n{MAIL}, or slow.\n")
    helix("feed", "mail.md")
    [entry] = reader.refresh().view().entries()
    assert entry.muted and "or slow" in entry.text


def test_the_user_sees_a_line_and_every_character_is_counted(agent, note, reader):
    wanted = note(MAIL, source="mail.py")
    answer = json.loads(agent.answer("prompt", prompt=QUESTION))
    assert (
        answer["systemMessage"].startswith("Helix gave 1 note")
        and wanted in answer["systemMessage"]
    )
    said = answer["hookSpecificOutput"]["additionalContext"] + start(reader)
    assert spending_since(reader.home, reader.project, 0).characters == len(said)
    helix("config", "hooks.receipts", "false")
    assert "systemMessage" not in Agent(reader, "three").answer("prompt", prompt=QUESTION)


def test_helix_can_be_turned_off_for_one_project(reader, note):
    note(MAIL)
    helix("config", "--project", "hooks.disabled", "all")
    assert start(reader) == Agent(reader)("prompt", prompt=QUESTION) == ""
