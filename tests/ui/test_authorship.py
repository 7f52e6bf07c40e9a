"""No write of the page makes a wording the user's unless the page showed it."""

import pytest
from playwright.sync_api import expect

from helix.entry.kinds import Author
from helix.ui import writes
from helix.ui.writes.orders import Fields, Order
from helix.writer.writer import Writer
from tests.support.page import current_texts, freeze, note, press, rows, said, stored
from tests.support.processes import helix
from tests.support.repository import write

FORM = Fields("Deploy with make ship", "", False, tags="")


def act(reader, action, entry_id, **more):
    order = Order(action, id=entry_id, **more)
    return writes.act(Writer(reader.refresh(), author=Author.USER), order)["shown"]


@pytest.fixture
def teams_rule(call, reader, project):
    """A shared note's successor, which the team has since made a rule that would hold."""
    old = note(call, FORM.text)
    rule = note(call, "Deploy by pipeline", supersedes=old, when="run:make ship", hold=True)
    helix("share", rule, "--yes")
    [file] = project.glob(".helix/*.md")
    file.write_text(
        file.read_text().replace("make ship", "npm test").replace("by pipe", "with a pipe")
    )
    helix("rules")
    assert stored(reader, rule).when == ("run:npm test",) and not stored(reader, rule).is_binding
    return old, rule


def test_restoring_an_earlier_text_accepts_no_rule(reader, teams_rule):
    _, rule = teams_rule
    view = reader.refresh().view()
    act(reader, "restore_text", rule, revision=next(view.entries(view.versions(rule))).revision)
    assert stored(reader, rule).text == "Deploy by pipeline"
    assert not stored(reader, rule).is_binding


@pytest.mark.parametrize(("action", "when"), [("save", ()), ("enforce", ("always",))])
def test_a_correction_takes_no_moments_from_a_rule_that_was_never_accepted(
    reader, teams_rule, action, when
):
    typed = Fields("Deploy by hand", "", False)
    new = act(reader, action, teams_rule[0], fields=typed, was=FORM)
    assert stored(reader, new).wording == ("Deploy by hand", when, False)
    assert current_texts(reader) == ["Deploy by hand"]


def test_an_edit_that_left_the_text_alone_goes_to_the_successor(call, reader):
    old = note(call, FORM.text)
    new = note(call, "Deploy by pipeline", supersedes=old)
    act(reader, "save", old, fields=Fields(FORM.text, "", False, tags="deploy"), was=FORM)
    assert current_texts(reader) == ["Deploy by pipeline"]
    assert stored(reader, new).tags == ("deploy",)


def test_a_proposal_is_accepted_in_the_words_that_were_shown(page, address, reader, project):
    shown = "Never run `git push --force` before `make test`."
    write(project, "AGENTS.md", shown)
    page.goto(f"{address}#view=rules")
    expect(rows(page, "proposals")).to_contain_text(shown)
    freeze(page)
    write(project, "AGENTS.md", "Never run `make test` before `git push --force`.")
    press(page, "Accept")
    said(page, "Stored the rule")
    assert current_texts(reader) == [shown]
