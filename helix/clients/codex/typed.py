"""Tell what the user typed from what Codex, an editor or a timer put in the user's role."""

import re

from msgspec import Struct

from helix.clients.exchange import LONGEST_TEXT, Speaker
from helix.clients.lines import decoded

GO_AHEAD = "Implement the plan."  # what the terminal sends when the user accepts one
_REQUEST = re.compile(r"## My request( for Codex)?:")
_COMMENT = re.compile(r"^Comment:\n(.*?)(?=^#|\Z)", re.DOTALL | re.MULTILINE)
_NOTICE = re.compile(
    r"<(environment_context|user_instructions|user_shell_command|turn_aborted|hook_prompt"
    r"|subagent_notification|oai-mem-citation|codex_internal_context|recommended_plugins"
    r"|in-app-browser-context|external_codex_apps_open_page)[ >].*?</\1>|\[Image #\d+\]",
    re.DOTALL,
)
_TIMER = re.compile(
    r"<(heartbeat|scheduled-task)[\s>](?:\s*<automation_id>|.*</\1>\Z)"
    r"|Automation: .*\nAutomation ID: ",
    re.DOTALL,
)
_DELEGATION = re.compile(r"<codex_delegation[\s>]")
_TIMERS_REPLY = re.compile(
    r"<heartbeat>\s*<(?:automation_id|decision)>.*?(?:<message>(.*?)</message>\s*)?</heartbeat>",
    re.DOTALL,
)
_ANSWERS = re.compile(r"<(send_user_message_question_reply)>(.*)</\1>", re.DOTALL)
_HANDED_OVER = re.compile(
    r"PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]*\n"
)
_PROPOSAL = re.compile(r"^[ \t]*<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.DOTALL | re.M)


class Answer(Struct, frozen=True):
    """The reply to a question that did not hold the agent up."""

    answer: str = ""
    question: str = ""


class Prompt(Struct, frozen=True):
    """What a message in the user's role holds."""

    text: str = ""
    speaker: Speaker | None = None  # if the text itself shows that it is not the user's
    plan: str = ""  # that the user has accepted
    answers: tuple[Answer, ...] = ()


def prompt_in(message: str) -> Prompt:
    text = _NOTICE.sub("", _request(message.strip())[:LONGEST_TEXT]).strip()
    if _TIMER.match(text):
        return Prompt(text, Speaker.CLIENT)
    if _DELEGATION.match(text):
        return Prompt(text, Speaker.MODEL)
    if reply := _ANSWERS.fullmatch(text):
        return Prompt(answers=decoded(reply[2], tuple[Answer, ...]) or ())
    if opening := _HANDED_OVER.match(text):
        return Prompt(GO_AHEAD, plan=text[opening.end() :].strip())
    return Prompt(text)


def agents_words(message: str) -> str:
    """A message of the agent's, without the markup that only the client reads."""
    text = _NOTICE.sub("", message[:LONGEST_TEXT])
    return _PROPOSAL.sub(lambda plan: plan[1].strip(), _TIMERS_REPLY.sub(r"\1", text)).strip()


def plan_in(message: str) -> str:
    """The plan that a message of the agent's proposes, or ""."""
    plans: list[str] = _PROPOSAL.findall(message[:LONGEST_TEXT])
    return plans[-1].strip() if plans else ""


def _request(message: str) -> str:
    """What follows an editor's context, after any comments that the user left on a diff."""
    headings = list(_REQUEST.finditer(message))
    # People may write the shorter heading too, but an editor opens with one of its own.
    if not headings or not (headings[-1][1] or message.startswith(("#", "<"))):
        return message
    context, request = message[: headings[-1].start()], message[headings[-1].end() :]
    comments = _COMMENT.findall(context.partition("# Diff comments:")[2])
    return "\n".join(part.strip() for part in (*comments, request)).strip()
