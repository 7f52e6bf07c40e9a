"""Random calls from two worktrees, run on the real stores and on a few lists, which must agree."""

import tempfile
from dataclasses import dataclass, field, replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from helix.agent.tools.calls import call_tool
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.repository import git, repository

SCOPES = ("project", "global")
topics = st.sampled_from(["a", "b", "c/d"])
texts = st.sampled_from(["red fox", "blue fox", "[tags: not]\n\x01grün", "red owl"])
tags = st.lists(st.sampled_from(["x", "y"]), unique=True).map(tuple)
numbers = st.integers(0, 30)
scopes = st.sampled_from(SCOPES)


@dataclass(frozen=True)
class Content:
    text: str
    tags: tuple = ()
    links: tuple = ()
    modified: int = 0


@dataclass
class Note:
    """One entry's life in one store."""

    id: str
    scope: str
    topic: str
    date: int
    versions: list = field(default_factory=list)
    state: str = "live"  # or deleted, or moved

    @property
    def now(self):
        return self.versions[-1]

    def change(self, **fields):
        self.versions.append(replace(self.now, **fields))


def joined(*groups):
    return tuple(dict.fromkeys(item for group in groups for item in group))


class Stores(RuleBasedStateMachine):
    def __init__(self, folder, monkeypatch, clock):
        super().__init__()
        monkeypatch.setenv("HELIX_HOME", tempfile.mkdtemp(dir=folder))
        self.clock = clock
        self.notes = []  # within a topic, in its order; deleted ones keep their place
        self.worktrees = (folder / "shop", folder / "other")
        self.checkpoints = {}  # each worktree's task
        self.seen = []  # a note, with a revision that it had and what it said then
        self.exports = []  # their texts
        self.restart(0)
        self.onlooker = open_reader()  # never restarts, and never writes

    def call(self, tool, **arguments):
        self.clock.advance(minutes=1)
        return call_tool(Writer(self.reader), tool, arguments)

    def remember(self, note):
        revision = self.call("read", id=note.id).entries[0].entry.revision
        self.seen.append((note, revision, note.now, note.topic))

    def refused(self, tool, **arguments):
        with pytest.raises(HelixError):
            self.call(tool, **arguments)

    def live(self, scope=None, topic=None):
        notes = (note for note in self.notes if note.state == "live")
        return [n for n in notes if scope in (None, n.scope) and topic in (None, n.topic)]

    def pick(self, number):
        return self.live()[number % len(self.live())]

    def position(self, note):
        return self.live(note.scope, note.topic).index(note)

    def to_the_end(self, note):
        self.notes.remove(note)
        self.notes.append(note)

    has_entries = precondition(lambda self: self.live())

    @rule(text=texts, topic=topics, scope=scopes, tags=tags, force=st.booleans(), to=numbers)
    def store(self, text, topic, scope, tags, force, to):
        targets = self.live(scope)[to // 2 :][:1]
        links = [f"{n.topic}:{self.position(n)}" if to % 2 else n.id for n in targets]
        given = {"text": text, "topic": topic, "scope": scope, "tags": list(tags), "links": links}
        entry = self.call("store", **given, force=force, terse=True).entries[0].entry
        copies = [n for n in self.live(scope, topic) if n.now.text == text and not force]
        if copies:
            [copy] = [note for note in copies if note.id == entry.id]
            linked = joined(copy.now.links, [n.id for n in targets if n is not copy])
            if (joined(copy.now.tags, tags), linked) != (copy.now.tags, copy.now.links):
                copy.change(tags=joined(copy.now.tags, tags), links=linked)
        else:
            assert entry.id not in [note.id for note in self.notes]
            content = Content(text, tags, tuple(note.id for note in targets))
            self.notes.append(Note(entry.id, scope, topic, self.clock(), [content]))

    @has_entries
    @rule(number=numbers, text=texts, action=st.sampled_from(["revise", "append"]))
    def rewrite(self, number, text, action):
        note = self.pick(number)
        self.call("edit", action=action, id=note.id, text=text)
        text = text if action == "revise" else f"{note.now.text}\n{text}"
        note.change(text=text, modified=self.clock())

    @has_entries
    @rule(number=numbers, add=st.sampled_from("xyz"), remove=st.sampled_from("xyz"))
    def tag(self, number, add, remove):
        note = self.pick(number)
        self.call("edit", action="tag", id=note.id, tags=add, remove=remove)
        tags = tuple(tag for tag in joined(note.now.tags, [add]) if tag != remove)
        if tags != note.now.tags:
            note.change(tags=tags)

    @has_entries
    @rule(number=numbers)
    def delete_by_position(self, number):
        note = self.pick(number)
        where = {"topic": note.topic, "index": self.position(note), "scope": note.scope}
        self.call("edit", action="delete", **where)
        note.state = "deleted"

    @precondition(lambda self: self.notes)
    @rule(number=numbers)
    def restore(self, number):
        candidates = [n for n in self.notes if n.state == "deleted" and number % 2] or self.notes
        entry_id = candidates[number % len(candidates)].id
        note = next((n for n in self.notes if n.id == entry_id and n.state != "moved"), None)
        earlier = note and [version for version in note.versions if version != note.now]
        if note and note.state == "deleted":
            note.state = "live"
        elif earlier:
            note.versions.append(earlier[-1])
        else:
            self.refused("edit", action="restore", id=entry_id)
            return
        self.call("edit", action="restore", id=entry_id)

    @has_entries
    @rule(number=numbers, to=topics, merges=st.booleans())
    def rename_or_merge(self, number, to, merges):
        scope, old = self.pick(number).scope, self.pick(number).topic
        how = {"action": "merge", "into": to} if merges else {"action": "rename", "new_name": to}
        if old == to or merges != bool(self.live(scope, to)):
            self.refused("edit", topic=old, scope=scope, **how)
            return
        self.call("edit", topic=old, scope=scope, **how)
        for note in self.live(scope, old):
            note.topic = to
            self.to_the_end(note)

    @has_entries
    @rule(number=numbers)
    def move(self, number):
        note = self.pick(number)
        [other] = set(SCOPES) - {note.scope}
        self.call("edit", action="move", id=note.id, into=other)
        there = next((n for n in self.notes if (n.id, n.scope) == (note.id, other)), None)
        if there is None:
            self.notes.append(there := Note(note.id, other, note.topic, note.date))
        elif there.topic != note.topic:
            self.to_the_end(there)
        there.versions.append(note.now)
        note.state, there.state, there.topic = "moved", "live", note.topic

    @rule(scope=scopes)
    def compact(self, scope):
        self.call("topics", action="compact", log=True, scope=scope)
        self.notes = [note for note in self.notes if note.scope != scope or note.state == "live"]
        for note in self.live(scope):
            del note.versions[:-1]

    @rule()
    def reindex(self):
        self.call("topics", action="reindex")

    @rule(worktree=st.integers(0, 1))
    def restart(self, worktree):
        self.reader = open_reader(start=str(self.worktrees[worktree]), now=self.clock)

    @rule(step=texts)
    def checkpoint(self, step):
        root = self.reader.project.root
        self.call("topics", action="checkpoint", task=root, next=step)
        self.checkpoints[root] = (" ".join(step.split()),)

    @has_entries
    @rule(number=numbers)
    def look(self, number):
        self.remember(self.pick(number))

    @precondition(lambda self: any(note.state == "live" for note, *_ in self.seen))
    @rule(number=numbers, text=texts)
    def revise_what_was_seen(self, number, text):
        seen = [each for each in self.seen if each[0].state == "live"]
        note, revision, content, topic = seen[number % len(seen)]
        now = self.call("read", id=note.id).entries[0].entry.revision
        assert now != revision or (note.now, note.topic) == (content, topic)
        if now == revision:
            self.call("edit", action="revise", id=note.id, text=text, revision=revision)
            note.change(text=text, modified=self.clock())
        else:
            self.refused("edit", action="revise", id=note.id, text=text, revision=revision)

    @rule(scope=scopes)
    def export(self, scope):
        self.exports.append((scope, self.call("topics", action="export", scope=scope).text))

    @precondition(lambda self: self.exports)
    @rule(number=numbers)
    def import_an_old_export(self, number):
        """Whatever has happened since, it undoes nothing, doubles nothing and revives nothing."""
        scope, export = self.exports[number % len(self.exports)]
        self.call("topics", action="import", scope=scope, json=export)

    @has_entries
    @rule(number=numbers, text=texts)
    def revise_on_another_machine(self, number, text):
        note, folder = self.pick(number), tempfile.mkdtemp(dir=self.worktrees[0].parent)
        there = Writer(open_reader(folder, now=self.clock))
        export = self.call("topics", action="export", scope=note.scope).text
        call_tool(there, "topics", {"action": "import", "json": export})
        self.clock.advance(minutes=1)
        call_tool(there, "edit", {"action": "revise", "id": note.id, "text": text})
        note.change(text=text, modified=self.clock())
        self.call(
            "topics", action="import", json=call_tool(there, "topics", {"action": "export"}).text
        )

    @invariant()
    def each_worktree_has_its_checkpoint(self):
        checkpoint = self.call("topics", action="resume").data["checkpoint"]
        assert (checkpoint and checkpoint["next"]) == self.checkpoints.get(self.reader.project.root)

    @invariant()
    def the_entries_agree(self):
        expected = {
            (n.scope, n.topic, self.position(n)): (
                n.id,
                n.date,
                n.now.text,
                n.now.tags,
                n.now.links,
            )
            for n in self.live()
        }
        for reader in (self.reader, self.onlooker):
            assert dict(everything_in(reader)) == expected

    @invariant()
    def search_finds_what_is_live(self):
        hits = self.call("search", query="fox", mode="or", limit=1000).entries
        expected = {note.id for note in self.live() if "fox" in note.now.text}
        assert {hit.entry.id for hit in hits if not hit.beside} == expected


def everything_in(reader):
    for listed in call_tool(Writer(reader), "topics", {}).data["topics"]:
        where = {"scope": listed["scope"], "topic": listed["topic"]}
        entries = call_tool(Writer(reader), "read", where, is_use=False).entries
        assert listed["entries"] == len(entries)
        for index, found in enumerate(entries):
            assert found.position == index
            entry, links = found.entry, tuple(link[1:] for link in found.entry.links)
            yield (*where.values(), index), (entry.id, entry.date, entry.text, entry.tags, links)


def test_random_calls_agree_with_a_plain_model(project, monkeypatch, clock):
    git(repository(project), "worktree", "add", "-b", "other", "../other")
    run_state_machine_as_test(
        lambda: Stores(project.parent, monkeypatch, clock),
        settings=settings(max_examples=40, stateful_step_count=50),
    )
