"""Conversations that are written as Claude Code writes them, with words that occur nowhere else."""

import json
import os
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from helix.clients.claude.folders import folder_of

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


class Words:
    """Makes marker words and ids, and keeps the time."""

    def __init__(self, dice: random.Random, start: float) -> None:
        self._dice = dice
        self._used: set[str] = set()
        self.seconds = start

    def word(self) -> str:
        while (word := "".join(self._dice.choices(_SYLLABLES, k=4)) + "x") in self._used:
            continue
        self._used.add(word)
        return word

    def id(self) -> str:
        return str(uuid.UUID(int=self._dice.getrandbits(128)))

    def tick(self) -> str:
        self.seconds += 2
        return datetime.fromtimestamp(self.seconds, UTC).isoformat()


class Turn(Struct, eq=False):
    """One exchange."""

    talk: "Talk"  # in which it was first held
    parent_row: str | None
    request: str  # the marker of the piece of work that it begins, or ""
    markers: list[str]  # all of them


class Talk:
    """A conversation and its transcript, on the machine whose home is current."""

    def __init__(self, words: Words, folder: Path, parent: "Talk | None" = None) -> None:
        self.session, self.parent = words.id(), parent
        self.turns: list[Turn] = list(parent.turns) if parent else []  # that stand
        self.markers: list[str] = []  # of its own turns, undone or not
        self.folder = folder
        self.path = folder_of(str(folder)) / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.names_parent = False
        self.is_private: bool = bool(parent and parent.is_private)
        self._words = words
        self._last_row: str | None = parent._last_row if parent else None

    @property
    def ancestors(self) -> list["Talk"]:
        """It, its parent, and so on."""
        return [self, *(self.parent.ancestors if self.parent else ())]

    def fork(self, names_parent: bool) -> "Talk":
        """A copy under a new id. The rows that it repeats keep their old one, or get the new."""
        fork, rows = Talk(self._words, self.folder, self), self.path.read_text()
        fork.names_parent = names_parent
        fork.path.write_text(rows if names_parent else rows.replace(self.session, fork.session))
        return fork

    def work(self) -> Turn:
        request, ending = self._words.word(), self._words.word()
        return self._turn(f"Unrelated: repair the {request} importer", request, [request, ending])

    def correct(self) -> Turn:
        said, ending = self._words.word(), self._words.word()
        return self._turn(f"No, always use {said} instead. Never skip it.", "", [said, ending])

    def confide(self) -> str:
        """A turn with a private passage, which the agent repeats. It gives the passage's word."""
        secret, self.is_private = self._words.word(), True
        self._turn(f"Unrelated: bill <private>{secret.title()} Ltd</private> monthly", "", [secret])
        return secret

    def stumble(self, word: str) -> Turn:
        """A turn in which a command fails, and passes after an install."""
        turn = Turn(self, self._last_row, "", [])
        self._row("user", "continue")
        self._run(f"pytest {word}", f"ModuleNotFoundError: No module named '{word}'")
        self._run(f"pip install {word}")
        self._run(f"pytest {word}")
        self.turns.append(turn)
        return turn

    def rewind(self, count: int) -> list[Turn]:
        undone, self.turns = self.turns[-count:], self.turns[:-count]
        self._last_row = undone[0].parent_row
        leaf = self._last_row or str(uuid.UUID(int=0))
        self._append({"type": "last-prompt", "leafUuid": leaf, "explicit": True})
        return undone

    def _turn(self, prompt: str, request: str, markers: list[str]) -> Turn:
        turn = Turn(self, self._last_row, request, markers)
        edit = {"file_path": f"{self.folder}/importer.py", "old_string": "a", "new_string": "b"}
        ending = f"It failed because the cache was stale, so it now asks {markers[-1]} first."
        self._row("user", prompt)
        self._row("assistant", [{"type": "tool_use", "id": "1", "name": "Edit", "input": edit}])
        self._row("assistant", [{"type": "text", "text": ending}])
        self.turns.append(turn)
        self.markers += markers
        return turn

    def _run(self, command: str, error: str = "") -> None:
        call = {"id": self._words.id(), "name": "Bash", "input": {"command": command}}
        self._row("assistant", [{"type": "tool_use", **call}])
        result = {"tool_use_id": call["id"], "content": error, "is_error": bool(error)}
        self._row("user", [{"type": "tool_result", **result}])

    def _row(self, kind: str, content: object) -> None:
        place = {"sessionId": self.session, "cwd": str(self.folder), "parentUuid": self._last_row}
        self._last_row = self._words.id()
        own = {"type": kind, "uuid": self._last_row, "timestamp": self._words.tick()}
        self._append(own | place | {"message": {"content": content}})

    def _append(self, row: object) -> None:
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")
        os.utime(self.path, (self._words.seconds, self._words.seconds))
