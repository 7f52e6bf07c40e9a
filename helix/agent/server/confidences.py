"""The private passages of a server's conversation, which no note of the agent's may repeat.

They are held in memory alone.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from helix.clients import may_hold_private, transcript_at
from helix.clients.event import Event
from helix.errors import HelixError
from helix.limits import ENTRY_BYTES, MIB
from helix.text.secrets import well_formed
from helix.text.secrets.echoes import Echoes
from helix.text.secrets.private import private_texts
from helix.text.secrets.scanner import with_masks

NOTICE = "masked before storing: words from a passage that the user marked as private"
SCANNED_BYTES = 64 * MIB
# The tools' arguments that are stored as the agent worded them.
WORDED = {"text", "entries", "topic", "tags", "new_name"}
WORDED |= {"task", "done", "next", "hypotheses", "blocked", "files"}


class Confidences:
    def __init__(self) -> None:
        self._passages: list[str] = []
        self._transcript = self._read_transcript = ""

    def hear(self, event: Event) -> None:
        """Take note of a hook's event."""
        if event.text("source") == "clear":
            self._passages = []
        self._learn(event.text("prompt"))
        self._transcript = event.text("transcript_path") or self._transcript

    def kept_from(self, tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """A call's arguments, with every echo of a passage masked in what would be stored."""
        is_stored = tool in ("store", "batch") or arguments.get("action") == "checkpoint"
        names = WORDED if is_stored else {"text", "tags", "new_name"} & arguments.keys()
        if not names:
            return arguments
        self._catch_up()
        echoes = Echoes()
        for passage in list(self._passages):
            echoes.add_passage(passage)
        return _masked(arguments, names, echoes) if echoes else arguments

    def _learn(self, typed: str) -> None:
        self._passages += map(well_formed, private_texts(typed))

    def _catch_up(self) -> None:
        """Read what was said before this server began, as in a conversation that was resumed."""
        if (path := self._transcript) == self._read_transcript:
            return
        self._read_transcript = path
        with contextlib.suppress(HelixError, OSError, ValueError):  # the capture job reports it
            if may_hold_private(path, SCANNED_BYTES):
                for exchange in transcript_at(path).whole:
                    for remark in exchange.said:
                        self._learn(remark.text)


def _masked(value: Any, names: set[str], echoes: Echoes) -> Any:
    if isinstance(value, Mapping):
        return {key: _masked(v, names, echoes) if key in names else v for key, v in value.items()}
    if isinstance(value, list):
        return [_masked(each, names, echoes) for each in value]
    if isinstance(value, str) and len(value) <= ENTRY_BYTES:  # a longer one is refused
        return with_masks(value, list(echoes.find(value)))
    return value
