"""The rules that stand, and those of them whose moment a command or an edit is."""

from functools import lru_cache

from helix.entry.moments import ALWAYS, EDIT, ERROR, folded, is_error_of, values
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject.rules.commands import Pattern, cues_in, patterns_of, program_names
from helix.inject.shell.calls import Call
from helix.text import globs
from helix.text.comparison import repeats_rule
from helix.text.instructions import gist_of

RULES_TOPIC = "rules"  # of those that the user adds by a command or on the page
COMPARED_CHARACTERS = 1_000
CACHED_BOOKS = 8


class Rulebook:
    """The rules that stand, the user's first. Those with no moment lead, having no other turn."""

    def __init__(self, reader: Reader) -> None:
        found = (each for view in reader.views for each in load(view, view.rows(keys.RULES)))
        standing = {f.entry.id: f for f in found if not reader.is_superseded(f.entry.id)}
        self.muted = [rule for rule in standing.values() if rule.entry.muted]
        self.rules = sorted((rule for rule in standing.values() if not rule.entry.muted), key=_rank)
        self._commands: dict[tuple[str, ...], list[tuple[Pattern, Found]]] = {}  # by cue
        self._globs: globs.GlobIndex[Found] = globs.GlobIndex()
        for rule in self.rules:
            for pattern in patterns_of(rule.entry.when):
                self._commands.setdefault(pattern.cue, []).append((pattern, rule))
            for glob in values(rule.entry.when, EDIT):
                self._globs.add(glob, rule)
        self._programs = {program for program, *_ in self._commands}

    def on_call(self, call: Call) -> list[Found]:
        """The rules for one program's call in a shell command."""
        if self._programs.isdisjoint(program_names(call)):
            return []
        named = (each for cue in cues_in(call) for each in self._commands.get(cue, ()))
        return [
            rule
            for pattern, rule in named
            if pattern.matches(call) and not pattern.is_cured_by(call, rule.entry.text)
        ]

    def on_edit(self, path: str) -> list[Found]:
        return self._globs.matching(path)

    def on_error(self, output: str) -> list[Found]:
        waiting = [rule for rule in self.rules if values(rule.entry.when, ERROR)]
        error = folded(output) if waiting else ""
        return [rule for rule in waiting if is_error_of(rule.entry.when, error)]

    def covers(self, saying: str) -> bool:
        """Whether a rule of the user's, muted or not, says this already."""
        said = gist_of(saying)
        own = (rule.entry for rule in self.rules + self.muted if rule.entry.is_binding)
        texts = [entry.text[:COMPARED_CHARACTERS] for entry in own]
        alike = (text for text in texts if not _quote_other_code(saying, text))
        return saying in texts or any(repeats_rule(said, gist_of(text)) for text in alike)


def rulebook(reader: Reader) -> Rulebook:
    """The reader's rulebook, which is read again only when a store has changed."""
    version = tuple(view.cache_key for view in reader.searched())
    return _cached(reader, version)


@lru_cache(CACHED_BOOKS)
def _cached(reader: Reader, _version: tuple[object, ...]) -> Rulebook:
    return Rulebook(reader)


def _quote_other_code(one: str, other: str) -> bool:
    """Whether each text quotes code, and has none of what the other quotes."""
    ours, theirs = one.split("`")[1::2], other.split("`")[1::2]
    is_shared = any(code in other for code in ours) or any(code in one for code in theirs)
    return bool(ours and theirs) and not is_shared


def _rank(rule: Found) -> tuple[int, ...]:
    entry = rule.entry
    return not entry.is_binding, ALWAYS not in entry.when, not entry.hold, -entry.date, -rule.row
