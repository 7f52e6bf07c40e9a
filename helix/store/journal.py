"""What has happened in a conversation, kept as a journal that every hook process appends to.

A line is a kind, the subagent's id or nothing, and the kind's fields, with tabs between them.
"""

import contextlib
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Self

from msgspec import Struct

from helix.clock import Minutes, day
from helix.store import files
from helix.store.home import Home
from helix.store.layout import CONVERSATIONS, LAST_SWEEP, PAST_SPENDING, matching
from helix.store.project import Project
from helix.text.hashing import hash_text

SWEEP_SECONDS = 24 * 3600
KEPT_DAYS = 14
KEPT_SECONDS = KEPT_DAYS * SWEEP_SECONDS
CACHED_CONVERSATIONS = 16
RECENT_TASKS = 3  # the prompts that say what the work is about
TASK_MINUTES = 2  # a task that no subagent has taken by then was refused

NAMED = "named"  # the conversation's name
STARTED = "started"  # `AFRESH` or `AS_FORK`, if a hook saw that
BEGAN = "began"  # the length of each store's log
SHOWN = "shown"  # id, minute, hook, layer, reason, tokens; then any score, and its features
REFUSED = "refused"  # the same, for an entry that the gate turned down
SAID = "said"  # minute, hook, and "ID KIND CHARACTERS" for each part of what an event added
PROMPTED = "prompted"  # its task, if it has a subject
READ = "read"  # path
EDITED = "edited"  # path
REJECTED = "rejected"  # path: the last edit of it did not happen
FAILED = "failed"  # command, signature, the error's lines
STUMBLED = "stumbled"  # some command has failed in this turn
PASSED = "passed"  # the commands whose failures a pass has ended
STORED = "stored"  # ids
EPISODES = "episodes"  # ids: what its transcript holds
INHERITED = "inherited"  # ids: given to the conversation that it was forked from
PRIVATE = "private"  # the user has typed a private passage, which any later command may repeat
COMPACTED = "compacted"
ASKED = "asked"  # the cause for which the agent was asked to store a lesson
DELEGATED = "delegated"  # minute, and the task that a subagent is about to get
TOOK_TASK = "took"  # minute

AFRESH = "afresh"
AS_FORK = "fork"

REMOVAL = "removal"  # the layer that warns, and so may repeat a note once
RULES = "rules"  # the layer that gives them beforehand
MOMENT = "moment"  # the layer that gives a rule again at its moment
HELD = "held"  # the layer that sends a call back
REMINDER = "reminder"  # the layer that gives a warning from the start again, at its file
REPEATING = (REMOVAL, MOMENT, HELD, REMINDER)
PLAYBOOK = "playbook"  # the layer that gives lessons beforehand
LESSON = "lesson"  # the layer that gives one at its command or its edit
POINTER = "pointer"  # the layer that only names an episode, which may yet be given

_MATCH = re.compile(r"(\w+):(\d+)")
_PATHS = (READ, EDITED, REJECTED)
_ONE_FIELD = str.maketrans({"\t": " ", "\r": " ", "\n": "\v"})


class Failure(Struct, frozen=True):
    """A command's error that still stands."""

    signature: str
    error: str
    times: int  # in a row


class PartSaid(Struct, frozen=True):
    """An entry that an event added to the agent's context, or the frame around the entries."""

    at: Minutes
    hook: str
    entry_id: str
    kind: str
    characters: int


