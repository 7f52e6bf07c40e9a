"""The rows of a Claude Code transcript, as far as Helix reads them."""

import contextlib
import json
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import Raw, Struct

from helix.limits import TRANSCRIPT_LINE_BYTES
from helix.text.secrets import well_formed

_NOTHING = Raw(b"null")


class Block(Struct, frozen=True):
    """A part of a message. What a tool was given and what it gave are decoded only if wanted."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = _NOTHING
    tool_use_id: str = ""
    content: Raw = _NOTHING
    is_error: bool | None = None


class Message(Struct, frozen=True):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] = ""

    @property
    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content


class Attachment(Struct, frozen=True, rename="camel"):
    type: str = ""
    hook_event: str | None = None
    command_mode: str | None = None
    prompt: Raw = _NOTHING


class Row(Struct, frozen=True, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    operation: str | None = None
    content: Raw = _NOTHING
    tool_use_result: Raw = _NOTHING


_decode = msgspec.json.Decoder(Row).decode


class Rows:
    """A transcript's rows with their offsets. Unknown ones are passed over, broken ones counted."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.lines = 0
        self.broken = 0

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        end = self._file.tell()
        while line := self._file.readline(TRANSCRIPT_LINE_BYTES + 1):
            start, end = end, end + len(line)
            self.lines += not line.isspace()
            if len(line) > TRANSCRIPT_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    end += len(line := self._file.readline(TRANSCRIPT_LINE_BYTES))
                self.broken += 1
            elif not line.isspace() and (row := self._row(line)):
                yield start, row

    def _row(self, line: bytes) -> Row | None:
        try:
            return _decode(line)
        except msgspec.ValidationError:
            return None
        except (ValueError, RecursionError):
            pass
        # Unlike msgspec, json takes the half characters that the client leaves when it cuts a text.
        try:
            value = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
            return _decode(well_formed(json.dumps(value, ensure_ascii=False)).encode())
        except (ValueError, RecursionError):
            self.broken += line.endswith(b"\n")  # the last line may still be being written
            return None


def text_of(raw: Raw) -> str:
    """A content that is a string or a list of blocks, as its text."""
    with contextlib.suppress(ValueError, RecursionError):
        content = msgspec.json.decode(raw, type=str | list[Block])
        return "\n".join(block.text for block in Message(content=content).blocks if block.text)
    return ""
