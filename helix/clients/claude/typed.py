"""Tell what the user typed from what Claude Code put in the user's place."""

import re

from msgspec import Struct

# The client's own tags have a hyphen or an underscore, unlike the HTML that people paste.
_TAG = r"[a-z]+(?:[-_][a-z]+)+"
_SENT = r"(?:task|agent|teammate|bash|cross-session)-(?:notification|message)"
_BESIDE = (
    rf"system-reminder|ide_\w+|local-command-\w+|bash-(?:input|std\w+)|[a-z-]{{1,40}}-hook|{_SENT}"
)
_OPENING_BLOCK = re.compile(rf"\s*<({_TAG})[ >].*?</\1>", re.DOTALL)
_INNER_BLOCK = re.compile(rf"(?<!`)<({_BESIDE})[ >].*?(?:</\1>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_PLAN = re.compile(r"Implement the following plan:\s*(?:#+ *(?:Plan: *)?(.*))?")
_NOTICE = re.compile(
    r"\[Request interrupted|This session is being continued|Caveat: The messages below"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error)|Base directory for this skill"
    r"|Unknown (?:skill|slash command)|Continue from where you left off|Tool loaded\."
    rf"|\s*<{_SENT}[ >]"
)
_ATTACHED = re.compile(r"\[(?:Image|Pasted text)(?: #\d+|: )[^\]\n]{0,300}\]")
_REJECTION = re.compile(r"(?:The user doesn't want|Permission).*?the user said:(.*)", re.DOTALL)
_AFTER_REJECTION = "\nNote: The user's next message"
INTERRUPTED = "[Request interrupted"


class Typed(Struct, frozen=True):
    text: str
    is_command: bool = False


def typed_in(parts: list[str]) -> Typed | None:
    """The user's words among a message's text blocks, or None if there are none."""
    whole = "\n".join(parts).strip()
    if whole.startswith("<command-") and (name := _COMMAND.search(whole)):
        arguments = _ARGUMENTS.search(whole)
        return Typed(f"/{name[1]} {arguments[1] if arguments else ''}".strip(), True)
    if plan := _PLAN.match(whole):  # the agent wrote it, and its title stands for the request
        return Typed((plan[1] or "The plan").strip(), True)
    text = "\n".join(filter(None, map(_own_words, parts)))
    return Typed(text) if text else None


def rejection_in(tool_result: str) -> str:
    """The reason that the user gave for refusing a tool call."""
    found = _REJECTION.match(tool_result)
    return _own_words(found[1].partition(_AFTER_REJECTION)[0]) if found else ""


def without_notices(text: str) -> str:
    return _INNER_BLOCK.sub("", text).strip() if "<" in text else text.strip()


def _own_words(text: str) -> str:
    if _NOTICE.match(text):
        return ""
    start = 0
    while block := _OPENING_BLOCK.match(text, start):
        start = block.end()
    text = without_notices(text[start:])
    return "" if _NOTICE.match(text) else _ATTACHED.sub("", text).strip()
