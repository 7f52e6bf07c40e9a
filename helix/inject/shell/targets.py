"""What a tool call is about: the files that it reads, edits and runs, and what it searches for."""

from msgspec import Struct

from helix.inject.shell.calls import Call
from helix.inject.shell.files import files_of, place_in, tested_values

_TEXT_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "ack", "ugrep"))
_NAME_SEARCHERS = frozenset(("find", "fd", "fdfind"))
_READERS = frozenset(("cat", "head", "tail", "sed", "less", "nl", "bat"))
LOOKERS = _TEXT_SEARCHERS | _NAME_SEARCHERS | _READERS


class Targets(Struct):
    """What a tool call is about."""

    read: list[str] = []
    edited: list[str] = []  # changed in place
    run: list[str] = []
    text_patterns: list[str] = []
    name_patterns: list[str] = []


def targets_of(calls: list[Call]) -> Targets:
    """What the calls of a shell command read, edit, run and search for."""
    targets = Targets()
    for call in calls:
        if call.key.removeprefix("git ") in _TEXT_SEARCHERS:
            if not call.piped_from:  # after a pipe it only filters output
                targets.text_patterns += (call.values("-e") or call.operands)[:1]
                targets.read += files_of(call)
        elif call.key == "find":
            targets.name_patterns += tested_values(call, "-name", "-iname", "-path", "-ipath")
        elif call.key in _NAME_SEARCHERS:
            targets.name_patterns += call.operands[:1]
        elif call.key in _READERS:
            touched = targets.edited if call.has(call.program.writes_with) else targets.read
            touched += files_of(call)
        elif "/" in call.path or (call.launcher and "." in call.path):
            targets.run.append(place_in(call.folder, call.path))
    return targets