class Conversation:
    """A journal, replayed. Each subagent has its own `shown`; the work is the conversation's."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._start_over(0)

    def catch_up(self) -> Self:
        inode, size, _ = files.stamp_of(self.path)
        if inode != self._inode or size < self._covered:
            self._start_over(inode)
        self._replay_to(size)
        return self

    def record(self, kind: str, agent: str, *fields: str) -> None:
        if self.is_private and kind in _PATHS:  # a file's name may repeat the passage
            return
        files.append(self.path, _line(kind, agent, *fields))
        self.catch_up()

    def begin(self, agent: str, name: str, lengths: Iterable[str]) -> None:
        files.append(self.path, _line(NAMED, agent, name) + _line(BEGAN, agent, *lengths))
        self.catch_up()

    def claim(
        self, agent: str, records: list[tuple[str, ...]], refused: Iterable[tuple[str, ...]] = ()
    ) -> set[str]:
        """Record entries as shown, and give the ids that no other process claimed first.

        Hooks of parallel tool calls race. The order of their lines decides, so nobody waits.
        """
        lines = b"".join(_line(SHOWN, agent, *record) for record in records)
        lines += b"".join(_line(REFUSED, agent, *record) for record in refused)
        self._replay_to(files.append(self.path, lines))
        ours = {record[0] for record in records if self.is_new(agent, record[0], record[3])}
        self.catch_up()
        return ours

    def is_new(self, agent: str, entry_id: str, layer: str) -> bool:
        """Whether a layer may still give this entry to this agent."""
        if layer in REPEATING:
            return (layer, entry_id) not in self.repeated.get(agent, ())
        return entry_id not in self.shown.get(agent, ())

    def task_of(self, agent: str) -> dict[str, float]:
        """Each entry's best match with the latest prompts, or with a subagent's own task."""
        own = self.delegated.get(agent)
        strengths: dict[str, float] = {}
        for entry_id, percent in _MATCH.findall(" ".join(self.tasks) if own is None else own):
            strengths[entry_id] = max(strengths.get(entry_id, 0), int(percent) / 100)
        return strengths

    def active_files(self, count: int) -> tuple[list[str], list[str]]:
        """The files last edited, and the others last read, the latest first."""
        edited = dict.fromkeys(reversed(self.edits))
        read = [path for path in reversed(self.read) if path not in edited]
        return list(edited)[:count], read[:count]

    @property
    def has_edited_in_turn(self) -> bool:
        return len(self.edits) > self._edits_at_prompt

    def _start_over(self, inode: int) -> None:
        self._inode = inode
        self._covered = 0
        self.began: list[int] | None = None
        self.shown: dict[str, dict[str, str]] = {}  # by agent: each id, and the hook that gave it
        self.shown_earlier: dict[str, dict[str, str]] = {}  # the same, before the last compaction
        self.shown_at: dict[str, Minutes] = {}
        self.repeated: dict[str, set[tuple[str, str]]] = {}  # by agent: each layer and id
        self.refused: set[tuple[str, str]] = set()  # each id, with the features that it had
        self.tasks: list[str] = []  # of the latest prompts, as `task_field` spells them
        self.delegated: dict[str, str] = {}  # the same, by subagent
        self._waiting_tasks: list[tuple[Minutes, str]] = []
        self.episodes: set[str] = set()
        self.read: dict[str, None] = {}
        self.edits: list[str] = []
        self.has_started = False
        self.prompts = 0
        self._edits_at_prompt = 0
        self.failing: dict[str, Failure] = {}  # by command
        self.is_stuck = False  # no command has passed since the last that failed
        self.has_failed_in_turn = False
        self.told: set[str] = set()  # the lessons that any of its agents was given beforehand
        self.asked: set[str] = set()
        self.is_private = False

    def _replay_to(self, end: int) -> None:
        if end <= self._covered:
            return
        with open(self.path, "rb", buffering=0) as file:
            data = os.pread(file.fileno(), end - self._covered, self._covered)
        data = data[: data.rfind(b"\n") + 1]
        self._covered += len(data)
        for fields in parse_journal(data):
            self._apply(fields)

    def _apply(self, fields: list[str]) -> None:
        match fields:
            case ["shown", agent, entry_id, at, hook, layer, *_]:
                self.shown_at[entry_id] = int(at) if at.isdecimal() else 0
                self._note_shown(agent, entry_id, hook, layer)
            case ["refused", _, entry_id, *_, features]:
                self.refused.add((entry_id, features))
            case ["episodes", _, *ids]:
                self.episodes.update(ids)
            case ["compacted", agent] if self.shown.get(agent):
                self.shown_earlier[agent] = self.shown.pop(agent)
                self.repeated.pop(agent, None)
            case ["began", _, *lengths] if self.began is None:
                self.began = [int(length) for length in lengths if length.isdecimal()]
            case ["stored", agent, *ids]:
                # It has just written them, and so has them in its context.
                self.shown.setdefault(agent, {}).update(dict.fromkeys(ids, STORED))
            case ["inherited", agent, *ids]:
                self.shown.setdefault(agent, {}).update(dict.fromkeys(ids, "session"))
                self.told.update(ids)
            case ["started", *_]:
                self.has_started = True
            case ["private", _]:
                self.is_private = True
            case _:
                self._apply_work(fields)
                self._apply_task(fields)

    def _note_shown(self, agent: str, entry_id: str, hook: str, layer: str) -> None:
        if layer == POINTER:
            return
        self.shown.setdefault(agent, {})[entry_id] = hook
        if layer in (PLAYBOOK, LESSON, RULES):
            self.told.add(entry_id)
        if layer in REPEATING:
            self.repeated.setdefault(agent, set()).add((layer, entry_id))

    def _apply_work(self, fields: list[str]) -> None:
        match fields:
            case ["prompted", _, *task]:
                self.tasks = [*self.tasks, *task][-RECENT_TASKS:]
                self.prompts += 1
                self._edits_at_prompt = len(self.edits)
                self.has_failed_in_turn = False
            case ["read", _, path]:
                self.read[path] = None
            case ["edited", _, path]:
                self.edits.append(path)
            case ["rejected", _, path] if self.edits[-1:] == [path]:
                self.edits.pop()
            case ["failed", _, command, signature, error]:
                before = self.failing.pop(command, None)
                times = before.times + 1 if before and before.signature == signature else 1
                self.failing[command] = Failure(signature, error.replace("\v", "\n"), times)
                self.is_stuck = True
            case ["asked", _, cause]:
                self.asked.add(cause)
            case ["stumbled", _]:
                self.has_failed_in_turn = True
            case ["passed", _, *commands]:
                self.failing = {c: each for c, each in self.failing.items() if c not in commands}
                self.is_stuck = False

    def _apply_task(self, fields: list[str]) -> None:
        """Pair tasks with subagents, which start in the order of the calls that made them."""
        match fields:
            case ["delegated", _, at, task] if at.isdecimal():
                self._waiting_tasks.append((int(at), task))
            case ["took", agent, at] if at.isdecimal():
                waiting = [t for t in self._waiting_tasks if t[0] >= int(at) - TASK_MINUTES]
                if waiting:
                    self.delegated[agent] = waiting[0][1]
                self._waiting_tasks = waiting[1:]


def task_field(strengths: Mapping[str, float]) -> str:
    """A task as the journal keeps it: none of its words, but how well some entries match it."""
    return " ".join(f"{entry_id}:{round(100 * each)}" for entry_id, each in strengths.items())


def journal_folder(home: Home, project: Project) -> str:
    return home.file(f"{CONVERSATIONS}/{'all' if home.explicit else project.folder_name}")


def note_episodes(folder: str, session_id: str, ids: list[str]) -> None:
    """Record the episodes that a conversation's own transcript holds."""
    conversation = Conversation(_journal_file(folder, session_id)).catch_up()
    if new := set(ids) - conversation.episodes:
        conversation.record(EPISODES, "", *sorted(new))


