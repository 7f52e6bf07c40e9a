"""Secrets as people type them in chat, and whether capture keeps any part of them.

A file of samples has one JSON object a line: a `language`, `turns` with a `role` ("user" or
"agent") and a `text`, and the `secrets` in them. A user's turn with `asked` is the answer to that
question, put through the agent's tool for questions.
"""

import re
import unicodedata
from pathlib import Path

import msgspec
from msgspec import Struct

from helix.index.reader import Reader
from helix.index.sightings import REQUESTS
from helix.text.secrets import MASK
from helix.text.tokenizer import distinct_terms
from tests.support.transcripts import Chat, entries_in, sightings_in

FOLDER = Path(__file__).parents[1] / "samples/masking"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_OPENING = "Invoices are mailed twice when the worker restarts."
_CLOSING = "The worker now records each invoice before it acknowledges the job."


class ChatTurn(Struct, frozen=True):
    role: str
    text: str
    asked: str = ""


class ChatSample(Struct, frozen=True):
    language: str
    turns: list[ChatTurn]
    secrets: list[str]

    def kept_parts(self, stored: str) -> list[str]:
        """The telling parts of the secrets that a stored text has.

        A part that the sample also has outside its secrets counts only if more are stored.
        """
        outside = "\n".join(f"{turn.text}\n{turn.asked}" for turn in self.turns)
        for secret in sorted(self.secrets, key=len, reverse=True):
            outside = re.sub(re.escape(secret), " ", outside, flags=re.IGNORECASE)
        stored = stored.replace(MASK, " ")
        parts = dict.fromkeys(part for secret in self.secrets for part in _parts(secret))
        return [part for part in parts if _count(part, stored) > _count(part, outside)]


def read_chat_samples(path: Path) -> list[ChatSample]:
    return msgspec.json.Decoder(ChatSample).decode_lines(path.read_bytes())


def captured(reader: Reader, sample: ChatSample, *, masks: bool = True) -> str:
    """The words that capture stores of a sample: those of its episodes, and of its requests.

    An episode keeps only the last conclusion of its work. So that every turn is stored, the
    conversation is captured after each reply, and each reply comes with an edit. Of a text that
    is stored more than once, the last version counts.
    """
    chat = Chat(reader)
    turns = sample.turns
    if turns[0].role != "user" or turns[0].asked:
        chat.user(_OPENING)
    if turns[-1].role == "user":
        turns = [*turns, ChatTurn("agent", _CLOSING)]
    conclusions: list[str] = []
    for before, turn in zip([None, *turns], turns, strict=False):
        if turn.asked:
            answers = {"answers": {turn.asked: turn.text}}
            chat.tool("AskUserQuestion", {}, toolUseResult=answers)
        elif turn.role == "user":
            chat.user(turn.text)
        else:
            if before and before.role == "agent":
                chat.user(_OPENING)
            chat.edit("mail/worker.py").agent(f"{_CLOSING}\n\n{turn.text}")
            chat.feed(masks=masks)
            conclusions += (e.kind.conclusion for e in _episodes(reader, chat))
    kinds = [entry.kind for entry in _episodes(reader, chat)]
    said = [text for kind in kinds for text in (kind.request, *kind.steering, *kind.afterwards)]
    requests = sightings_in(reader, REQUESTS)
    known = distinct_terms(" ".join(said))
    own = (each.terms for each in requests if each.conversation == chat.session)
    said += (term for terms in own for term in terms if term not in known)
    stored = "\n".join((*said, *dict.fromkeys(conclusions)))
    return stored.replace(_CLOSING, "").replace(_OPENING, "")


def _episodes(reader, chat):
    return [entry for entry in entries_in(reader) if entry.kind.conversation == chat.session]


def _parts(secret: str) -> list[str]:
    """A secret, its runs of three or more letters and digits, and its pairs of CJK characters."""
    parts = [secret, *re.findall(rf"[^\W_{_UNSPACED}]{{3,}}", secret)]
    return parts + re.findall(rf"(?=([{_UNSPACED}]{{2}}))", secret)


def _count(part: str, text: str) -> int:
    part, text = (unicodedata.normalize("NFKC", each).casefold() for each in (part, text))
    edge = rf"[^\W_{_UNSPACED}]" if len(part) < 6 and not re.match(f"[{_UNSPACED}]", part) else "$^"
    return len(re.findall(rf"(?<!{edge}){re.escape(part)}(?!{edge})", text))
