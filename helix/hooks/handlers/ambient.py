"""PreToolUse: the notes on the file that a tool touches, or on the name that it searches for.

As a process it imports nothing slow: no `re`, `json`, `typing`, `msgspec` or `numpy`.
"""

from __future__ import annotations

import os

from helix.code.symbols import definitions
from helix.hooks import layers, names, state
from helix.hooks.event import Event
from helix.hooks.injection import Offer, inject
from helix.hooks.rows import is_fed
from helix.hooks.shell import Targets, targets_of
from helix.hooks.sources import Source, read_source, touch_code
from helix.hooks.visit import Visit
from helix.index.derived import ANCHORS, COUPLING
from helix.limits import EVENT_CHARACTERS
from helix.log.entry import FROM_FILE, split_source
from helix.memory import Found, Memory
from helix.spiral.uses import record_uses

# A layer's places are filled without regard to what was shown. So reading a file again brings
# only what is new among its best notes, and never works down through all the others.
LEADING_FILE_NOTES = 4  # these go before the other layers, and the rest after them
SYMBOL_NOTES = 3
STEM_NOTES = 2
COUPLED_NOTES = 3
REMOVAL_NOTES = 3
FED_ENTRIES = 2  # in one event, from all layers
DESCRIBING_CHARACTERS = 20_000  # of a file's notes, within which an edit looks for uses

MOST_FILES = 3
MOST_NAMES = 40
LONGEST_FRAGMENT = 100_000
CACHED_FILES = 64


class FileNotes:
    """A file's offers. They hold while neither the file nor any store changes."""

    def __init__(self, memory: Memory, path: str, version: list[object]) -> None:
        self.version = version
        self._memory = memory
        self._path = path
        own, self.more = layers.on_file(memory, path, EVENT_CHARACTERS)
        self._own = [Offer(found, layers.FILE, f"on {path}") for found in own]
        self.has_own = bool(own)
        self._taken = {found.entry.id for found in own}
        coupled = layers.on_coupled(memory, path, own)
        self._near = layers.best(memory, coupled, COUPLED_NOTES, self._taken)
        self._near += layers.best(memory, layers.on_stem(memory, path), STEM_NOTES, self._taken)
        self._symbols: tuple[list[str], list[Offer]] = ([], [])
        self._describing: list[tuple[Found, int]] | None = None
        self._commits = layers.commit_rows(memory.view(), path)
        self._commit_ids: set[str] | None = None

    def offers(self, source: Source) -> list[Offer]:
        if (symbols := source.names()) != self._symbols[0]:
            found = layers.on_symbols(self._memory, symbols, layers.SYMBOL, "mentions {}")
            self._symbols = symbols, layers.best(self._memory, found, SYMBOL_NOTES, {*self._taken})
        leading, rest = self._own[:LEADING_FILE_NOTES], self._own[LEADING_FILE_NOTES:]
        return [*leading, *self._symbols[1], *self._near, *rest]

    def history(self, source: Source, given: Event, shown: dict[str, str]) -> list[Offer]:
        """The fed commits on the code at hand, or else one for a file that has no other notes."""
        memory, view, rows = self._memory, self._memory.view(), self._commits
        if rows and (symbols := _names_at_hand(source, given)):
            naming = layers.naming_code(view, rows, self._path, symbols)
            if offers := layers.best(memory, naming, FED_ENTRIES, set()):
                return offers
        if self.has_own or not rows or (shown and self._gave_commit(shown)):
            return []
        return layers.best(memory, layers.latest_commits(view, rows, self._path), 1, set())

    def _gave_commit(self, shown: dict[str, str]) -> bool:
        if self._commit_ids is None:
            self._commit_ids = set(map(self._memory.view().id_at, self._commits))
        return not self._commit_ids.isdisjoint(shown)

    def describing(self, source: Source, replaced: str) -> list[Found]:
        """The notes about the code that an edit replaces. With no text, it replaces all."""
        if self._describing is None:
            own = layers.on_file(self._memory, self._path, DESCRIBING_CHARACTERS)[0]
            self._describing = [(found, split_source(found.place.source)[1]) for found in own]
        if not replaced:
            return [found for found, _ in self._describing]
        lines, symbols = source.around(replaced)
        used = [found for found, line in self._describing if not line or line in lines]
        for offer in self._symbols[1]:
            if any(names.mentions_symbol(offer.found.entry.text, name) for name in symbols):
                used.append(offer.found)
        return used


_cached: dict[str, FileNotes] = {}


