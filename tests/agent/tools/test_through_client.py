"""Every argument and every choice of every tool, through the official client and a real server."""

import contextlib
import json
import re
import shutil
from typing import get_args

import pytest

from helix.agent.tools.parameters import parameters
from helix.agent.tools.table import TOOLS
from helix.entry.kinds import Category
from tests.support.processes import HELIX, ids_in, run, server, wait_for


@contextlib.contextmanager
def exercising(tool):
    """Gives a caller of one tool, and fails at the end if an argument or a choice was left out."""
    known = parameters(TOOLS[tool].arguments)
    untried = {*known, *((p.name, c) for p in known.values() for c in p.choices if c != p.default)}
    with server() as session:

        def use(**arguments):
            untried.difference_update(arguments, ((k, str(v)) for k, v in arguments.items()))
            return session(tool, **arguments)

        yield use, session
    assert not untried


def stored(session, text, **arguments):
    return ids_in(session("store", text=text, terse=True, **arguments))[0]


def test_the_tool_list_is_short_and_says_what_each_tool_may_do():
    with server() as session:
        listed = session.portal.call(session.client.list_tools).tools
        assert "supersedes" in session.client.instructions
    tools = {t.name: t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in listed}
    assert len(json.dumps({"tools": list(tools.values())})) < 8_000

    def having(hint):
        return {name for name, tool in tools.items() if tool["annotations"][hint]}

    assert list(tools) == ["store", "batch", "search", "brief", "read", "edit", "topics"]
    assert having("readOnlyHint") == {"search", "brief", "read"}
    assert having("destructiveHint") == {"edit", "topics"}
    assert {name for name, tool in tools.items() if "_meta" in tool} == {"store", "search"}


def test_store(project):
    (project / "api").mkdir()
    (project / "api/mail.py").write_text("TIMEOUT = 30\n")
    with exercising("store") as (store, session):
        reply = store(text="The mail timeout is 30 seconds", source=f"{project}/api/mail.py:1")
        assert reply.startswith("stored in api[0] #")
        [old] = ids_in(reply)
        assert "a rule: run:rm; holds" in store(text="Ask first", when=["run:rm"], hold=True)
        for kind in get_args(Category):
            [lesson] = ids_in(store(text=f"A {kind}", lesson=kind, terse=True))
            assert f"lesson: {kind}" in session("read", id=lesson)
        assert store(text="The mail timeout is 30 seconds", topic="API").startswith("already")
        copy = store(text="The mail timeout is 30 seconds", topic="api", force="true", terse=True)
        assert copy.startswith("stored in api[1]")
        assert "\n" not in copy
        assert old in ids_in(store(text="The mail timeout is 45 seconds", topic="api"))
        [new, *_] = ids_in(
            store(
                text="gotcha: mail waits a minute",
                topic="Shop / Mail Queue",
                tags="Retries, smtp",
                confidence="0.5",
                links="api:1",
                supersedes=[f"#{old}"],
                date="2025-01-02",
                scope="global",
            )
        )
        header = session("read", id=new).splitlines()[0]
        for part in ("shop/mail-queue[0]", "tags: retry, smtp, gotcha", "confidence 0.5", "y ago"):
            assert part in header
        assert f"global · confidence 0.5 · links: #{ids_in(copy)[0]} · supersedes #{old}" in header
        assert f"api/mail.py:1 · superseded by #{new}" in session("read", id=old)
        assert '"confidence" is "high"' in session.refusal("store", text="x", confidence="high")


def test_batch():
    entries = [
        {"text": "first", "topic": "a"},
        {"text": "second", "tags": ["x"], "scope": "global"},
    ]
    with exercising("batch") as (batch, session):
        assert batch(entries=entries) == "stored 2 entries"
        assert batch(entries=json.dumps(entries)) == "stored 0 entries; 2 already stored"
        lines = batch(entries=entries, force=True, verbose="true").splitlines()
        assert [line[10:] for line in lines] == ["a[1]", "general[1] (global)"]
        assert "entries[1]" in session.refusal("batch", entries=[{"text": "third"}, {"text": " "}])
        assert "4 entries" in session("topics")


