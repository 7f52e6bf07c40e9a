"""Follow a shell command to every program that it runs, and every file that it writes."""

import contextlib
import os
from collections.abc import Iterator

from msgspec import Struct, structs
from tree_sitter import Node

from helix.code.syntax import BASH
from helix.inject.shell.calls import Call, read_call, without_assignments
from helix.inject.shell.files import listed_by, place_in, written_by
from helix.inject.shell.programs import PROGRAMS, Runs
from helix.inject.shell.words import name_of, text_of, word_of, words_of

LONGEST_SCRIPT = 100_000
MOST_STEPS = 20_000  # nodes, calls and scripts: loops and `eval` can multiply them without end
MOST_ROUNDS = 20  # of a loop
FOUND_FILE = "{}"

_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_WITHOUT_COMMANDS = ("word", "raw_string", "string_content", "heredoc_content", "comment")
_WRITING = (">", ">>", ">|", "&>", "&>>", ">&")
_ROOT = ("CLAUDE_PROJECT_DIR", "git rev-parse --show-toplevel")


class Trace(Struct):
    """What a command would do, as far as its text tells."""

    calls: list[Call] = []  # in their order, each before those that it starts
    written: list[str] = []  # absolute paths, which may be folders or hold a shell's patterns
    steps: int = 0


class _TooLongError(Exception):
    """The command has more steps than a hook has time for."""


def trace(command: str, folder: str = "/", root: str = "/") -> Trace:
    """Follow a command that is given in `folder`, in the project at `root`."""
    values = {"HOME": "~", "TMPDIR": "/tmp"} | dict.fromkeys(_ROOT, root)
    shell = _Shell(Trace(), values)
    shell.change_folder(folder)
    with contextlib.suppress(RecursionError, _TooLongError):  # what was found so far stands
        shell.run(command)
    return shell.trace


class _Input(Struct, frozen=True):
    """What a command is given beside its words."""

    redirects: tuple[Node, ...] = ()
    piped_from: Call | None = None


_NO_INPUT = _Input()


