"""Cut a shell command into the steps that were typed, for comparing one command with another."""

import os
import shlex
from functools import lru_cache

from msgspec import Struct
from tree_sitter import Node

from helix.code.syntax import BASH
from helix.inject.shell.calls import read_call, without_assignments
from helix.inject.shell.words import text_of

LONGEST_COMMAND = 2_000

_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_OPERATORS = ("|", "|&", "&", "&&", "||", ";")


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
        words = without_assignments(self.words)
        while words and (call := read_call(words)).program.is_wrapper:
            if call.has(call.program.shell_text):
                break
            words = call.started
        return words


def split_commands(command: str) -> list[Command]:
    """The simple commands, in their order. Those in a quotation or a here-document are none."""
    steps: list[Command] = []
    waiting = [_parsed(command[:LONGEST_COMMAND])]
    while waiting:
        node = waiting.pop()
        if node.type in _COMMANDS:
            written = [text_of(word) for word in node.children]
            steps.append(Command([_unquoted(word) for word in node.children], written=written))
        elif steps and node.type == "file_redirect":
            steps[-1].redirections.append(_unquoted(node))
        elif steps and node.type in _OPERATORS:
            steps[-1].operator = node.type.replace("|&", "|")
        elif node.type != "heredoc_body":
            waiting += reversed(node.children)
    return steps


@lru_cache(1)  # the hook after a command cuts it more than once
def _parsed(command: str) -> Node:
    return BASH.parse(command.encode(errors="replace"))


def _unquoted(node: Node) -> str:
    text = text_of(node)
    try:
        return " ".join(shlex.split(text))
    except ValueError:  # a quotation that is not closed
        return text
