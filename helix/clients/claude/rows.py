"""The rows of a Claude Code transcript, as far as Helix reads them."""

from msgspec import Raw, Struct

from helix.clients.exchange import NULL, decoded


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


class Attachment(Struct, frozen=True, rename="camel"):
    type: str = ""
    hook_event: str | None = None
    command_mode: str | None = None
    prompt: Raw = NULL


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
    leaf_uuid: str | None = None
    explicit: bool | None = None
    operation: str | None = None
    content: Raw = NULL
    tool_use_result: Raw = NULL


def text_of(raw: Raw) -> str:
    """The text of a content that is a string or a list of blocks."""
    if blocks := decoded(raw, list[ContentBlock]):
        return "\n".join(block.text for block in blocks if block.text)
    return decoded(raw, str) or ""
