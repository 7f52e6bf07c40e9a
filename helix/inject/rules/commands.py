"""Whether a call is the command that a `run:` moment names."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from helix.entry.moments import RUN, values
from helix.inject.shell.calls import Call, read_call, takes_value, without_version

CACHED_MOMENTS = 2_000
_CLUSTER = re.compile(r"-[A-Za-z]{2,}")
_LONG_OPTIONS = {"--force": "-f", "--recursive": "-r"}


class Pattern(Struct, frozen=True):
    """The words of a `run:` moment."""

    program: str
    leading: tuple[str, ...]  # before its first option, and in this order
    others: frozenset[str]  # in any order

    @property
    def cue(self) -> tuple[str, ...]:
        """The program and its first word, under which the pattern is found among many."""
        return self.program, *self.leading[:1]

    def matches(self, call: Call, text: str) -> bool:
        """Whether a call is this command, for the rule or the lesson that has this text.

        `python3` counts as `python`, unless the text names it, and so tells the two apart.
        """
        is_version = without_version(call.name) == self.program and call.name not in text
        if not (call.name == self.program or is_version):
            return False
        return _begins_with(call, self.leading) and self.others <= _spelt_out(call.arguments)


def patterns_of(moments: Iterable[str]) -> list[Pattern]:
    return [_pattern(words) for words in values(moments, RUN) if words.strip()]


def program_names(call: Call) -> set[str]:
    """The programs that a moment may name, if it is to match this call."""
    return {call.name, without_version(call.name)}


def cues_in(call: Call) -> Iterator[tuple[str, ...]]:
    """The cues of all the patterns that may match a call."""
    for name in program_names(call):
        yield (name,)
        yield from ((name, _plain(argument)) for argument in call.arguments)


def runs_any(calls: Iterable[Call], moments: Iterable[str], text: str) -> bool:
    """Whether any call is one of the moments of a lesson that has this text.

    A lesson that names a launcher has it as its cure: `pytest` failed, and `uv run pytest` worked.
    """
    patterns = patterns_of(moments)
    bare = (call for call in calls if not (call.launcher and f"{call.launcher} " in text))
    return any(pattern.matches(call, text) for call in bare for pattern in patterns)


@lru_cache(CACHED_MOMENTS)
def _pattern(moment: str) -> Pattern:
    call = read_call(moment.split())
    leading = [*takewhile(lambda word: not word.startswith("-"), call.arguments)]
    others = _spelt_out(call.arguments[len(leading) :])
    if len(leading) > 1 and leading[0] == _implied(call):
        del leading[0]
    return Pattern(call.name, tuple(map(_plain, leading)), others)


def _begins_with(call: Call, words: tuple[str, ...]) -> bool:
    """Whether a call's arguments begin with these words. Options may stand between them."""
    wanted = deque(words)
    key, is_value = without_version(call.name), False
    for argument in call.arguments:
        is_option = argument.startswith(("-", "+"))
        if not wanted:
            break
        if _plain(argument) == wanted[0]:
            wanted.popleft()
        elif not (is_option or is_value or _may_be_skipped(call, argument)):
            break
        if f"{call.key} ".startswith(f"{key} {argument} "):  # it has options of its own
            key = f"{key} {argument}"
        is_value = is_option and takes_value(key, argument)
    return not wanted


def _may_be_skipped(call: Call, operand: str) -> bool:
    return "=" in operand or call.program.has_goals or operand == _implied(call)


def _implied(call: Call) -> str:
    return read_call([call.name]).program.implied


def _plain(word: str) -> str:
    """A word without what differs between spellings of one path: `./build/` as `build`."""
    return os.path.normpath(word) if "/" in word else word


def _spelt_out(words: list[str]) -> frozenset[str]:
    """The words with options apart: `-rf` as `-r` and `-f`, and `--env=prod` as two."""
    apart: list[str] = []
    for word in words:
        if _CLUSTER.fullmatch(word):
            apart += (f"-{letter}" for letter in word[1:])
        elif word.startswith("--"):
            apart += word.split("=", 1)
        else:
            apart.append(_plain(word))
    return frozenset(_LONG_OPTIONS.get(word, word) for word in apart)