def handle(visit: Visit) -> str:
    memory, tool = visit.memory, visit.event.text("tool_name")
    given = visit.event.part("tool_input")
    targets = _targets(tool, given)
    searching = tool in ("Bash", "Grep")
    has_notes = any(view.size for view in memory.views)
    offers: list[Offer] = []
    commits: list[Offer] = []
    paths: list[str] = []
    more = 0
    for named in (*targets.edited, *targets.read)[:MOST_FILES]:
        absolute, path = visit.locate(named)
        if searching and not os.path.isfile(absolute):
            continue
        editing = named in targets.edited
        if editing or path not in visit.conversation.read:
            visit.record(state.EDITED if editing else state.READ, path)
        if editing and visit.conversation.failing:
            _record_written(visit, absolute, given)
        if has_notes:
            notes, source = _notes_on(memory, path), read_source(absolute, always=editing)
            offers += _removals(memory, tool, given, path, source) + notes.offers(source)
            commits += notes.history(source, given, visit.shown)
            paths.append(path)
            more += notes.more
            if editing:
                record_uses(notes.describing(source, given.text("old_string")), memory.now())
                if notes.has_own:
                    touch_code(memory.view().store)
    if has_notes:
        offers = _fed_last([*_searched(memory, targets), *offers, *commits], paths)
    return inject(visit, offers, more) if offers else ""


def _fed_last(offers: list[Offer], paths: list[str]) -> list[Offer]:
    """Only a few fed entries are kept, and no piece of a file that the agent has before it."""
    fed: dict[str, Offer] = {}
    for offer in offers:
        found = offer.found
        if is_fed(found) and not (found.entry.kind == FROM_FILE and found.place.file in paths):
            fed.setdefault(found.entry.id, offer)
    return [*(each for each in offers if not is_fed(each.found)), *[*fed.values()][:FED_ENTRIES]]


def _names_at_hand(source: Source, given: Event) -> list[str]:
    """The definitions that an edit or a partial read touches. A whole file singles out none."""
    if replaced := given.text("old_string"):
        return source.around(replaced)[1]
    first, count = max(given.number("offset"), 1), given.number("limit")
    return source.spanning(first, first + count - 1)[1] if count > 0 else []


def _record_written(visit: Visit, absolute: str, given: Event) -> None:
    """Note the edit's place, for a fix to quote. Its text is not masked yet, and stays out."""
    old, new = given.text("old_string"), given.text("new_string")[:LONGEST_FRAGMENT]
    if place := read_source(absolute).first_written(old, new):
        visit.record(state.WROTE, absolute, *map(str, place))


def _targets(tool: str, given: Event) -> Targets:
    if tool == "Bash":
        return targets_of(given.text("command"))
    targets = Targets()
    if tool == "Grep":
        targets.text_patterns.append(given.text("pattern"))
        targets.read += filter(None, [given.text("path")])
    elif tool == "Glob":
        targets.name_patterns.append(given.text("pattern"))
    elif path := given.text("file_path") or given.text("notebook_path"):
        (targets.read if tool == "Read" else targets.edited).append(path)
    return targets


def _notes_on(memory: Memory, path: str) -> FileNotes:
    version: list[object] = []
    for view in memory.views:
        version += (view, view.generation, view.tail.end)
        version += map(view.derived.table, (ANCHORS, COUPLING)) if view.size else ()
    if path not in _cached or _cached[path].version != version:
        if len(_cached) >= CACHED_FILES:
            del _cached[next(iter(_cached))]
        _cached[path] = FileNotes(memory, path, version)
    return _cached[path]


def _removals(memory: Memory, tool: str, given: Event, path: str, source: Source) -> list[Offer]:
    """Notes on the names that an edit takes away: definitions first, and then other uses."""
    if tool == "Edit":
        old, new = (given.text(name)[:LONGEST_FRAGMENT] for name in ("old_string", "new_string"))
        before = [name for name, _ in definitions(path, old)]
        before += (name for name in names.identifiers(old) if names.is_compound(name))
    elif tool == "Write":
        before, new = source.names(), given.text("content")
    else:
        return []
    staying = set(names.identifiers(new)) if before else set()
    removed = [name for name in before if name not in staying][:MOST_NAMES]
    found = layers.on_symbols(
        memory, removed, state.REMOVAL, "mentions {}, which this edit removes", fed=True
    )
    return layers.best(memory, found, REMOVAL_NOTES, set())


def _searched(memory: Memory, targets: Targets) -> list[Offer]:
    taken: set[str] = set()
    offers: list[Offer] = []
    for pattern in targets.text_patterns[:MOST_FILES]:
        # In `\bname\s*\(`, the letter of each escape is no part of a name.
        first, *escaped = pattern[:LONGEST_FRAGMENT].split("\\")
        symbols = names.identifiers(" ".join((first, *(piece[1:] for piece in escaped))))
        found = layers.on_symbols(
            memory, symbols[:MOST_NAMES], layers.SYMBOL, "mentions {}", fed=True
        )
        offers += layers.best(memory, found, SYMBOL_NOTES, taken)
    for pattern in targets.name_patterns[:MOST_FILES]:
        stem = layers.stem_of(os.path.basename(pattern).replace("*.", "-.").strip("*?"))
        offers += layers.best(memory, layers.on_stem(memory, stem.strip("-_")), STEM_NOTES, taken)
    return offers
