from itertools import product

import pytest

from helix.index.reader import open_reader
from tests.support.agent import Agent
from tests.support.repository import repository, tool


def chain(call, *scopes):
    ids = []
    for number, scope in enumerate(scopes):
        text = f"The mail timeout is {number}0 seconds"
        reply = call("store", text=text, topic="mail", scope=scope, supersedes=ids[-1:], terse=True)
        ids.append(reply.entries[0].entry.id)
    return ids


def current(folder, ids):
    reader = open_reader(start=str(folder))
    return [each for each in ids if reader.find(each) and not reader.is_superseded(each)]


@pytest.fixture
def other(tmp_path):
    return repository(tmp_path / "other")


@pytest.mark.parametrize("scopes", list(product(("project", "global"), repeat=3)))
def test_a_chain_holds_in_every_project_without_its_middle(call, project, other, scopes):
    ids = _, b, c = chain(call, *scopes)
    call("edit", action="delete", id=b)
    for _ in range(2):
        assert current(project, ids) == [c]
        assert current(other, ids) == [c] * (scopes[2] == "global")
        assert call("search", query="mail timeout").entries[0].entry.id == c
        call("topics", action="compact", log=True)


def test_a_global_note_that_a_project_superseded_is_not_given_elsewhere(call, other):
    old, _ = chain(call, "global", "project")
    found = tool(other, "search", query="mail timeout").text
    assert "superseded in another project" in found and "10 seconds" not in found
    agent = Agent(open_reader(start=str(other)))
    assert old not in agent("session") + agent("prompt", prompt="what is the mail timeout?")


def test_it_is_current_again_only_while_nothing_supersedes_it(call, other):
    ids = old, new = chain(call, "global", "project")
    for change, expected in (
        ({"action": "delete"}, [old]),
        ({"action": "restore"}, []),
        ({"action": "move", "into": "global"}, [new]),
        ({"action": "move", "into": "project"}, []),
        ({"action": "move", "into": "global"}, [new]),
        ({"action": "delete"}, [old]),
    ):
        call("edit", id=new, **change)
        assert current(other, ids) == expected


def test_superseding_a_superseded_note_continues_its_chain(call, project):
    ids = a, _, c = chain(call, "project", "project", "global")
    reply = call("store", text="There is no timeout", supersedes=a)
    assert f"supersedes #{a} #{c}" in reply.text
    assert current(project, [*ids, reply.entries[0].entry.id]) == [reply.entries[0].entry.id]

    entries = [{"text": text, "supersedes": a} for text in ("It is 5 seconds", "It is 6 seconds")]
    new = [found.entry.id for found in call("batch", entries=entries).entries]
    assert current(project, [*ids, reply.entries[0].entry.id, *new]) == new[1:]


def test_repeating_a_correction_stores_nothing(call):
    a, b = chain(call, "project", "project")
    again = call("store", text="The mail timeout is 10 seconds", supersedes=a)
    assert again.text.startswith(f"already stored in mail[1] #{b}")
