"""The rows of a Claude Code transcript, as far as Helix reads them."""

from msgspec import Raw, Struct

from helix.clients.exchange import Speaker
from helix.clients.lines import NULL, decoded

_USERS = ("", "human", "sdk", "unclassified")  # the origins of a prompt that may be the user's


class ContentBlock(Struct, frozen=True):
    """A part of a message. What a tool was given and what it gave are decoded only if wanted."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = NULL
    tool_use_id: str = ""
    content: Raw = NULL
    is_error: bool | None = None


class Message(Struct, frozen=True):
    id: str | None = None
    model: str | None = None
    content: str | list[ContentBlock] = ""

    @property
    def blocks(self) -> list[ContentBlock]:
        if isinstance(self.content, str):
            return [ContentBlock("text", self.content)]
        return self.content


class Sender(Struct, frozen=True):
    kind: str = ""


class Attachment(Struct, frozen=True, rename="camel"):
    type: str = ""
    hook_event: str | None = None
    command_mode: str | None = None
    prompt: Raw = NULL
    origin: Sender | None = None
    is_meta: bool | None = None

    @property
    def is_typed(self) -> bool:
        """Whether a prompt that was queued is the user's."""
        origin = self.origin.kind if self.origin else ""
        return self.command_mode in (None, "prompt") and origin in _USERS and not self.is_meta


class Row(Struct, frozen=True, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None  # across a compaction
    session_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    origin: Sender | None = None
    turn_origin: str | None = None
    turn_position: object = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    leaf_uuid: str | None = None
    explicit: bool | None = None
    operation: str | None = None
    content: Raw = NULL
    tool_use_result: Raw = NULL

    @property
    def parent(self) -> str:
        return self.parent_uuid or self.logical_parent_uuid or ""

    @property
    def marks_rewinds(self) -> bool:
        """Whether a prompt is from a client that marks every rewind. It also numbers its turns."""
        return self.turn_position is not None

    def speaker(self, was_queued: bool) -> Speaker:
        """Who gave a prompt. Its origin tells, and only without one the program that it came by."""
        origin = (self.origin and self.origin.kind) or self.turn_origin or ""
        if origin == "scheduled" or (self.is_meta and was_queued and not origin):
            return Speaker.MODEL
        if self.is_meta or origin not in _USERS:
            return Speaker.CLIENT
        is_scripted = origin != "human" and (self.entrypoint or "").startswith("sdk")
        return Speaker.SCRIPT if is_scripted else Speaker.PERSON


def text_of(raw: Raw) -> str:
    """The text of a content that is a string or a list of blocks."""
    if blocks := decoded(raw, list[ContentBlock]):
        return "\n".join(block.text for block in blocks if block.text)
    return decoded(raw, str) or ""