def test_search():
    with exercising("search") as (search, session):
        cache = stored(session, "Cache keys hold the locale\ntwo\nthree", topic="shop/cache")
        old = stored(session, "Purge the cache on Friday", topic="ops", date="2025-03-01")
        mail = stored(session, "gotcha: emails are retried five times", scope="global")

        def found(**arguments):
            return ids_in(search(**{"mode": "or"} | arguments))

        assert set(found(query="cache")) == {cache, old}
        assert found(query="cache locale", mode="and") == [cache]
        assert found(query="cache locale", limit="1") == [cache]
        assert found(queries='["locale", "emails"]') == [cache, mail]
        assert found(query="cache", topic="shop") == found(query="cache topic:shop/*") == [cache]
        assert found(tag="gotchas") == [mail]
        assert found(query="cache", after="yesterday") == [cache]
        assert found(query="cache", before="2025-03-01") == [old]
        assert found(query="cache", days=2) == found(query="cache", hours="1.5") == [cache]
        assert found(query="cache emails", scope="global") == [mail]
        assert mail not in found(query="cache emails", scope="project")
        assert "project shop" in search(query="locale", mode="or", scope="everywhere")
        assert "(+1 lines)" in search(query="locale", mode="or")
        assert "(+2 lines)" in search(query="locale", mode="or", lines=1)
        assert "\n  three" in search(query="locale", mode="or", expand=True)
        assert "\n  three" in search(query="locale", mode="or", detail="full")
        assert "\n" not in search(query="locale", mode="or", detail="brief")
        assert search(query="locale", mode="or", detail="grouped").startswith("shop/cache:\n#")
        assert search(query="cache", mode="or", detail="count") == "2 matches"
        assert "\nops: 1" in search(query="cache", mode="or", detail="topics")
        assert search(query="zebra", mode="or") == "no matches"
        wait_for(lambda: "keyword only" not in search(query="mail", mode="semantic"))
        assert found(query="sending a message again after failure", mode="semantic")[0] == mail


def test_brief():
    with exercising("brief") as (brief, session):
        trap = stored(session, "gotcha: refunds round down", topic="shop/api")
        rule = stored(session, "invariant: money is in cents", topic="shop/db", date="2025-01-01")
        assert set(ids_in(brief(query="shop/*"))) == {trap, rule}
        assert set(ids_in(brief(query="shop/*", detail="full"))) == {trap, rule}
        assert "GOTCHAS" in brief(query="shop/*", detail="scan")
        assert trap in ids_in(brief(detail="context", budget=500))
        assert ids_in(brief(query="shop/*", since="24")) == [trap]
        assert ids_in(brief(query="shop/*", focus="invariants")) == [rule]
        assert len(brief(compact=True)) <= len(brief())


def test_read():
    with exercising("read") as (read, session):
        first, second = (stored(session, text, topic="notes") for text in ("one", "two"))
        shared = stored(session, "three", topic="notes", scope="global")
        assert ids_in(read(topic="Notes")) == [first, second]
        assert ids_in(read(topic="notes", index="1")) == [second]
        assert ids_in(read(topic="notes", scope="global")) == [shared]
        assert ids_in(read(topic="notes", scope="project", index=0)) == [first]
        assert ids_in(read(id=f"#{shared}, {first}")) == [shared, first]
        assert "project shop" in read(id=first, scope="everywhere")
        assert "did you mean notes" in session.refusal("read", topic="note")


def test_edit(project):
    with exercising("edit") as (edit, session):
        first = stored(session, "alpha", topic="a", tags="keep", source="a.py:3")
        second = stored(session, "beta", topic="a")
        third = stored(session, "gamma", topic="b")
        edit(action="append", topic="a", tag="keep", text="more")
        assert session("read", id=first).endswith("  alpha\n  more")
        edit(action="revise", topic="a", match_str="ALPHA", text="omega")
        revised = session("read", id=first)
        assert "a.py:3 · tags: keep · modified" in revised
        assert revised.endswith("\n  omega")
        edit(action="restore", id=first, revision=re.search(r"before it: (\w+)", revised)[1])
        assert session("read", id=first).endswith("  alpha\n  more")
        assert edit(action="tag", id=first, tags=["new"], remove="keep").endswith(": new")
        edit(action="revise", id=second, when="run:make", hold=True, source="b.py")
        assert "b.py · rule: run:make; holds" in session("read", id=second)
        (project / "AGENTS.md").write_text("Never push to main.")
        # A proposal's id is the same in every release, or a dismissed one would come back.
        assert "Never push" in edit(action="dismiss", id="rh5ulge3")
        [lesson] = ids_in(session("store", text="Lint first", lesson="trap", terse=True))
        assert "2 conversations" in edit(action="repeat", id=lesson)
        assert edit(action="mute", id=third).startswith("muted")
        assert edit(action="unmute", id=third).startswith("unmuted")
        edit(action="rename", topic="a", new_name="C D")
        edit(action="merge", topic="b", into="c-d")
        assert ids_in(session("read", topic="c-d")) == [first, second, third]
        edit(action="delete", topic="c-d", index="1", scope="project")
        edit(action="move", id=third, into="global")
        assert ids_in(session("read", topic="c-d")) == [first]
        edit(action="delete", topic="c-d", all="true", scope="global")
        assert "deleted" in session.refusal("read", id=third)


