"""Guess the moments at which an instruction matters."""

import re

from helix.entry.entry import Entry
from helix.entry.moments import EDIT, RUN, calls_among, read_moments, why_never
from helix.errors import HelixError
from helix.text.instructions import NEGATION
from helix.text.scripts import spaced

MOST_GUESSES = 3
_PROGRAMS = "npm|npx|yarn|pnpm|bun|pip|pip3|poetry|conda|uv|pytest|cargo|docker|kubectl|terraform"
_WORD = r"(?: [a-z][\w:.-]*)"
_OPTION = r"(?: --?[\w-]+)?"
_KNOWN = rf"(?:git|gh|go|make|mise|just|rm|{_PROGRAMS}){_WORD}{{0,3}}{_OPTION}"
_ANY = rf"[a-z][a-z\d-]+{_WORD}{{1,3}}{_OPTION}"  # which `use client` is too
_COMMAND = rf"(?-i:{_KNOWN}|(?<=[Rr]un `){_ANY})"
_FORBIDDEN = rf"{NEGATION}(?: \w+){{0,2}}? "
_RULED_OUT = re.compile(rf"{_FORBIDDEN}(?:`({_COMMAND})[ `]|({_PROGRAMS})\b)", re.IGNORECASE)
_QUOTED_COMMAND = re.compile(rf"`({_COMMAND})(?: [^`]*)?`|`[^`]*`")
_QUOTED_WORDS = re.compile(rf"`({_KNOWN}|{_ANY})(?: [^`]*)?`|`[^`]*`")
_NAMED_PROGRAM = re.compile(rf"`[^`]*`|(?<![\w./-])({_PROGRAMS})(?![\w/-]|\.\w)")
_PROSE = re.compile(r"(?P<code>`[^`]*`)|[^`]+")
_NAME = r"(?:[\w.*-]|\{[\w.,-]+\})"
_PATH = re.compile(
    rf"(?<![\w/:.*-])@?((?:{_NAME}+/)+{_NAME}*|[\w*-]+\.(?:md|json|lock|toml|ya?ml)\b"
    rf"|\*\.{_NAME}+)"
)
_EDITS = re.compile(r"\b(?:edit|modify|touch|change)\b", re.IGNORECASE)
# Most languages borrow git's words. These are how those with other scripts spell them.
_COMMIT = "提交(?!表单|订单|按钮)|コミット|커밋|коммит"
_PUSH = "(?<!强制|消息)推送(?!通知|消息)|(?<!強制)プッシュ(?!通知)|푸시(?! *알림)|пуш"
_OCCASIONS = {
    rf"\bcommit(?:s|ting|ted|ten|ear|ar|er)?\b|\bco-authored|{_COMMIT}": ("git commit",),
    r"\bforce[- ]push|强制推送|強制プッシュ": ("git push --force",),
    rf"(?<!force[- ])\bpush(?:ing|ed|en)?\b(?! notif)|{_PUSH}": ("git push",),
    r"\b(?:PRs?|pull requests?)\b": ("gh pr",),
    r"\b(?:new|feature) branch|\bbranch(?:es)? (?:name|off)": ("git checkout -b", "git switch -c"),
    r"\bon (?:main|master)\b": ("git commit", "git push"),
    r"\brebas": ("git rebase",),
}


def likely_moments(text: str, is_english: bool = True) -> tuple[str, ...]:
    """Guess the moments at which an instruction matters. Empty if nothing points to one.

    In another language it is not known which of the commands and paths is meant, so all count.
    """
    text = _PROSE.sub(lambda found: found["code"] or spaced(found[0]), text)
    cued = (runs for cue, runs in _OCCASIONS.items() if re.search(cue, text, re.IGNORECASE))
    occasions = [command for commands in cued for command in commands]
    quotations = _QUOTED_COMMAND if is_english else _QUOTED_WORDS
    quoted = [command for command in quotations.findall(text) if command]
    if not is_english:
        named = [program for program in _NAMED_PROGRAM.findall(text) if program]
        runs = [RUN + command for command in (quoted + named or occasions)]
        return readable(_edits(text, is_on_editing=not runs) + runs)[:MOST_GUESSES]
    ruled_out = [command or program.lower() for command, program in _RULED_OUT.findall(text)]
    is_on_editing = speaks_of_editing(text)
    edits = _edits(text, is_on_editing)
    runs = [] if edits and is_on_editing else ruled_out or occasions or quoted
    return readable([RUN + command for command in runs] or edits)[:MOST_GUESSES]


def speaks_of_editing(text: str) -> bool:
    return bool(_EDITS.search(text))


def _edits(text: str, is_on_editing: bool) -> list[str]:
    paths = (path.rstrip(".") for path in _PATH.findall(text))
    telling = r"[.*]|/$" if is_on_editing else r"\*|/$|/.*\."  # "and/or" is no path
    return [EDIT + path for path in paths if re.search(telling, path)]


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
        return tuple(each for each in read_moments(moments, hold=False) if not why_never(each))
    except HelixError:
        return ()
