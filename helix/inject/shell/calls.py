"""One program's call, with its words sorted into options and operands by the table."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, takewhile

from msgspec import Struct

from helix.inject.shell.programs import COMMON_OUTPUTS, PROGRAMS, UNKNOWN, Program, Runs

# As in python3.12, pip3, prisma@latest and ruff==0.9. Other digits belong to a name: base64.
_VERSION = re.compile(r"(?<=.)(?:@|==).*|(?:(?<=^python)|(?<=^pypy)|(?<=^pip))[\d.]+$")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_EXEC_OPTIONS = ("-exec", "-execdir", "-ok", "-x", "--exec", "-X", "-c", "--command")
_ROWS = frozenset((*PROGRAMS, *(key.rpartition(" ")[0] for key in PROGRAMS)))


class Call(Struct):
    """A program that a command runs."""

    path: str  # the program, as it was written
    name: str
    arguments: list[str]
    key: str  # its row of the table, such as `uv run`
    program: Program
    options: dict[str, list[str]] = {}  # each that was given, with its values
    operands: list[str] = []  # after the subcommand
    doubtful: set[str] = set()  # the operands that may be values of unknown options
    started: list[str] = []  # the words of the command that it starts

    folder: str = ""
    input: str = ""  # the text of a here-document, or of `echo` before a pipe
    input_file: str = ""  # after `<`
    piped_from: "Call | None" = None
    launcher: str = ""  # the key of the call that started it

    @property
    def positional(self) -> list[str]:
        """Its subcommands and operands."""
        return self.key.split(" ")[1:] + self.operands

    def has(self, options: str) -> bool:
        """Whether any of a table's list of options was given."""
        return not self.options.keys().isdisjoint(options.split())

    def values(self, options: str) -> list[str]:
        return [value for option in options.split() for value in self.options.get(option, ())]


def without_version(name: str) -> str:
    return _VERSION.sub("", name)


def without_assignments(words: list[str]) -> list[str]:
    """The words from the program's name on."""
    return list(dropwhile(_ASSIGNMENT.match, words))


def read_call(words: list[str]) -> Call:
    """Sort the words of a simple command, of which the first is the program."""
    path, *arguments = words
    key = without_version(name := os.path.basename(path))
    call = Call(path, name, arguments, key, PROGRAMS.get(key, UNKNOWN))
    if call.program.has_bare_options and arguments:
        arguments = [arguments[0] if "-" in arguments[0] else f"-{arguments[0]}", *arguments[1:]]
    rest = iter(arguments)
    are_options_over = may_be_value = False
    for word in rest:
        follows_option, may_be_value = may_be_value, False
        if _opens_command(call, word):
            call.options[word] = []
            call.started = list(takewhile(lambda each: each not in (";", "+"), rest))
        elif word == "--" and not are_options_over:
            are_options_over = True
        elif word.startswith(("-", "+")) and len(word) > 1 and not are_options_over:
            may_be_value = _read_option(call, word, rest)
        else:
            _read_operand(call, word, rest, follows_option)
    if call.has(call.program.not_with):
        call.started = []
    return call


def _opens_command(call: Call, word: str) -> bool:
    """Whether a command follows this word."""
    if call.program.runs is Runs.EXEC:
        return word in _EXEC_OPTIONS
    return call.program.runs is Runs.AFTER_DASHES and word == "--"


def _read_operand(call: Call, word: str, rest: Iterator[str], may_be_value: bool) -> None:
    program = call.program
    if len(call.operands) == len(call.doubtful) and (row := f"{call.key} {word}") in _ROWS:
        call.key, call.program = row, PROGRAMS.get(row, UNKNOWN)
        call.operands, call.doubtful = [], set()
    elif word.partition("=")[0] in program.outputs.split():  # as in `dd of=FILE`
        _read_option(call, word, rest)
    elif program.runs is Runs.OPERANDS and (
        _ASSIGNMENT.match(word) or word == "-" or (may_be_value and word[:1].isdigit())
    ):
        return  # neither a program nor its place begins so
    elif _is_command(call, word):
        call.started = [word, *rest]
    else:
        call.operands.append(word)
        if may_be_value:
            call.doubtful.add(word)


def _is_command(call: Call, operand: str) -> bool:
    """Whether an operand is the first word of a command that the call starts."""
    program = call.program
    if program.runs in (Runs.NOTHING, Runs.EXEC, Runs.AFTER_DASHES):
        return False
    if call.has(program.script) or operand == "-":  # the code is given, or comes as input
        return False
    return len(call.operands) == program.after and operand not in program.not_with.split()


def _read_option(call: Call, word: str, rest: Iterator[str]) -> bool:
    """Record an option, or each letter of a cluster. Say whether the next word may be its value."""
    program, valued = call.program, _valued(call.program)
    name, equals, value = word.partition("=")
    is_long = name.startswith("--")
    if program.has_long_options:
        name = name.removeprefix("-") if is_long else name
    elif name.startswith("-") and not (is_long or name in valued):
        for place, letter in enumerate(word[1:], 2):
            name, value = f"-{letter}", word[place:]
            if name in valued or name in program.suffixed.split():
                break
            call.options.setdefault(name, [])
    if name in valued and not (value or equals):
        value = next(rest, "")
    if value and name == "-m" and program.runs is Runs.FILE:  # as in `python -mpip`
        call.started, value = [value, *rest], ""
    call.options.setdefault(name, []).extend(filter(None, [value]))
    is_known = name in valued or name.startswith(("--no-", "+"))
    return not (is_known or equals) and (is_long or program is UNKNOWN)


@cache
def _valued(program: Program) -> frozenset[str]:
    lists = (program.valued, program.folder, program.shell_text, program.script, program.outputs)
    return frozenset(" ".join((*lists, COMMON_OUTPUTS)).split())
