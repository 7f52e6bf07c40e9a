"""Tell who is behind one of Claude Code's events, which seldom says so itself."""

import json
import os
from io import BytesIO

from helix.clients.claude.transcript import read_transcript
from helix.clients.claude.typed import prompt_in
from helix.clients.event import Event
from helix.clients.exchange import LONGEST_TEXT, Speaker
from helix.clients.lines import end_of
from helix.limits import MIB

READ_BYTES = 8 * MIB
USERS_SOURCES = ("", "user", "sdk")
DURABLE_SCHEDULE = ".claude/scheduled_tasks.json"


def is_headless(event: Event) -> bool:
    """Whether a script began the turn. Editors are built on the SDK too, but name their user."""
    if not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        return False
    transcript = read_transcript(BytesIO(end_of(event.text("transcript_path"), READ_BYTES)))
    speakers = [exchange.speaker for exchange in transcript.whole if exchange.is_users]
    return speakers[-1:] != [Speaker.PERSON]


def typed_words(event: Event) -> str:
    """The user's words in a prompt. A report, a plan and a scheduled prompt have none."""
    prompt = prompt_in([event.text("prompt")[:LONGEST_TEXT]])
    if not prompt or prompt.plan or event.text("source") not in USERS_SOURCES:
        return ""
    return "" if not event.text("source") and _was_scheduled(event) else prompt.text


def _was_scheduled(event: Event) -> bool:
    """Whether the model gave this very prompt to a timer, in this conversation or for good."""
    quoted = json.dumps(event.text("prompt"), ensure_ascii=False).encode(errors="replace")
    project = os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd")
    for path in (event.text("transcript_path"), os.path.join(project, DURABLE_SCHEDULE)):
        for line in end_of(path, READ_BYTES).split(b"\n"):
            is_named = b'"prompt":' + quoted in line or b'"prompt": ' + quoted in line
            if is_named and b'"queued_command"' not in line:  # that is how the user's own wait
                return True
    return False