def open_conversation(folder: str, session_id: str) -> Conversation:
    return _replayed(_journal_file(folder, session_id)).catch_up()


def parse_journal(data: bytes) -> list[list[str]]:
    return [line.split("\t") for line in data.decode("utf-8", "replace").split("\n") if line]


def lines_of(path: str) -> list[list[str]]:
    return parse_journal(files.read_or_empty(path))


def journals_of(home: Home, project: Project | None) -> list[str]:
    """The journals of a project, or of all projects. The most recently written come first."""
    paths = matching(journal_folder(home, project), "*") if project else _all_journals(home)
    return sorted(paths, key=lambda path: files.stamp_of(path)[2], reverse=True)


def remove_old_journals(home: Home) -> None:
    """Remove the expired journals, unless that was done in the last day. Their cost is kept."""
    if files.stamp_of(home.file(LAST_SWEEP))[2] > (time.time() - SWEEP_SECONDS) * 1e9:
        return
    files.replace(home.file(LAST_SWEEP), [])
    spent: Counter[tuple[str, str]] = Counter()  # by a project's folder, and the day
    for path in _all_journals(home):
        if files.written_at(path) < time.time() - KEPT_SECONDS:
            lines = lines_of(path)
            with contextlib.suppress(FileNotFoundError):  # another hook was first, and counts it
                os.unlink(path)
                for part in parts_said(lines):
                    spent[_folder_key(os.path.dirname(path)), day(part.at)] += part.characters
    if spent:
        tally = b"".join(_line(*key, str(characters)) for key, characters in spent.items())
        files.append(home.file(PAST_SPENDING), tally)


