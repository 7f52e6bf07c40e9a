"""What a judge is shown of a replay: each thing that came in mid-work, or was turned down."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from helix.inject.features import Features
from helix.text.explanations import without_middle
from ops.benchmarks.recorded import Recorded

STARTS = ("SessionStart", "SubagentStart")
PROMPT_CHARACTERS = 900
MOMENT_CHARACTERS = 350
SAID_CHARACTERS = 1_300
NEXT_CALLS = 5
CALL_CHARACTERS = 110

_FRAMED = re.compile(r"<helix-\w+>\n.*\n((?s:.*?))\n</helix-\w+>")
_BLOCK = re.compile(r"^\S.*(?:\n  .*)*", re.MULTILINE)
_WRAPPED = re.compile(r"<system_instruction>.*?</system_instruction>", re.DOTALL)


class Item(Struct, frozen=True, omit_defaults=True):
    """One entry or one ask, at its moment. It quotes a raw transcript, so commit none."""

    project: str
    with_lessons: bool
    conversation: int
    prompt: str
    moment: str
    text: str
    afterwards: str  # what the agent did and said in that turn, without it
    is_given: bool = True
    features: Features = {}  # none for a rule, an ask, or another release's item
    verdict: str = ""  # the judge's: helped, useless or misled

    @property
    def is_ask(self) -> bool:
        return "#" not in self.text.partition("\n")[0] or self.text.startswith("Helix")


def blocks_in(said: str) -> Iterator[str]:
    """Each entry and each ask in what an event added, without frames and counts."""
    for inside in _FRAMED.findall(said):
        yield from (block for block in _BLOCK.findall(inside) if not block.startswith("("))
    yield from filter(None, [_FRAMED.sub("", said).strip()])


def setting_of(events: list[Recorded], place: int) -> tuple[str, str, str]:
    """An event's prompt, its moment, and what followed it in that turn."""
    event = events[place]
    prompts = [e.fields["prompt"] for e in events[: place + 1] if e.name == "UserPromptSubmit"]
    typed = [_WRAPPED.sub("", prompt).strip() for prompt in prompts] or ["(a slash command)"]
    prompt = without_middle(typed[-1], PROMPT_CHARACTERS)
    if len(typed) > 1:
        prompt = f"(earlier: {without_middle(typed[-2], PROMPT_CHARACTERS // 3)})\n{prompt}"
    calls: list[str] = []
    said: list[str] = []
    for later in events[place + 1 :]:
        if later.name == "UserPromptSubmit":
            break
        said += [later.fields["text"]] if later.name == "Said" else []
        is_own = later.fields.get("agent_id") == event.fields.get("agent_id")
        calls += [_call(later, CALL_CHARACTERS)] if later.name == "PreToolUse" and is_own else []
    prose = without_middle("\n".join(said), SAID_CHARACTERS)
    return prompt, _moment(event), f"Next calls: {'; '.join(calls[:NEXT_CALLS])}\nSaid: {prose}"


def _moment(event: Recorded) -> str:
    who = "a subagent" if event.fields.get("agent_id") else "the agent"
    if "tool_name" not in event.fields:
        return "the user's prompt" if event.name == "UserPromptSubmit" else "the end of a turn"
    call = f"{who} calls {_call(event, MOMENT_CHARACTERS)}"
    output = event.fields.get("error") or event.fields.get("tool_response", {}).get("stdout")
    return f"{call}, which gave: {without_middle(output, MOMENT_CHARACTERS)}" if output else call


def _call(event: Recorded, size: int) -> str:
    given = re.sub(r"/tmp/[\w/-]*?/app[\w-]*/", "", json.dumps(event.fields["tool_input"]))
    return f"{event.fields['tool_name']} {given[:size]}"
