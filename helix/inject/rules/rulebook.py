"""The rules that stand, and those of them whose moment a command or an edit is."""

import os
import re
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from helix.entry.moments import ALWAYS, EDIT, ERROR, RUN, folded, is_error_of, values
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject.shell import LONGEST_COMMAND, invocations
from helix.text import globs
from helix.text.comparison import repeats_rule
from helix.text.instructions import gist_of

COMPARED_CHARACTERS = 1_000
CACHED_BOOKS = 8
_WORD = re.compile(r"[\w.@+-]+")
_CLUSTER = re.compile(r"-[A-Za-z]{2,}")
# What may stand between a program and its subcommand, as in `git -C x push`.
_OPTIONS_WITH_VALUES = (
    *("-C", "-c", "-R", "-n", "-H", "-f", "-w", "-j", "-p", "--git-dir", "--work-tree", "--file"),
    *("--prefix", "--cwd", "--filter", "--context", "--namespace"),
)


class Rulebook:
    """The rules that stand, the user's first. Those with no moment lead, having no other turn."""

    def __init__(self, reader: Reader) -> None:
        found = (each for view in reader.views for each in load(view, view.rows(keys.RULES)))
        standing = {f.entry.id: f for f in found if not reader.is_superseded(f.entry.id)}
        self.muted = [rule for rule in standing.values() if rule.entry.muted]
        self.rules = sorted((rule for rule in standing.values() if not rule.entry.muted), key=_rank)
        self._commands: dict[str, list[tuple[list[str], Found]]] = {}  # by program
        self._cues: dict[str, set[str]] = {}  # by program: a word that each of its rules needs
        for rule in self.rules:
            for program, *words in filter(None, map(str.split, values(rule.entry.when, RUN))):
                name = os.path.basename(program)
                self._commands.setdefault(name, []).append((words, rule))
                cue = words[0] if words and _WORD.fullmatch(words[0].partition("-")[0]) else name
                self._cues.setdefault(name, set()).update(_WORD.findall(cue))
        self._globs = [(g, rule) for rule in self.rules for g in values(rule.entry.when, EDIT)]

    def on_command(self, command: str) -> list[Found]:
        """The rules for a shell command. Most commands have no cue, and need not be parsed."""
        words = set(_WORD.findall(command))
        if all(self._cues[program].isdisjoint(words) for program in words & self._cues.keys()):
            return []
        return [
            rule
            for program, arguments in invocations(command)
            for start, rule in self._commands.get(program, ())
            if _starts_with(arguments, start)
        ]

    def on_edit(self, path: str) -> list[Found]:
        return [rule for glob, rule in self._globs if globs.matches(glob, path)]

    def on_error(self, output: str) -> list[Found]:
        waiting = [rule for rule in self.rules if values(rule.entry.when, ERROR)]
        error = folded(output) if waiting else ""
        return [rule for rule in waiting if is_error_of(rule.entry.when, error)]

    def covers(self, saying: str) -> bool:
        """Whether a rule of the user's, muted or not, says this already."""
        said = gist_of(saying)
        own = (rule.entry for rule in self.rules + self.muted if rule.entry.is_binding)
        texts = [entry.text[:COMPARED_CHARACTERS] for entry in own]
        return saying in texts or any(repeats_rule(said, gist_of(text)) for text in texts)


def programs_named(command: str) -> set[str]:
    """The words of a command that may be the names of programs. It need not be parsed for that."""
    return set(_WORD.findall(command[:LONGEST_COMMAND]))


def runs_any(command: str, moments: Iterable[str]) -> bool:
    """Whether a shell command runs what any of these `run:` moments names."""
    starts = [words for words in map(str.split, moments) if words]
    return any(
        program == os.path.basename(name) and _starts_with(arguments, words)
        for program, arguments in invocations(command)
        for name, *words in starts
    )


def rulebook(reader: Reader) -> Rulebook:
    """The reader's rulebook, which is read again only when a store has changed."""
    version = tuple(view.cache_key for view in reader.searched())
    return _cached(reader, version)


@lru_cache(CACHED_BOOKS)
def _cached(reader: Reader, _version: tuple[object, ...]) -> Rulebook:
    return Rulebook(reader)


def _rank(rule: Found) -> tuple[int, ...]:
    entry = rule.entry
    return not entry.is_binding, ALWAYS not in entry.when, not entry.hold, -entry.date, -rule.row


def _starts_with(arguments: list[str], words: list[str]) -> bool:
    """Whether a command's arguments begin with a rule's words.

    Options may stand between those words. From the rule's own first option on, order is free.
    """
    leading = list(takewhile(lambda word: not word.startswith("-"), words))
    wanted = deque(leading)
    before = ""
    for argument in arguments:
        if wanted and argument == wanted[0]:
            wanted.popleft()
        elif not (argument.startswith("-") or "=" in argument or before in _OPTIONS_WITH_VALUES):
            break
        before = argument
    return not wanted and _spelt_out(words[len(leading) :]) <= _spelt_out(arguments)


def _spelt_out(words: list[str]) -> set[str]:
    """The words with clustered options apart: `-rf` as `-r` and `-f`."""
    short = ["-f" if word == "--force" else word for word in words]
    clusters = {word for word in short if _CLUSTER.fullmatch(word)}
    return {*short} - clusters | {f"-{letter}" for word in clusters for letter in word[1:]}
