import json
import math

import pytest
from click.testing import CliRunner

from helix.cli.app import app
from tests.support.agent import Agent


def why(*arguments):
    result = CliRunner().invoke(app, ["why", *arguments])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_with_no_query_it_tells_what_was_injected_by_which_layer_and_at_what_cost(call, reader):
    assert "nothing was injected" in why()
    entry = call("store", text="Amounts are in cents", source="a.py", terse=True).entries[0].entry
    block = "\n".join(Agent(reader).read("a.py").splitlines()[2:-1])
    cost = math.ceil(len(block) / 4)
    assert f"ambient hook · file layer · on a.py · {cost} tokens" in why()
    [injection] = json.loads(why("--json"))["injections"]
    assert (injection["id"], injection["layer"], injection["tokens"]) == (entry.id, "file", cost)
    call("edit", action="delete", id=entry.id)
    assert "cents" not in why()


def test_with_a_query_the_parts_make_up_the_score_that_search_ranks_by(call):
    call("store", text="The mail timeout is 30 seconds", confidence=0.5, terse=True)
    call("store", text="Mail is sent from a queue", terse=True)
    data = json.loads(why("mail", "timeout", "--json"))
    ranked = call("search", query="mail timeout").entries
    assert [hit["id"] for hit in data["hits"]] == [found.entry.id for found in ranked]
    for hit, found in zip(data["hits"], ranked, strict=True):
        assert hit["relevance"] * math.prod(hit["boosts"].values()) == pytest.approx(found.score)
    text = why("mail timeout")
    assert all(part in text for part in ("keyword 1.00", "cosine 0.", "× confidence 0.750"))


def test_it_counts_the_injections_that_it_leaves_out(call, reader):
    call("batch", entries=[{"text": f"Fact {n}", "source": "a.py"} for n in range(3)])
    Agent(reader).read("a.py")
    text = why("--limit", "1")
    assert "before them 2 entries" in text and "--limit 3 shows all" in text
    assert "before them" not in why()


def test_it_tells_what_the_gate_turned_down_and_the_parts_of_the_score(call, reader):
    given = {"text": "Amounts are in cents", "source": "a.py", "lesson": "cause"}
    [entry_id] = call("store", **given).stored
    agent = Agent(reader)
    assert agent("prompt", prompt="Add a dark theme") == agent.read("a.py") == ""
    text = why()
    assert "Turned down" in text and "score -0.10: file layer +0.35, lesson -0.45" in text
    data = json.loads(why("--json"))
    [refused] = data["turned_down"]
    assert refused["id"] == entry_id and refused["score"] < data["threshold"]
