"""Guess the moments at which an instruction matters."""

import re

from helix.entry.entry import Entry
from helix.entry.moments import EDIT, RUN, calls_among, read_moments
from helix.errors import HelixError
from helix.text.instructions import NEGATION

MOST_GUESSES = 3
_PROGRAMS = "npm|npx|yarn|pnpm|bun|pip|pip3|poetry|conda|uv|pytest|cargo|docker|kubectl|terraform"
_COMMAND = rf"(?:git|gh|go|make|mise|just|rm|{_PROGRAMS})(?: [a-z][\w:-]*){{0,2}}(?: --?[\w-]+)?"
_FORBIDDEN = rf"{NEGATION}(?: \w+){{0,2}}? "
_RULED_OUT = re.compile(rf"{_FORBIDDEN}(?:`({_COMMAND})[ `]|({_PROGRAMS})\b)", re.IGNORECASE)
_QUOTED_COMMAND = re.compile(rf"`({_COMMAND})[ `]")
_PATH = re.compile(
    r"(?<![\w/:.*-])@?((?:[\w.*-]+/)+[\w.*-]*|[\w*-]+\.(?:md|json|lock|toml|ya?ml)\b|\*\.\w+)"
)
_EDITS = re.compile(r"\b(?:edit|modify|touch|change)\b", re.IGNORECASE)
_OCCASIONS = {
    r"\bcommit(?:s|ting|ted)?\b|\bco-authored": ("git commit",),
    r"\bforce[- ]push": ("git push --force",),
    r"(?<!force[- ])\bpush(?:ing|ed)?\b": ("git push",),
    r"\b(?:PRs?|pull requests?)\b": ("gh pr",),
    r"\b(?:new|feature) branch|\bbranch(?:es)? (?:name|off)": ("git checkout -b", "git switch -c"),
    r"\bon (?:main|master)\b": ("git commit", "git push"),
    r"\brebas": ("git rebase",),
}


def likely_moments(text: str) -> tuple[str, ...]:
    """Guess the moments at which an instruction matters. Empty if nothing points to one."""
    occasions = (runs for cue, runs in _OCCASIONS.items() if re.search(cue, text, re.IGNORECASE))
    commands = (
        [quoted or program.lower() for quoted, program in _RULED_OUT.findall(text)]
        or [command for commands in occasions for command in commands]
        or _QUOTED_COMMAND.findall(text)
    )
    paths = (path.rstrip(".") for path in _PATH.findall(text))
    is_on_editing = _EDITS.search(text)
    telling = r"[.*]|/$" if is_on_editing else r"\*|/$|/.*\."  # "and/or" is no path
    edits = [EDIT + path for path in paths if re.search(telling, path)]
    runs = [] if edits and is_on_editing else [RUN + command for command in commands]
    return readable(runs or edits)[:MOST_GUESSES]


def holding_moments(lesson: Entry) -> tuple[str, ...]:
    """The moments of a lesson's rule that holds: its own, or else those that its text names."""
    return lesson.moments if calls_among(lesson.moments) else likely_moments(lesson.text)


def command_to_hold(lesson: Entry) -> str:
    """The command that makes a lesson a rule that holds."""
    moment = "" if holding_moments(lesson) else ' --when "run:COMMAND"'
    return f"helix lessons keep {lesson.id} --hold{moment}"


def readable(moments: list[str]) -> tuple[str, ...]:
    """The moments in their usual form, or none if any cannot be read."""
    try:
        return read_moments(moments, hold=False)
    except HelixError:
        return ()
