"""The files that a call works on and those that it writes, as paths or shell patterns."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, pairwise, takewhile

from helix.inject.shell.calls import Call
from helix.inject.shell.programs import COMMON_OUTPUTS, Files
from helix.store.files import mapped

ANY_DEPTH = "/**/"  # between a folder, and a pattern for the names of files in it
UNKNOWN_FOLDER = "/dev/unknown"  # like a device, it holds none of the user's files
LONGEST_PATCH = 100_000

_ELSEWHERE = re.compile(r"[$`]|[\w.@-]+:")  # a value that is not known, or another machine
_PATCHED = re.compile(r"^(?:\+\+\+|---|rename (?:from|to)) (?:[ab]/)?([^\t\n]+)", re.MULTILINE)
# In Python or JavaScript: a quoted path or a variable, perhaps inside `Path(…)`.
_PATH = r"""(?:[\w.]*Path\(\s*)?(?:[rf]?["'`]([^"'`\n]{1,300})["'`]|(\w{1,40}))"""
_WRITES_IN_CODE = (
    re.compile(rf"""\bopen\(\s*{_PATH}\)?\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)"""),
    re.compile(rf"""(?<![\w.]){_PATH}\)?\.(?:write_text|write_bytes|unlink|open\(["'][wax])"""),
    re.compile(
        rf"\b(?:(?:writeFile|appendFile|unlink)(?:Sync)?|Bun\.write|os\.remove)\(\s*{_PATH}"
    ),
)
_ASSIGNED = re.compile(rf"\b(\w{{1,40}})\s*=\s*{_PATH}")


def files_of(call: Call) -> list[str]:
    """The files that a call reads, lists or writes."""
    return [_place(call, name) for name in _NAMES[call.program.files](call) if name]


def written_by(call: Call) -> list[str]:
    """The files that a call creates, changes, moves or deletes."""
    program = call.program
    is_told_to = call.has(program.writes_with)
    if call.has(program.keeps_with) and not is_told_to:
        return []
    written = files_of(call) if program.writes or is_told_to else []
    if program.files not in (Files.COPIES, Files.MOVED):  # whose outputs are folders to fill
        written += (_place(call, name) for name in call.values(program.outputs))
    if program.files is Files.NONE:  # many take a format by the same name: `--output json`
        named = (name for name in call.values(COMMON_OUTPUTS) if "." in name or "/" in name)
        written += (_place(call, name) for name in named)
    return written


def listed_by(call: Call | None) -> list[str]:
    """The files whose names a call prints, or passes on from the pipe before it."""
    while call:
        if call.program.lists and (names := files_of(call)):
            return names
        call = call.piped_from
    return []


def tested_values(call: Call, *tests: str) -> list[str]:
    """The patterns that `find` looks for with these tests."""
    triples = zip(call.arguments, pairwise(call.arguments[1:]), strict=False)
    unwanted = {value for word, (_, value) in triples if word in ("!", "-not")}
    values = (value for test, value in pairwise(call.arguments) if test in tests)
    return [value for value in values if value not in unwanted]


def place_in(folder: str, name: str) -> str:
    """The absolute path of a name that was written in a folder."""
    if _ELSEWHERE.match(name):
        return f"{UNKNOWN_FOLDER}/{name}"
    is_in_home = name == "~" or name.startswith("~/")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name) if is_in_home else name))


def _place(call: Call, name: str) -> str:
    return place_in(call.folder, name)


def _after_script(call: Call) -> list[str]:
    operands = [operand for operand in call.operands if operand]  # as in `sed -i ''`
    return operands if call.has(call.program.script) else operands[1:]


def _existing(call: Call) -> list[str]:
    marked = [*dropwhile(lambda word: word != "--", call.arguments)][1:]
    return marked or [name for name in call.operands if os.path.exists(_place(call, name))]


def _found(call: Call) -> list[str]:
    folders = [*takewhile(lambda word: not word.startswith(("-", "(", "!")), call.arguments)]
    patterns = tested_values(call, "-name", "-iname") or ["*"]
    return [folder + ANY_DEPTH + each for folder in folders or ["."] for each in patterns]


def _destinations(call: Call) -> list[str]:
    """Where `cp` or `mv` puts its files: in a folder under their own names, or under a new one."""
    folders = call.values(call.program.outputs)
    if len(words := call.operands + folders[:1]) < 2:
        return []
    *sources, last = words
    if folders or len(sources) > 1 or last.endswith("/") or os.path.isdir(_place(call, last)):
        return [os.path.join(last, os.path.basename(source)) for source in sources]
    return [last]


def _moved(call: Call) -> list[str]:
    """The files that `mv` takes, and their new places. With `-t`, it takes every operand."""
    sources = call.operands if call.has(call.program.outputs) else call.operands[:-1]
    return [*sources, *_destinations(call)]


def _patched(call: Call) -> list[str]:
    """The files that a patch names. It is the call's input, or a file that the call is given."""
    if call.key == "patch" and call.operands:  # `patch FILE` overrides those names
        return call.operands[:1]
    piped = files_of(call.piped_from) if call.piped_from else []
    given = [*call.operands, *call.values("-i"), call.input_file, *piped]
    paths = filter(os.path.isfile, (_place(call, name) for name in given))
    patches = (mapped(path)[:LONGEST_PATCH].decode(errors="replace") for path in paths)
    return [name for patch in (call.input, *patches) for name in _PATCHED.findall(patch)]


def _written_by_code(call: Call) -> Iterator[str]:
    """The files that a script in the command plainly opens to write."""
    if call.started:  # the input is then a script's data
        return
    code = "\n".join(call.values(call.program.script)) or call.input
    found = (match for pattern in (_ASSIGNED, *_WRITES_IN_CODE) for match in pattern.finditer(code))
    assigned: dict[str, str] = {}
    for match in sorted(found, key=re.Match.start):
        if match.re is _ASSIGNED:
            assigned[match[1]] = match[2]
        elif path := match[1] or assigned.get(match[2]):
            yield path


_NAMES: dict[Files, Callable[[Call], Iterable[str]]] = {
    Files.NONE: lambda call: [],
    Files.OPERANDS: lambda call: call.operands,
    Files.AFTER_SCRIPT: _after_script,
    Files.COPIES: _destinations,
    Files.MOVED: _moved,
    Files.EXISTING: _existing,
    Files.FOUND: _found,
    Files.FOLDER: lambda call: ["."],
    Files.PATCHED: _patched,
    Files.IN_CODE: _written_by_code,
}