class _Shell(Struct):
    """One shell's folder and variables, and the trace that all shells of a command add to."""

    trace: Trace
    values: dict[str, str]
    is_remote: bool = False
    launcher: str = ""

    @property
    def folder(self) -> str:
        return self.values.get("PWD", "/")

    def change_folder(self, name: str) -> None:
        folder = self.values["OLDPWD"] if name == "-" else place_in(self.folder, name)
        self.values |= {"OLDPWD": self.folder, "PWD": folder, "pwd": folder}

    def subshell(self) -> "_Shell":
        return structs.replace(self, values=dict(self.values))

    def run(self, script: str) -> None:
        self._count(len(script) // 100)
        self._visit(BASH.parse(script[:LONGEST_SCRIPT].encode(errors="replace")))

    def _count(self, steps: int = 1) -> None:
        self.trace.steps += steps
        if self.trace.steps > MOST_STEPS:
            raise _TooLongError

    def _visit(self, node: Node, given: _Input = _NO_INPUT) -> Call | None:
        """Follow a node. If it ends in a simple command, give that command's call."""
        self._count()
        kind = node.type
        if kind in ("command", "declaration_command", "unset_command"):
            return self._command(node, given)
        if kind == "redirected_statement":
            return self._redirected(node, given)
        if kind in ("list", "pipeline"):
            return self._sequence(node, given)
        if kind == "for_statement":
            self._loop(node)
        elif kind not in _WITHOUT_COMMANDS:
            self._children(node, given.piped_from)
        if kind == "variable_assignment":
            name, _, value = word_of(node, self.values).partition("=")
            self.values[name] = value
        elif kind == "file_redirect":
            self._write_to(node)
        return None

    def _children(self, node: Node, piped_from: Call | None) -> None:
        shell = self.subshell() if node.type in _SUBSHELLS else self
        calls = [
            shell._visit(child, _Input(piped_from=piped_from)) for child in node.named_children
        ]
        if node.type == "command_substitution" and calls and (listed := listed_by(calls[-1])):
            self.values[name_of(node)] = " ".join(listed)

    def _sequence(self, node: Node, given: _Input) -> Call | None:
        """Follow a list or a pipeline. Redirections that come after it are its last command's."""
        *earlier, last = _members(node)
        before = given.piped_from
        for member in earlier:
            call = self._visit(member, _Input(piped_from=before))
            before = call if node.type == "pipeline" else None
        return self._visit(last, _Input(given.redirects, before))

    def _redirected(self, node: Node, given: _Input) -> Call | None:
        redirects = tuple(node.children_by_field_name("redirect"))
        body = node.child_by_field_name("body")
        call = self._visit(body, _Input(redirects, given.piped_from)) if body else None
        for redirect in redirects:
            holds_rest_of_line = redirect.type == "heredoc_redirect"
            self._visit(redirect, _Input(piped_from=call if holds_rest_of_line else None))
        return call

    def _loop(self, node: Node) -> None:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        listed = node.children_by_field_name("value")
        for each in listed:
            self._visit(each)
        values = [word for each in listed for word in words_of(each, self.values)]
        for value in values[:MOST_ROUNDS] or ["$1"]:
            if name and body:
                self.values[text_of(name)] = value
                self._visit(body)

    def _write_to(self, redirect: Node) -> None:
        operator = next((child.type for child in redirect.children if not child.is_named), "")
        target = redirect.child_by_field_name("destination")
        if operator in _WRITING and target and target.type != "process_substitution":
            name = word_of(target, self.values)
            if not (operator == ">&" and name.isdigit()):
                self._wrote([place_in(self.folder, name)])

    def _wrote(self, paths: list[str]) -> None:
        if not self.is_remote:
            self.trace.written += (path for path in paths if not path.startswith("/dev/"))

    def _command(self, node: Node, given: _Input) -> Call | None:
        own, redirects = list[Node](), list(given.redirects)
        for child in node.children:
            (redirects if child.type.endswith("_redirect") else own).append(child)
        # The parser takes the words after a redirection for more of its files.
        own += (word for each in redirects for word in _destinations(each)[1:])
        self._children(node, None)
        words = without_assignments([word for each in own for word in words_of(each, self.values)])
        if not words:
            return None
        call = read_call(words)
        call.piped_from = given.piped_from
        self._give_input(call, redirects)
        self._follow(call)
        return call

    def _give_input(self, call: Call, redirects: list[Node]) -> None:
        """Note what a call reads, as far as the command line holds it."""
        if (before := call.piped_from) and before.key in ("echo", "printf", "cat"):
            call.input = before.input if before.key == "cat" else "\n".join(before.operands)
        for part in (part for redirect in redirects for part in redirect.children):
            if part.type == "heredoc_body":
                call.input = text_of(part)
            elif part.type == "<<<" and part.next_sibling:
                call.input = word_of(part.next_sibling, self.values)
            elif part.type == "<" and part.next_sibling:
                call.input_file = word_of(part.next_sibling, self.values)

    def _follow(self, call: Call) -> None:
        self._count()
        call.launcher = self.launcher
        moves = call.values(_folder_options(call.key))
        call.folder = place_in(self.folder, os.path.join(*moves)) if moves else self.folder
        self.trace.calls.append(call)
        self._wrote(written_by(call))
        if call.key in ("cd", "pushd", "popd"):
            self.change_folder("-" if call.key == "popd" else [*call.operands, "~"][0])
        elif call.key == "read" and call.operands and (listed := listed_by(call)):
            self.values[call.operands[-1]] = " ".join(listed)
        self._start(call)

    def _start(self, call: Call) -> None:
        """Follow what a call starts in its turn."""
        program, scripts = call.program, list(_scripts(call))
        if not (scripts or call.started):
            return
        inner = self.subshell()
        inner.change_folder(call.folder)
        inner.is_remote |= program.is_remote
        if not (program.is_wrapper or scripts):
            inner.launcher = call.key
        for script in scripts:
            inner.run(script)
        if not scripts:
            started = read_call(_with_listed_files(call))
            started.input, started.input_file = call.input, call.input_file
            started.piped_from = call.piped_from
            inner._follow(started)


def _members(node: Node) -> list[Node]:
    """The commands of a list or a pipeline. A long list is nested too deeply to recurse into."""
    members, waiting = [], [node]
    while waiting:
        if (each := waiting.pop()).type == node.type:
            waiting += reversed(each.named_children)
        else:
            members.append(each)
    return members


def _destinations(redirect: Node) -> list[Node]:
    return redirect.children_by_field_name("destination")


def _folder_options(key: str) -> str:
    """A subcommand also works in the folder that its program was given, as in `git -C x rm`."""
    rows = (PROGRAMS.get(each) for each in dict.fromkeys((key.partition(" ")[0], key)))
    return " ".join(dict.fromkeys(option for row in rows if row for option in row.folder.split()))


def _scripts(call: Call) -> Iterator[str]:
    """The shell commands that a call is given as text."""
    program = call.program
    yield from call.values(program.shell_text)
    if program.runs is Runs.TEXT:
        yield " ".join(call.started) or call.input
    elif program.runs is Runs.SHELL and not call.has(program.not_with):
        if call.has("-c"):
            yield from call.started[:1]
        elif call.has("-s") or not call.started:
            yield call.input


def _with_listed_files(call: Call) -> list[str]:
    """The words of the command that a call starts, with the files from `find` or before `xargs`."""
    if not (call.program.takes_list or call.program.runs is Runs.EXEC):
        return call.started
    listed, mark = listed_by(call), [*call.values("-I -J"), FOUND_FILE][0]
    if mark not in call.started:
        return call.started + listed if call.program.takes_list else call.started
    place = call.started.index(mark)
    return [*call.started[:place], *(listed or [f"${mark}"]), *call.started[place + 1 :]]
