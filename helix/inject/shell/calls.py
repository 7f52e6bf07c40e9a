"""One program's call, with its words sorted into options and operands by the table."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from msgspec import Struct

from helix.inject.shell.programs import COMMON_OUTPUTS, PROGRAMS, UNKNOWN, Program, Runs

# As in python3.12, pip3, prisma@latest and ruff==0.9. Other digits belong to a name: base64.
_VERSION = re.compile(r"(?<=.)(?:@|==).*|(?:(?<=^python)|(?<=^pypy)|(?<=^pip))[\d.]+$")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_EXEC_OPTIONS = ("-exec", "-execdir", "-ok", "-x", "--exec", "-X", "-c", "--command")
_WITH_SUBCOMMANDS = frozenset(key.rpartition(" ")[0] for key in PROGRAMS)


class Call(Struct):
    """A program that a command runs."""

    path: str  # the program, as it was written
    arguments: list[str]
    key: str  # its row of the table, such as `uv run`
    program: Program
    options: dict[str, list[str]]  # each that was given, with its values
    operands: list[str]  # after the subcommand
    started: list[str]  # the words of the command that it starts
    folder: str = ""
    input: str = ""  # the text of a here-document, or of `echo` before a pipe
    is_piped: bool = False
    launcher: str = ""  # the key of the call that started it

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def has(self, options: str) -> bool:
        """Whether any of a table's list of options was given."""
        return not self.options.keys().isdisjoint(options.split())

    def values(self, options: str) -> list[str]:
        return [value for option in options.split() for value in self.options.get(option, ())]


def without_version(name: str) -> str:
    return _VERSION.sub("", name)


def without_assignments(words: list[str]) -> list[str]:
    """The words from the program's name on."""
    return words[len([*takewhile(_ASSIGNMENT.match, words)]) :]


def read_call(words: list[str]) -> Call:
    """Sort the words of a simple command, of which the first is the program."""
    path, *arguments = words
    key = without_version(os.path.basename(path))
    call = Call(path, arguments, key, PROGRAMS.get(key, UNKNOWN), {}, [], [])
    rest = iter(arguments)
    are_options_over = False
    for word in rest:
        if _opens_command(call, word):
            call.started = list(takewhile(lambda each: each not in (";", "+"), rest))
        elif word == "--" and not are_options_over:
            are_options_over = True
        elif word.startswith("-") and len(word) > 1 and not are_options_over:
            _read_option(call, word, rest)
        elif not call.operands and _is_row(subcommand := f"{call.key} {word}"):
            call.key, call.program = subcommand, PROGRAMS.get(subcommand, UNKNOWN)
        elif _is_command(call, word):
            call.started = without_assignments([word, *rest])
        elif word.partition("=")[0] in call.program.outputs.split():  # as in `dd of=FILE`
            _read_option(call, word, rest)
        else:
            call.operands.append(word)
    if call.has(call.program.not_with):
        call.started = []
    return call


def takes_value(key: str, option: str) -> bool:
    """Whether the word after an option is its value. It may be, if the table lacks the program."""
    if key not in PROGRAMS:
        return "=" not in option
    return option in _valued(PROGRAMS[key])


def _is_row(key: str) -> bool:
    return key in PROGRAMS or key in _WITH_SUBCOMMANDS


def _opens_command(call: Call, word: str) -> bool:
    """Whether a command follows this word."""
    if call.program.runs is Runs.EXEC:
        return word in _EXEC_OPTIONS
    return call.program.runs is Runs.AFTER_DASHES and word == "--"


def _is_command(call: Call, operand: str) -> bool:
    """Whether an operand is the first word of a command that the call starts."""
    program = call.program
    if program.runs in (Runs.NOTHING, Runs.EXEC, Runs.AFTER_DASHES):
        return False
    if call.has(program.script) or operand == "-":  # the code is given, or comes as input
        return False
    return len(call.operands) == program.after and operand not in program.not_with.split()


def _read_option(call: Call, word: str, rest: Iterator[str]) -> None:
    """Record an option, or each letter of a cluster, taking a value from `rest` if it needs one."""
    program, valued = call.program, _valued(call.program)
    name, equals, value = word.partition("=")
    is_cluster = word.startswith("-") and not word.startswith("--") and name not in valued
    if is_cluster and name not in f"{program.writes_with} {program.keeps_with}".split():
        for place, letter in enumerate(word[1:], 2):
            name, value = f"-{letter}", word[place:]
            if name in valued or name in program.suffixed.split():
                break
            call.options.setdefault(name, [])
    if name in valued and not (value or equals):
        value = next(rest, "")
    call.options.setdefault(name, []).extend(filter(None, [value]))


@cache
def _valued(program: Program) -> frozenset[str]:
    lists = (program.valued, program.folder, program.shell_text, program.script, program.outputs)
    return frozenset(" ".join((*lists, COMMON_OUTPUTS)).split())
