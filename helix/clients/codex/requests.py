"""Read what a tool call asks for. Most models make their calls from JavaScript, through `exec`."""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from helix.clients.answers import Option
from helix.clients.codex.rows import Payload, text_of
from helix.clients.lines import decoded
from helix.text.secrets import well_formed

LONGEST_SCRIPT = 400_000
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
# A string is matched only to be passed over: a patch may well hold the text of such a call.
_SCRIPTED = re.compile(
    rf"""\btools\.(?P<tool>\w+)|\b(?P<key>cmd|command|workdir|session_id)\s*:\s*"""
    rf"""|["'](?P<quoted>cmd|command|workdir|session_id)["']\s*:\s*|{_STRING}""",
    re.DOTALL,
)
_LITERAL = re.compile(rf"({_STRING}|\d{{1,10}})\s*[,}}]", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Question(Struct, frozen=True):
    id: str = ""
    question: str = ""
    options: list[Option | str] | None = None

    @property
    def offered(self) -> list[Option]:
        return [Option(each) if isinstance(each, str) else each for each in self.options or ()]


class Request(Struct):
    """One tool, and its arguments."""

    tool: str = ""
    cmd: str = ""
    command: str | list[str] = ""
    workdir: str | None = None
    working_directory: str | None = None
    session_id: int | None = None
    input: str = ""  # a patch
    path: str = ""
    questions: list[Question] = []

    @property
    def shell_text(self) -> str:
        return self.cmd or shell_text(self.command)


def requests_in(call: Payload) -> list[Request]:
    """A call's one request, or those of its script in their order."""
    if call.name == "exec":
        return list(_scripted(text_of(call.input)[:LONGEST_SCRIPT]))
    given = decoded(text_of(call.arguments) or call.action, Request)
    request = given or Request(input=text_of(call.input))
    is_served = (call.namespace or "").startswith("mcp__")
    request.tool = f"{call.namespace}__{call.name}" if is_served else call.name or call.type
    return [request]


def shell_text(command: str | list[str]) -> str:
    """A command as the agent wrote it, without the shell that Codex puts around it."""
    match command:
        case str():
            return command
        case [_, "-lc" | "-c", script]:
            return script
    return shlex.join(command)


def _scripted(script: str) -> Iterator[Request]:
    """The tools that a script calls, with those arguments that it spells out."""
    request = None
    for found in _SCRIPTED.finditer(script):
        if found["tool"]:
            yield from filter(None, [request])
            request = Request(found["tool"])
        elif request and (key := found["key"] or found["quoted"]):
            _take_argument(request, key, _LITERAL.match(script, found.end()))
    yield from filter(None, [request])


def _take_argument(request: Request, key: str, literal: re.Match[str] | None) -> None:
    value = literal[1] if literal else ""
    if key == "session_id":
        request.session_id = int(value) if value.isdecimal() else None
    elif value and not getattr(request, key) and not (value[0] == "`" and "${" in value):
        setattr(request, key, well_formed(_ESCAPE.sub(_unescaped, value[1:-1])))


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
