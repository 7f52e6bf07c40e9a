"""The rules that stand, and those of them whose moment a command or an edit is."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from helix.index import keys
from helix.index.stores import Found, Stores, load
from helix.text import globs
from helix.text.chatter import subject_terms
from helix.text.moments import ALWAYS, EDIT, RUN, values

COVERED_SHARE = 0.6  # of the terms of the shorter of a saying and a rule
COMPARED_CHARACTERS = 1_000
CACHED_BOOKS = 8
CACHED_TEXTS = 2_000
_WORD = re.compile(r"[\w.@+-]+")
# What may stand between a program and its subcommand, as in `git -C x push`.
_OPTIONS_WITH_VALUES = frozenset(
    "-C -c -R -n -H --git-dir --work-tree --prefix --cwd --filter --context --namespace".split()  # noqa: SIM905
)


class Rulebook:
    """Those with no moment come first, since nothing else will bring them, and then the newest."""

    def __init__(self, stores: Stores) -> None:
        found = (each for view in stores.views for each in load(view, view.rows(keys.RULES)))
        standing = {f.entry.id: f for f in found if not stores.is_superseded(f.entry.id)}
        self.rules = sorted(
            standing.values(),
            key=lambda f: (ALWAYS not in f.entry.when, not f.entry.hold, -f.entry.date, -f.row),
        )
        self._commands: dict[str, list[tuple[list[str], Found]]] = {}  # by program
        self._cues: dict[str, set[str]] = {}  # by program: a word that each of its rules needs
        for rule in self.rules:
            for program, *words in filter(None, map(str.split, values(rule.entry.when, RUN))):
                name = os.path.basename(program)
                self._commands.setdefault(name, []).append((words, rule))
                self._cues.setdefault(name, set()).update(
                    _WORD.findall(" ".join((name, *words)))[-1:]
                )
        self._globs = [(g, rule) for rule in self.rules for g in values(rule.entry.when, EDIT)]

    def on_command(
        self, command: str, parse: Callable[[str], Iterable[tuple[str, list[str]]]]
    ) -> list[Found]:
        """`parse` gives each program with its arguments. Most commands need none of that."""
        words = set(_WORD.findall(command))
        if all(self._cues[program].isdisjoint(words) for program in words & self._cues.keys()):
            return []
        return [
            rule
            for program, arguments in parse(command)
            for start, rule in self._commands.get(program, ())
            if _starts_with(arguments, start)
        ]

    def on_edit(self, path: str) -> list[Found]:
        return [rule for glob, rule in self._globs if globs.matches(glob, path)]

    def covers(self, saying: str) -> bool:
        return any(_says_the_same(saying, rule.entry.text) for rule in self.rules)


def rulebook(stores: Stores) -> Rulebook:
    """It is read again only when a store has changed."""
    version = tuple((view, view.generation, view.tail.end) for view in stores.searched())
    return _cached(stores, version)


@lru_cache(CACHED_BOOKS)
def _cached(stores: Stores, _version: tuple[object, ...]) -> Rulebook:
    return Rulebook(stores)


def _says_the_same(saying: str, rule: str) -> bool:
    said, ruled = _terms(saying), _terms(rule[:COMPARED_CHARACTERS])
    least = max(min(2, len(said)), COVERED_SHARE * min(len(said), len(ruled)), 1)
    return saying in rule or len(said & ruled) >= least


@lru_cache(CACHED_TEXTS)
def _terms(text: str) -> frozenset[str]:
    return frozenset(subject_terms(text))


def _starts_with(arguments: list[str], words: list[str]) -> bool:
    """From a rule's first option on, its words may stand anywhere: `git push origin --force`."""
    count = next((n for n, word in enumerate(words) if word.startswith("-")), len(words))
    start = 0
    while count and arguments[start:] and arguments[start].startswith("-"):
        start += 2 if arguments[start] in _OPTIONS_WITH_VALUES else 1
    return arguments[start : start + count] == words[:count] and {*words[count:]} <= {*arguments}
