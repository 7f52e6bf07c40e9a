"""Read a shell command just far enough to tell what it searches for, reads and edits."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from tree_sitter import Node

from helix.code.syntax import BASH

LONGEST_COMMAND = 2_000
LONGEST_SCRIPT = 100_000

_TEXT_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "ack", "ugrep"))
_NAME_SEARCHERS = frozenset(("find", "fd", "fdfind"))
_READERS = frozenset(("cat", "head", "tail", "sed", "less", "nl", "bat"))
LOOKERS = _TEXT_SEARCHERS | _NAME_SEARCHERS | _READERS
_WRAPPERS = frozenset(
    ("time", "timeout", "env", "nice", "nohup", "sudo", "command", "xargs", "exec")
)
_WRAPPERS_OPTIONS_WITH_VALUES = ("-u", "-g", "-I", "-C", "--user")
_IN_PLACE = re.compile(r"-[Enrsz]*i|--in-place")
_INTERPRETER = re.compile(r"(?:ba|z|da)?sh|source|\.|python[\d.]*|node|ruby|perl|tsx|bun|deno|uv")
_OPTIONS_WITH_VALUES = frozenset(
    ("-A", "-B", "-C", "-m", "-g", "-t", "-T", "-f", "--glob", "--type", "--include", "--exclude")
)
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_OPERATORS = ("|", "|&", "&", "&&", "||", ";")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath")


class Command(Struct):
    """One simple command, and the operator that follows it."""

    words: list[str]  # without their quotes
    redirections: list[str] = []
    operator: str = "\n"
    written: list[str] = []  # the words with their quotes

    def invocation(self) -> tuple[str, list[str]]:
        """The program's name and its arguments, without variables and wrappers before them."""
        program, *arguments = self.unwrapped() or [""]
        return os.path.basename(program), arguments

    def unwrapped(self) -> list[str]:
        """The words from the program's name on."""
        before = ""
        for place, word in enumerate(self.words):
            if (before, word) == ("command", "-v"):  # it only looks the program up
                break
            is_option = before and (word.startswith("-") or word[:1].isdigit())
            is_skipped = "=" in word or is_option or before in _WRAPPERS_OPTIONS_WITH_VALUES
            if not (is_skipped or os.path.basename(word) in _WRAPPERS):
                return self.words[place:]
            before = word
        return []

    def script(self) -> str:
        """The file that the command runs, if it names one."""
        program, *arguments = self.unwrapped() or [""]
        if _INTERPRETER.fullmatch(os.path.basename(program)):
            return next((word for word in _operands(arguments) if "." in word or "/" in word), "")
        return program if "/" in program else ""


class Targets(Struct):
    """What a tool call is about."""

    read: list[str] = []
    edited: list[str] = []
    run: list[str] = []
    text_patterns: list[str] = []
    name_patterns: list[str] = []


def split_commands(command: str) -> list[Command]:
    """The simple commands, in their order. Those in a quotation or a here-document are none."""
    steps: list[Command] = []
    waiting = [_parsed(command[:LONGEST_COMMAND])]
    while waiting:
        node = waiting.pop()
        if node.type in _COMMANDS:
            written = [(word.text or b"").decode(errors="replace") for word in node.children]
            steps.append(Command([_unquoted(word) for word in node.children], written=written))
        elif steps and node.type == "file_redirect":
            steps[-1].redirections.append(_unquoted(node))
        elif steps and node.type in _OPERATORS:
            steps[-1].operator = node.type.replace("|&", "|")
        elif node.type != "heredoc_body":
            waiting += reversed(node.children)
    return steps


def invocations(command: str) -> Iterator[tuple[str, list[str]]]:
    """Each program that will run, with its arguments: a wrapper, what it wraps, and a script."""
    for step in _every_command(command):
        for start in {*step.words[:1], *step.unwrapped()[:1], step.script()} - {""}:
            yield os.path.basename(start), step.words[step.words.index(start) + 1 :]


def targets_of(command: str) -> Targets:
    """What a command reads, edits, runs and searches for. Paths take any `cd` into account."""
    targets = Targets()
    folder = ""
    piped = False
    for step in split_commands(command):
        program, arguments = step.invocation()
        if program == "git" and arguments[:1] == ["grep"]:
            program, arguments = "grep", arguments[1:]
        operands = _operands(arguments)
        paths: list[str] = []
        if program == "cd" and operands:
            folder = os.path.join(folder, operands[0])
        elif program in _TEXT_SEARCHERS and not piped:  # after a pipe it only filters output
            targets.text_patterns += operands[:1]
            paths = operands[1:]
        elif program == "find":
            targets.name_patterns += (
                value for test, value in pairwise(arguments) if test in _NAME_TESTS
            )
        elif program in _NAME_SEARCHERS:
            targets.name_patterns += operands[:1]
        elif program in _READERS:
            paths = _sed_files(arguments) if program == "sed" else operands
        in_place = program == "sed" and any(map(_IN_PLACE.match, arguments))
        touched = targets.edited if in_place else targets.read
        touched += (os.path.join(folder, path) for path in paths)
        if script := step.script():
            targets.run.append(os.path.join(folder, script))
        piped = step.operator == "|"
    return targets


def _every_command(command: str) -> Iterator[Command]:
    """Every command at any depth, as in a `$(…)`, in no order."""
    waiting = [_parsed(command[:LONGEST_SCRIPT])]
    while waiting:
        node = waiting.pop()
        if node.type == "command":
            words = (each for each in node.children if not each.type.endswith("_redirect"))
            yield Command(
                [_unquoted(word) for word in words if len(word.text or b"") < LONGEST_COMMAND]
            )
        waiting += node.children


def _sed_files(arguments: list[str]) -> list[str]:
    """The files of a `sed` command, whose script is the first operand unless an option gives it."""
    operands = _operands(["-f" if argument == "-e" else argument for argument in arguments])
    operands = [operand for operand in operands if operand]
    has_script_option = "-e" in arguments or "-f" in arguments
    return operands if has_script_option else operands[1:]


@lru_cache(1)
def _parsed(command: str) -> Node:
    return BASH.parse(command.encode(errors="replace"))


def _operands(arguments: list[str]) -> list[str]:
    operands = []
    skip = False
    for argument in arguments:
        if not (skip or argument.startswith("-")):
            operands.append(argument)
        skip = argument in _OPTIONS_WITH_VALUES
    return operands


def _unquoted(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    try:
        return " ".join(shlex.split(text))
    except ValueError:  # a quotation that is not closed
        return text