def parts_said(lines: Iterable[list[str]]) -> Iterator[PartSaid]:
    """All that the hooks added to a conversation, from its journal's lines."""
    for fields in lines:
        match fields:
            case ["said", _, at, hook, *parts] if at.isdecimal():
                for entry_id, kind, size in (p.split(" ") for p in parts if p.count(" ") == 2):
                    if size.isdecimal():
                        yield PartSaid(int(at), hook, entry_id, kind, int(size))


def past_spending(home: Home, project: Project | None) -> Counter[str]:
    """By day, the characters that the expired journals recorded, of one project or of all."""
    wanted = _folder_key(journal_folder(home, project)) if project else ""
    spent: Counter[str] = Counter()
    for fields in lines_of(home.file(PAST_SPENDING)):
        match fields:
            case [folder, date, characters] if wanted in ("", folder) and characters.isdecimal():
                spent[date] += int(characters)
    return spent


def journals_named(home: Home, session_id: str) -> list[str]:
    """A conversation's journals, in all the projects that it has been in."""
    return matching(home.file(CONVERSATIONS), _journal_file("*", session_id))


def was_told(home: Home, session_id: str, entry_id: str) -> bool | None:
    """Whether a conversation was given a lesson beforehand, or None if no hook saw it."""
    journals = [Conversation(path).catch_up() for path in journals_named(home, session_id)]
    hooked = [each for each in journals if each.began is not None]
    return any(entry_id in each.told for each in hooked) if hooked else None


def start_of(home: Home, session_id: str) -> str:
    """How a conversation began, or "" if no hook saw it."""
    lines = (fields for path in journals_named(home, session_id) for fields in lines_of(path))
    return next((fields[-1] for fields in lines if fields[0] == STARTED), "")


def remove_conversations(home: Home, is_gone: Callable[[str], bool], known: Iterable[str]) -> None:
    """Remove the journals that name a conversation which is gone, and those of the `known` ones."""
    files.remove(*(path for name in known for path in journals_named(home, name)))
    for path in _all_journals(home):
        names = (fields[-1] for fields in lines_of(path) if fields[0] == NAMED)
        if any(map(is_gone, names)):
            files.remove(path)


def drop_commands(home: Home) -> None:
    """Drop the only text that journals keep: commands and their errors."""
    quoting = (FAILED, PASSED, "wrote", "ran")  # earlier releases wrote the last two
    for path in _all_journals(home):
        lines = lines_of(path)
        kept = [fields for fields in lines if fields[0] not in quoting]
        if len(kept) < len(lines):
            files.replace(path, [_line(*fields) for fields in kept])


_replayed = lru_cache(CACHED_CONVERSATIONS)(Conversation)


def _journal_file(folder: str, session_id: str) -> str:
    return f"{folder}/{hash_text(session_id):016x}"


def _folder_key(folder: str) -> str:
    return f"{hash_text(os.path.basename(folder)):016x}"


def _all_journals(home: Home) -> list[str]:
    return matching(home.file(CONVERSATIONS), "*/*")


def _line(*fields: str) -> bytes:
    safe = (field if field.isprintable() else field.translate(_ONE_FIELD) for field in fields)
    return ("\t".join(safe) + "\n").encode("utf-8", "replace")
