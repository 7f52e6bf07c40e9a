"""Tell who is behind a turn of Codex's."""

from io import BytesIO

from helix.clients.codex.rows import Attribution, Row, Session, session_of
from helix.clients.codex.typed import prompt_in
from helix.clients.event import Event
from helix.clients.exchange import Speaker
from helix.clients.lines import Rows, end_of, first_line, opened
from helix.errors import HelixError
from helix.limits import MIB

READ_BYTES = 8 * MIB
TURN_STARTS = ("task_started", "turn_started")


class Speakers:
    """Follows one rollout's turns, since a script may resume a person's, or a person a script's."""

    def __init__(self, session: Session) -> None:
        source = session.source
        self._is_subagent = isinstance(source, dict) and not source.keys() <= {"custom"}
        self._usual = Speaker.SCRIPT if source in ("exec", "mcp") else Speaker.PERSON
        self.current = Speaker.MODEL if self._is_subagent else self._usual

    def begin_turn(self, attribution: Attribution | None) -> None:
        trigger = (attribution and attribution.turn_trigger) or ""
        if self._is_subagent:
            self.current = Speaker.MODEL
        elif trigger == "exec":
            # This version marks a script's turns, so one without the mark is a person's.
            self.current, self._usual = Speaker.SCRIPT, Speaker.PERSON
        elif trigger.startswith("automation"):
            self.current = Speaker.CLIENT
        else:
            self.current = self._usual


def speaker_of(event: Event) -> Speaker:
    """Who began an event's turn. Only the rollout tells."""
    if event.text("agent_id"):
        return Speaker.MODEL
    path = event.text("transcript_path")
    try:
        with opened(path) as file:
            speakers = Speakers(session_of(first_line(file)) or Session(""))
        lines = end_of(path, READ_BYTES).split(b"\n")
    except (HelixError, OSError):  # an ephemeral conversation has none
        return Speaker.PERSON
    starts = b"\n".join(line for line in lines if b'_started"' in line[:200])
    for _, row in Rows(BytesIO(starts), Row):
        if row.payload.type in TURN_STARTS:
            speakers.begin_turn(row.payload.turn_attribution)
    return speakers.current


def typed_words(event: Event) -> str:
    """The user's words in a prompt. A timer's, a model's and an accepted plan have none."""
    prompt = prompt_in(event.text("prompt"))
    if prompt.speaker or prompt.plan or not speaker_of(event).is_user:
        return ""
    return prompt.text
