"""Whether a call is the command that a `run:` moment names."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from helix.entry.moments import RUN, values
from helix.inject.shell.calls import Call, read_call, without_version
from helix.inject.shell.programs import SYNONYMS

CACHED_MOMENTS = 2_000
_SAME_OPTIONS = {"--force": "-f", "--recursive": "-r", "-R": "-r", "--volumes": "-v"}


class Pattern(Struct, frozen=True):
    """The words of a `run:` moment."""

    words: str
    program: str
    leading: tuple[str, ...]  # before its first option, and in this order
    others: frozenset[str]  # in any order
    started: "Pattern | None"  # as `uv run pytest` has `pytest`

    @property
    def cue(self) -> tuple[str, ...]:
        """The program and its first word, under which the pattern is found among many."""
        return self.program, *self.leading[:1]

    def matches(self, call: Call) -> bool:
        if self.program not in program_names(call) or not _begins_with(call, self.leading):
            return False
        if self.others and not self.others <= _spelt_out(call, call.positional):
            return False
        inner = self.started
        return inner is None or any(map(inner.matches, _started_by(call)))

    def is_cured_by(self, call: Call, text: str) -> bool:
        """Whether a text tells this call apart from the moment: "Use python3, never python"."""
        return self.words == "python" and call.name != "python" and call.name in text


def patterns_of(moments: Iterable[str]) -> list[Pattern]:
    """A pattern for each `run:` moment, and for each other way to write its command."""
    spellings = (each for words in values(moments, RUN) for each in _spellings(words.strip()))
    return [_pattern(words) for words in spellings if words]


def program_names(call: Call) -> set[str]:
    """The programs that a moment may name, if it is to match this call."""
    return {call.name, without_version(call.name)}


def cues_in(call: Call) -> Iterator[tuple[str, ...]]:
    """The cues of all the patterns that may match a call."""
    for name in program_names(call):
        yield (name,)
        yield from ((name, _plain(word)) for word in call.positional)


def runs_any(calls: Iterable[Call], moments: Iterable[str], text: str) -> bool:
    """Whether any call is one of the moments of a lesson that has this text.

    A call that the lesson gives as its cure is none: `pytest` failed, and `uv run pytest` worked.
    """
    patterns = patterns_of(moments)
    matched = ((pattern, call) for call in calls for pattern in patterns if pattern.matches(call))
    return any(
        not (pattern.is_cured_by(call, text) or _is_quoted(pattern, call.launcher, text))
        for pattern, call in matched
    )


def _is_quoted(pattern: Pattern, launcher: str, text: str) -> bool:
    """Whether a text has a pattern's command behind this launcher."""
    quotation = rf"{re.escape(launcher)}[\d.]*(?: -\S*)* {re.escape(pattern.words)}"
    return bool(launcher and re.search(quotation, text))


def _spellings(words: str) -> list[str]:
    for group in SYNONYMS:
        for spelling in group:
            # Alone, a moment such as `docker-compose` is about that very spelling.
            if f"{words} ".startswith(f"{spelling} ") and " " in words:
                return [each + words.removeprefix(spelling) for each in group]
    return [words]


@lru_cache(CACHED_MOMENTS)
def _pattern(words: str) -> Pattern:
    call = read_call(words.split())
    count = len([*takewhile(lambda word: not word.startswith(("-", "+")), call.arguments)])
    leading, later = call.positional[:count], call.positional[count:]
    started = _pattern(" ".join(call.started)) if call.started else None
    if started and leading == [call.program.implied]:
        leading = []
    return Pattern(words, call.name, tuple(map(_plain, leading)), _spelt_out(call, later), started)


def _begins_with(call: Call, words: tuple[str, ...]) -> bool:
    """Whether a call's subcommands and operands begin with these words."""
    wanted = deque(words)
    for word in call.positional:
        if wanted and _plain(word) == wanted[0]:
            wanted.popleft()
        elif not (word in call.doubtful or "=" in word or call.program.has_goals):
            break
    return not wanted


def _started_by(call: Call) -> Iterator[Call]:
    while call.started:
        yield (call := read_call(call.started))


def _plain(word: str) -> str:
    """A word without what differs between spellings of one path: `./build/` as `build`."""
    return os.path.normpath(word) if "/" in word else word


def _spelt_out(call: Call, operands: list[str]) -> frozenset[str]:
    """A call's options, each apart from its cluster and its value, and these operands."""
    taken = (value for each in call.options.values() for value in each if value[:1] != "-")
    return frozenset(
        _SAME_OPTIONS.get(word, _plain(word)) for word in (*call.options, *taken, *operands)
    )