def test_topics(project):
    (project / "pay.py").write_text("def refund():\n    return 1\n")
    with exercising("topics") as (topics, session):
        pay = stored(session, "Refunds round down", topic="pay", tags="money", source="pay.py:1")
        old = stored(session, "Cents everywhere", topic="db", links=[pay], date="2025-01-01")
        copy = stored(session, "Refunds round down", topic="pay", force=True)
        shared = stored(session, "Prefer tabs", topic="style", scope="global")
        assert topics().startswith("3 topics, 4 entries\ndb: 1 entry")
        assert ids_in(topics(action="recent", after="2024-12-31", before="2025-01-02")) == [old]
        assert topics(scope="global").startswith("1 topic")
        assert topics(scope="all") == topics()
        assert old not in ids_in(topics(action="recent", hours=1))
        assert old in ids_in(topics(action="recent", days="100000"))
        assert ids_in(topics(action="entries", topic="pay", match_str="round")) == [pay, copy]
        assert ids_in(topics(action="entries", topic="pay", index=1)) == [copy]
        assert ids_in(topics(action="session")) == [pay, old, copy, shared]
        assert topics(action="stats", scope="project").startswith("2 topics, 3 entries")
        assert "money: 1" in topics(action="stats", detail="tags")
        assert topics(action="reindex") == "indexed 4 entries"
        assert "3 in the index" in topics(action="stats", detail="index")
        assert ids_in(topics(action="xref", topic="pay")) == [old, pay]
        assert "db → pay: 1 link" in topics(action="graph", focus="p*")
        assert topics(action="prune").splitlines()[1].startswith("db:")
        assert "L1" in topics(action="spiral")
        assert topics(action="insights")
        assert ids_in(topics(action="compact")) == [pay, copy]
        assert topics(action="compact", apply=True) == "merged 1 exact duplicate"
        assert "project log: 2 entries" in topics(action="compact", log="true", mask=True)
        exported = topics(action="export")
        assert set(json.loads(exported)) == {"pay", "db"}
        session("edit", action="delete", id=old)
        topics(action="import", json=json.dumps({"new": [{"ts": 29_000_000, "body": "Brought"}]}))
        assert "Brought" in session("read", topic="new")
        (project / "pay.py").unlink()
        assert pay in ids_in(topics(action="stale", refresh=True))
        steps = {"done": "a; b", "next": ["c, d"], "hypotheses": "e", "blocked": "f"}
        topics(action="checkpoint", task="Fix refunds", files="pay.py, db.py", **steps)
        assert topics(action="resume").splitlines()[1:] == [
            "  task: Fix refunds",
            "  done: a; b",
            "  next: c, d",
            "  hypotheses: e",
            "  blocked: f",
            "  files: pay.py, db.py",
        ]
        [kept] = ids_in(topics(action="clear_checkpoint"))
        assert "Fix refunds" in session("read", id=kept)


@pytest.mark.skipif(not shutil.which("mcp-inspector"), reason="needs the MCP Inspector")
def test_the_inspector_lists_and_calls_the_tools(tmp_path):
    def inspect(method, *options):
        command = ("--cli", HELIX, "serve", tmp_path / "kb", "--method", method, *options)
        return json.loads(run("mcp-inspector", *command).stdout)

    def call(tool, *arguments):
        result = inspect("tools/call", "--tool-name", tool, "--tool-arg", *arguments)
        return result["content"][0]["text"]

    assert [tool["name"] for tool in inspect("tools/list")["tools"]] == list(TOOLS)
    reply = call("store", "text=Refunds round down", 'tags=["money"]', "confidence=0.5")
    assert ids_in(call("search", "query=refunds", "limit=1")) == ids_in(reply)
