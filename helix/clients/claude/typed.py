"""Tell what the user typed from what Claude Code, a hook or a model put in the user's role."""

import re

from msgspec import Struct

from helix.clients.exchange import title_of

INTERRUPTED = "[Request interrupted"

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
_NOTICE = re.compile(
    r"\[Request interrupted|This session is being continued|Caveat: The messages below"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error)|Base directory for this skill"
    r"|Unknown (?:skill|slash command)|Continue from where you left off|Tool loaded\."
    rf"|\s*<{_SENT}[ >]|\s*<channel source="
    r'|\{"task_id":'
)
_ATTACHED = re.compile(r"\[(?:Image|Pasted text)(?: #\d+|: )[^\]\n]{0,300}\]")
_REFUSAL = re.compile(r"(?:The user doesn't want|Permission).*?the user said:(.*)", re.DOTALL)
_AFTER_REFUSAL = "\nNote: The user's next message"
_PLAN_OPENING = "Implement the following plan:"
_AFTER_PLAN = "If you need specific details from before exiting plan mode"
_PLANNED_IN = re.compile(r"read the full transcript at: (/.*?\.jsonl)")


class Prompt(Struct, frozen=True):
    """What a message in the user's role asks for."""

    text: str
    is_command: bool = False
    plan: str = ""  # that the client hands over to a new conversation, once it is approved
    planned_in: str = ""  # the transcript of the conversation that made it


def prompt_in(parts: list[str]) -> Prompt | None:
    """The user's words among a message's text blocks, or None if there are none."""
    whole = "\n".join(parts).strip()
    if whole.startswith("<command-") and (name := _COMMAND.search(whole)):
        arguments = _ARGUMENTS.search(whole)
        return Prompt(f"/{name[1]} {arguments[1] if arguments else ''}".strip(), is_command=True)
    if whole.startswith(_PLAN_OPENING):
        return _handed_over(whole.removeprefix(_PLAN_OPENING).strip())
    text = "\n".join(filter(None, map(_own_words, parts)))
    return Prompt(text) if text else None


def reason_in(tool_result: str) -> str:
    """The reason that the user gave for refusing a tool call."""
    found = _REFUSAL.match(tool_result)
    return _own_words(found[1].partition(_AFTER_REFUSAL)[0]) if found else ""


def without_notices(text: str) -> str:
    return _INNER_BLOCK.sub("", text).strip() if "<" in text else text.strip()


def _handed_over(text: str) -> Prompt:
    """An approved plan as a prompt. The agent wrote it, and its title stands for the request."""
    plan, _, footer = text.partition(_AFTER_PLAN)
    source = _PLANNED_IN.search(footer)
    return Prompt(title_of(plan), True, plan.strip(), source[1] if source else "")


def _own_words(text: str) -> str:
    if _NOTICE.match(text):
        return ""
    start = 0
    while block := _OPENING_BLOCK.match(text, start):
        start = block.end()
    text = without_notices(text[start:])
    return "" if _NOTICE.match(text) else _ATTACHED.sub("", text).strip()
