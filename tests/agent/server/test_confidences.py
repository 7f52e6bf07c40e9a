"""What the agent stores after the user has typed a private passage."""

from pathlib import Path

import pytest

from tests.support.processes import server
from tests.support.traces import files_holding
from tests.support.transcripts import Chat

PROMPT = "Speed up the queue. <private>Yarborough pays 61,000 a year</private>"
ECHO = "Yarborough pays 61000, so they get the fast queue"


@pytest.mark.parametrize("typed", ["now", "before the server began"])
def test_no_note_or_checkpoint_repeats_it(reader, typed):
    path = Chat(reader).user("Hello" if typed == "now" else PROMPT).path
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "transcript_path": path}
    with server() as session:
        session("hook", **event, prompt=PROMPT if typed == "now" else "Go on")
        assert "marked as private" in session("store", text=ECHO, topic="yarborough deal")
        session("batch", entries=[{"text": f"Also: {ECHO}"}])
        session("topics", action="checkpoint", task=ECHO)
        assert "private" not in session("store", text="Refunds round down")
        session("edit", action="append", match_str="Refunds", text=ECHO)
    home = Path(reader.home.path)
    assert files_holding(home, "Yarborough", "61000") == [] and files_holding(home, "fast queue")
