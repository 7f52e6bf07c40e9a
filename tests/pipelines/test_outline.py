import re

import pytest

from helix.index.view import View
from tests.support.spiral import Jobs


@pytest.fixture
def filled(call, memory):
    kinds = ("gotcha", "decision", "invariant", "todo")
    things = [
        "cart",
        "tax",
        "mail",
        "login",
        "search",
        "upload",
        "export",
        "billing",
        "cache",
        "queue",
    ]
    entries = [
        {"text": f"{kind}: the {thing} of {other} goes {n} ways", "topic": "shop"}
        for n, kind in enumerate(kinds)
        for thing, other in zip(things, things[n + 1 :] + things[: n + 1], strict=True)
    ]
    call("batch", entries=entries)
    Jobs(memory)("reindex")


@pytest.mark.parametrize("query", ["", "shop"])
def test_an_outline_gives_the_same_briefing_and_spares_the_reading(
    filled, call, memory, monkeypatch, query
):
    read, entry = [], View.entry
    monkeypatch.setattr(View, "entry", lambda view, row: read.append(row) or entry(view, row))
    before = call("brief", query=query).text
    shown = set(re.findall(r"#\w{8}", before))
    assert len(set(read)) > len(shown)
    Jobs(memory)("outline")
    read.clear()
    reply = call("brief", query=query)
    assert reply.text == before and len(set(read)) == len(shown)


@pytest.mark.parametrize("scope", ["project", "global"])
def test_an_outline_is_passed_over_once_anything_has_changed(filled, call, memory, scope):
    Jobs(memory)("outline")
    old = call("brief", query="shop").entries[0].entry.id
    call("store", text="gotcha: all this is gone", topic="other", supersedes=old, scope=scope)
    assert "all this is gone" in call("brief", query="shop").text
