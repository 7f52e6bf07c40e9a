"""Read a shell command just far enough to tell what it searches for, reads and edits."""

from __future__ import annotations

import os

LONGEST_COMMAND = 2_000

_TEXT_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "ack", "ugrep"))
_NAME_SEARCHERS = frozenset(("find", "fd", "fdfind"))
_READERS = frozenset(("cat", "head", "tail", "sed", "less", "nl", "bat"))
LOOKERS = _TEXT_SEARCHERS | _NAME_SEARCHERS | _READERS
_WRAPPERS = frozenset(("time", "env", "nice", "sudo", "command", "xargs", "exec"))
_OPTIONS_WITH_VALUES = frozenset(
    ("-A", "-B", "-C", "-m", "-g", "-t", "-T", "-f", "--glob", "--type", "--include", "--exclude")
)
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath")


class Step:
    """One simple command, and the operator that follows it."""

    __slots__ = ("operator", "words")

    def __init__(self, words: list[str], operator: str) -> None:
        self.words = words
        self.operator = operator

    def invocation(self) -> tuple[str, list[str]]:
        """The program's name and its arguments, without variables and wrappers before them."""
        for place, word in enumerate(self.words):
            if "=" not in word and word not in _WRAPPERS:
                return os.path.basename(word), self.words[place + 1 :]
        return "", []


class Targets:
    """What a tool call is about."""

    __slots__ = ("edited", "name_patterns", "read", "text_patterns")

    def __init__(self) -> None:
        self.read: list[str] = []
        self.edited: list[str] = []
        self.text_patterns: list[str] = []
        self.name_patterns: list[str] = []


def split_steps(command: str) -> list[Step]:
    """Split at `|`, `&`, `;` and line ends, outside quotes. `shlex` would import `re`."""
    steps: list[Step] = []
    words: list[str] = []
    word, quote = "", ""
    characters = iter(command[:LONGEST_COMMAND].replace("\\\n", " ").replace(">&", ">"))
    for char in characters:
        if char == "\\" and quote != "'":
            word += char * bool(quote) + next(characters, "")
        elif char in "'\"" and quote in ("", char):
            quote = "" if quote else char
        elif quote or char not in " \t|&;\n()":
            word += char
        else:
            words += [word] if word else []
            word = ""
            if char in "|&;\n" and words:
                steps.append(Step(words, char))
                words = []
            elif char in "|&" and steps:
                steps[-1].operator += char
    return [*steps, Step([*words, word] if word else words, "")] if words or word else steps


def targets_of(command: str) -> Targets:
    """Paths are as the command gives them, but from where it started if it uses `cd`."""
    targets, folder, piped = Targets(), "", False
    for step in split_steps(command.partition("<<")[0]):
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
            tests = range(len(arguments) - 1)
            targets.name_patterns += (
                arguments[i + 1] for i in tests if arguments[i] in _NAME_TESTS
            )
        elif program in _NAME_SEARCHERS:
            targets.name_patterns += operands[:1]
        elif program in _READERS:
            paths = operands[program == "sed" :]
        in_place = program == "sed" and any(a.startswith(("-i", "--in-place")) for a in arguments)
        touched = targets.edited if in_place else targets.read
        touched += (os.path.join(folder, path) for path in paths)
        piped = step.operator == "|"
    return targets


def _operands(arguments: list[str]) -> list[str]:
    operands, skip = [], False
    for argument in arguments:
        if not (skip or argument.startswith(("-", "<", ">", "2>", "1>"))):
            operands.append(argument)
        skip = argument in _OPTIONS_WITH_VALUES or argument in (">", ">>", "2>")
    return operands
