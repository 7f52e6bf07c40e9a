"""Make up calls, remember what was acknowledged, and compare that with the stores."""

import json
import random
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct

from helix.entry.body import format_body
from helix.entry.entry import Entry
from helix.index.reader import open_reader
from helix.writer.moves import finish_moves
from helix.writer.writer import Writer
from ops.proofs.scratch import SOURCES

NOUNS = ("cart", "price", "refund", "invoice", "retry", "queue", "cache", "token", "stock")
WORDS = (*NOUNS, "must", "never", "before", "because", "expires", "Größe", "用户", "\x01", "\x02")
DATES = ("", "", "2024-03-01")  # old entries give the compress job its work
ABSENT = ""
BUSY = "/.lock; try again"


class Note(Struct):
    allowed: set[str]  # the texts that it may have now: two, while a write is unanswered
    id: str = ""
    busy: bool = True
    scope: str = ""
    is_moving: bool = False  # so that a reader of the two stores may find it in both, or in neither


class Call(Struct, frozen=True):
    kind: str
    tool: str
    arguments: dict[str, Any]
    writes: dict[str, str] = {}  # each note's name, and its text once the call is acknowledged


class Ledger:
    """A note's text starts with its name, so that it is recognised even if no id came back."""

    def __init__(self, chance: random.Random) -> None:
        self.counts: Counter[str] = Counter()
        self.lost: set[str] = set()
        self.errors: list[str] = []
        self._chance = chance
        self._notes: dict[str, Note] = {}
        self._editable: list[str] = []
        self._exported: dict[str, list[Entry]] = {"project": [], "global": []}

    def call(self, kind: str) -> Call:
        chance = self._chance
        if kind == "search":
            return Call(kind, "search", {"query": " ".join(chance.sample(NOUNS, 3))})
        if kind == "compaction":
            scope = chance.choice(("project", "global"))
            return Call(kind, "topics", {"action": "compact", "log": True, "scope": scope})
        if kind == "batch":
            calls = [self._store() for _ in range(chance.randint(2, 6))]
            writes = {name: text for call in calls for name, text in call.writes.items()}
            return Call(kind, "batch", {"entries": [call.arguments for call in calls]}, writes)
        if kind == "import":
            return self._import()
        if kind in ("edit", "move") and self._editable:
            name = self._editable.pop(chance.randrange(len(self._editable)))
            return self._edit(name) if kind == "edit" else self._move(name)
        return self._store()

    def answered(self, call: Call, refusal: str | None) -> None:
        if refusal is not None and BUSY in refusal:
            # Right when a compaction outlasts a writer's timeout, provided that nothing changed.
            self.counts["calls refused as busy"] += 1
            for name, text in call.writes.items():
                self._notes[name].allowed -= {text} if call.kind != "move" else set()
            self.abandoned(call)
            return
        if refusal is not None:
            self.errors.append(f"{call.kind} was refused: {refusal}")
            self.abandoned(call)
            return
        self.counts["calls answered"] += 1
        what = {"edit": "edits", "move": "moves"}.get(call.kind, "notes")
        self.counts[f"{what} acknowledged"] += len(call.writes)
        for name, text in call.writes.items():
            note = self._notes[name]
            note.allowed, note.busy = {text}, False

    def abandoned(self, call: Call) -> None:
        """No answer will come. Either outcome is right, and the next audit sees which it was."""
        for name in call.writes:
            self._notes[name].busy = False

    def audit(self, rescan: bool = False) -> None:
        """Read the stores as a new process would, or with `rescan` from their logs alone."""
        found: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        reader = open_reader()
        finish_moves(Writer(reader, wakes_workers=False))  # as the next write or job does
        for view in reader.views:
            if rescan:
                view.rescan()
            entries = list(view.entries())
            for entry in entries:
                found[entry.text.partition(" ")[0]].append((view.store.scope, entry))
            self._exported[view.store.scope] += self._chance.sample(entries, min(2, len(entries)))
            if view.damage():
                self.errors.append(f"{view.store.log} is damaged at {view.damage()}")
        self.errors += [f"nobody stored {name}" for name in found.keys() - self._notes.keys()]
        self._editable.clear()
        for name, note in self._notes.items():
            self._compare(name, note, found[name])

    def _compare(self, name: str, note: Note, entries: list[tuple[str, Entry]]) -> None:
        if note.busy and note.is_moving:
            return
        text, entry_id = (entries[0][1].text, entries[0][1].id) if entries else (ABSENT, note.id)
        if len(entries) > 1:
            self.errors.append(f"{name} is there {len(entries)} times")
        if note.allowed == {ABSENT} != {text}:
            self.errors.append(f"{name} was deleted, and is back")
        elif text not in note.allowed or note.id not in ("", entry_id):
            self.lost.add(name)
        elif not note.busy:
            note.allowed, note.id, note.is_moving = {text}, entry_id, False
            if entries:
                note.scope = entries[0][0]
                self._editable.append(name)

    def _store(self) -> Call:
        name, chance = f"n{len(self._notes)}", self._chance
        text, scope = self._text(name), "global" if chance.random() < 0.2 else "project"
        self._notes[name] = Note({ABSENT, text})
        arguments = {
            "text": text,
            "topic": f"shop/{chance.choice(NOUNS)}",
            "source": f"{chance.choice(SOURCES)}:1",
            "date": chance.choice(DATES),
            "scope": scope,
            "force": True,  # so that a write that is applied twice would show
        }
        return Call("store", "store", arguments, {name: text})

    def _edit(self, name: str) -> Call:
        note, action = self._notes[name], self._chance.choice(("revise", "append", "delete"))
        [old], new = note.allowed, self._text(name)
        text = {"revise": new, "append": f"{old}\n{new}", "delete": ABSENT}[action]
        note.allowed, note.busy = {old, text}, True
        return Call("edit", "edit", {"action": action, "id": note.id, "text": new}, {name: text})

    def _move(self, name: str) -> Call:
        note = self._notes[name]
        [text], [into] = note.allowed, {"project", "global"} - {note.scope}
        note.busy = note.is_moving = True
        return Call("move", "edit", {"action": "move", "id": note.id, "into": into}, {name: text})

    def _import(self) -> Call:
        """New notes, and old exports of others, which must undo no edit, move or deletion."""
        scope = self._chance.choice(("project", "global"))
        writes = {name: text for _ in range(3) for name, text in self._store().writes.items()}
        old = self._chance.sample(self._exported[scope], min(5, len(self._exported[scope])))
        bodies = (*writes.values(), *map(format_body, old))
        export = json.dumps({"imported": [{"ts": 29_000_000, "body": body} for body in bodies]})
        return Call(
            "import", "topics", {"action": "import", "json": export, "scope": scope}, writes
        )

    def _text(self, name: str) -> str:
        return f"{name} {' '.join(self._chance.choices(WORDS, k=self._chance.randint(4, 16)))}."
