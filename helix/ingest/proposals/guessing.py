"""Guess the moment of an instruction from its words."""

import re

from helix.errors import HelixError
from helix.text.moments import EDIT, RUN, read_moments

MOST_GUESSES = 3
_PROGRAMS = "npm|npx|yarn|pnpm|bun|pip|pip3|poetry|conda|uv|pytest|cargo|docker|kubectl|terraform"
_FORBIDDEN = r"\b(?:not|never|no|don'?t|instead of|rather than|over|avoid)\b(?: \w+){0,2}? `?"
_COMMAND = rf"(?:git|gh|go|make|mise|just|rm|{_PROGRAMS})(?: [a-z][\w:-]*){{0,2}}(?: --?[\w-]+)?"
_RULED_OUT = re.compile(rf"{_FORBIDDEN}({_PROGRAMS})\b", re.IGNORECASE)
_QUOTED_COMMAND = re.compile(rf"`({_COMMAND})[ `]")
_QUOTED_PATH = re.compile(r"(?<![\w/:.*-])@?((?:[\w.*-]+/)+[\w.*-]*[\w*/]|\*\.\w+|[A-Z]+\.md)")
_OCCASIONS = {
    r"\bcommit(?:s|ting|ted)?\b|\bco-authored": ("git commit",),
    r"\bpush(?:ing|ed)?\b": ("git push",),
    r"\b(?:PRs?|pull requests?)\b": ("gh pr",),
    r"\b(?:new|feature) branch|\bbranch(?:es)? (?:name|off)": ("git checkout -b", "git switch -c"),
    r"\bon (?:main|master)\b": ("git commit", "git push"),
    r"\brebas": ("git rebase",),
}
_FIRST_WORDS = re.compile(r"(?:^|[;&|] *)(?!cd |\w+=)([\w./-]+(?: [a-z][a-z-]*(?= |$))?)")


def likely_moments(text: str, rejected_command: str = "") -> tuple[str, ...]:
    """Empty if nothing in it points to one."""
    occasions = (runs for cue, runs in _OCCASIONS.items() if re.search(cue, text, re.IGNORECASE))
    commands = (
        [program.lower() for program in _RULED_OUT.findall(text)]
        or [command for commands in occasions for command in commands]
        or _QUOTED_COMMAND.findall(text)
        or _FIRST_WORDS.findall(rejected_command)[-1:]
    )
    paths = (path for path in _QUOTED_PATH.findall(text) if re.search(r"[.*]|/$|/.*/", path))
    guesses = [RUN + command for command in commands] or [EDIT + path for path in paths]
    return readable(guesses)[:MOST_GUESSES]


def readable(moments: list[str]) -> tuple[str, ...]:
    try:
        return read_moments(moments, hold=False)
    except HelixError:
        return ()
