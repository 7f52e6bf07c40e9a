"""Tell what a prompt is about from what was pasted into it, or wrapped around it."""

import re

from msgspec import Struct

from helix.text.chatter import is_routine
from helix.text.prose import split_at_fences

LONGEST_LINE = 1_000

# What an editor or the client adds. Users have tags of their own, such as <task_description>.
_WRAPPED = re.compile(
    r"^<((?:system|ide|local-command|bash)[-_][\w-]{1,30}|task-notification)[ >].*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_LOG_LINE = re.compile(
    r"^\W*(?:\d{4}[-/]\d\d[-/]\d\d|\w{3} +\d+ \d\d:|\d\d:\d\d:\d\d)"  # after a time
    r"|^\W*(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|npm (?:ERR!|error))\b"
    r"|^(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\])?|fatal|panic|warning): "
    r"|^(?:at \S.*:\d+|File \".*\", line \d|Traceback \(|\$ )"  # a stack's frame
    r"|^\S+\.\w+[:(]\d+(?:[:,)]| \+0x|$)"  # a place that no sentence goes on from
    r"|^[a-z./~][^\s:]*(?:: ?\d+)?: .*: "  # a program's complaint
    r"|(?:;|\{|(?:^|\s)\})$"  # code
)


class Matter(Struct, frozen=True):
    """The two parts of a prompt."""

    prose: str  # what the user says. It is empty for small talk and chores.
    pasted: str  # logs, errors and code


def matter_of(prompt: str) -> Matter:
    """Split a prompt line by line."""
    prose: list[str] = []
    pasted: list[str] = []
    for stretch in split_at_fences(_WRAPPED.sub("", prompt)):
        for line in filter(None, map(str.strip, stretch.text.splitlines())):
            is_pasted = stretch.is_code or _LOG_LINE.search(line[:LONGEST_LINE])
            (pasted if is_pasted else prose).append(line)
    said = "\n".join(prose)
    return Matter("" if is_routine(said) else said, "\n".join(pasted))
