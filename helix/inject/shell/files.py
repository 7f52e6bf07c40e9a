"""The files that a call works on and those that it writes, as paths or shell patterns."""

import os
import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise, takewhile

from helix.inject.shell.calls import Call
from helix.inject.shell.programs import COMMON_OUTPUTS, Files
from helix.store.files import mapped

ANY_DEPTH = "/**/"  # between a folder, and a pattern for the names of files in it
LONGEST_PATCH = 100_000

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
    operands = [operand for operand in call.operands if operand]  # as in `sed -i ''`
    match call.program.files:
        case Files.OPERANDS:
            names = operands
        case Files.AFTER_SCRIPT:
            names = operands if call.has(call.program.script) else operands[1:]
        case Files.COPIES:
            names = _destinations(call)
        case Files.MOVED:
            names = [*operands[:-1], *_destinations(call)]
        case Files.EXISTING:
            marked = [*dropwhile(lambda word: word != "--", call.arguments)][1:]
            names = marked or [name for name in operands if os.path.exists(_place(call, name))]
        case Files.FOUND:
            folders = [
                *takewhile(lambda word: not word.startswith(("-", "(", "!")), call.arguments)
            ]
            patterns = tested_values(call, "-name", "-iname") or ["*"]
            names = [folder + ANY_DEPTH + each for folder in folders or ["."] for each in patterns]
        case Files.PATCHED:
            names = _patched(call)
        case Files.IN_CODE:
            names = list(_written_by_code(call))
        case Files.NONE:
            names = []
    return [_place(call, name) for name in names]


def written_by(call: Call) -> list[str]:
    """The files that a call creates, changes, moves or deletes."""
    program = call.program
    if call.has(program.keeps_with):
        return []
    written = files_of(call) if program.writes or call.has(program.writes_with) else []
    if program.files not in (Files.COPIES, Files.MOVED):  # whose outputs are folders to fill
        written += (_place(call, name) for name in call.values(program.outputs))
    # Many programs take a format under the same name, as in `--output json`.
    named = (name for name in call.values(COMMON_OUTPUTS) if "." in name or "/" in name)
    return written + [_place(call, name) for name in named]


def tested_values(call: Call, *tests: str) -> list[str]:
    """The patterns that `find` looks for with these tests."""
    triples = zip(call.arguments, pairwise(call.arguments[1:]), strict=False)
    unwanted = {value for word, (_, value) in triples if word in ("!", "-not")}
    values = (value for test, value in pairwise(call.arguments) if test in tests)
    return [value for value in values if value not in unwanted]


def place_in(folder: str, name: str) -> str:
    """The absolute path of a name that was written in a folder."""
    is_in_home = name == "~" or name.startswith("~/")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name) if is_in_home else name))


def _place(call: Call, name: str) -> str:
    return place_in(call.folder, name)


def _destinations(call: Call) -> list[str]:
    """Where `cp` or `mv` puts its files: in a folder under their own names, or under a new one."""
    folders = call.values(call.program.outputs)
    if len(words := call.operands + folders[:1]) < 2:
        return []
    *sources, last = words
    if folders or len(sources) > 1 or last.endswith("/") or os.path.isdir(_place(call, last)):
        return [os.path.join(last, os.path.basename(source)) for source in sources]
    return [last]


def _patched(call: Call) -> list[str]:
    """The files that a patch names. It is the call's input, or a file that the call is given."""
    given = [*call.operands, *call.values("-i")]
    paths = filter(os.path.isfile, (_place(call, name) for name in given))
    patches = (mapped(path)[:LONGEST_PATCH].decode(errors="replace") for path in paths)
    named = [name for patch in (call.input, *patches) for name in _PATCHED.findall(patch)]
    return named or call.operands[:1]


def _written_by_code(call: Call) -> Iterator[str]:
    """The files that a script in the command plainly opens to write."""
    if call.started:  # the input is then a script's data
        return
    code = "\n".join(call.values(call.program.script)) or call.input
    for match in (match for pattern in _WRITES_IN_CODE for match in pattern.finditer(code)):
        path, variable = match.groups()
        assigned = (each for each in _ASSIGNED.findall(code, 0, match.start()) if each[1])
        earlier = [value for name, value, _ in assigned if name == variable] if variable else []
        yield from [path] if path else earlier[-1:]
