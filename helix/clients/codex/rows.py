"""The rows of a Codex rollout, as far as Helix reads them."""

from msgspec import Raw, Struct

from helix.clients.lines import NULL, decoded


class _Git(Struct):
    branch: str | None = None
    commit_hash: str | None = None
    repository_url: str | None = None


class _Base(Struct):
    thread_id: str  # the id that ends the other rollout's name
    end_byte_offset: int


class Session(Struct):
    """What a rollout's first row says of its conversation."""

    id: str
    cwd: str = ""
    source: object = None  # "exec" for a script, and an object for a subagent
    git: _Git | None = None
    forked_from_id: str | None = None
    history_mode: str | None = None
    history_base: _Base | None = None  # the rows that it goes on from, and does not repeat
    subagent_history_start_ordinal: int | None = None  # rows before it are its parent's


class _Opening(Struct):
    type: str
    payload: Session


class Attribution(Struct):
    """What began a turn."""

    turn_trigger: str | None = None


class Item(Struct, kw_only=True):
    """A piece of a turn that has ended: a user's message, a command or a patch."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    content: Raw = NULL
    command: Raw = NULL
    cwd: str | None = None
    source: object = None
    status: str | None = None
    success: bool | None = None
    exit_code: int | None = None
    aggregated_output: Raw = NULL
    changes: Raw = NULL


class Payload(Item):
    """An event, or something that the model read or wrote. An older event is itself its item."""

    item: Item | None = None
    role: str | None = None
    phase: str | None = None
    message: Raw = NULL
    name: str | None = None
    namespace: str | None = None
    input: Raw = NULL
    arguments: Raw = NULL
    action: Raw = NULL
    output: Raw = NULL
    num_turns: int = 0
    turn_attribution: Attribution | None = None


class Row(Struct):
    type: str
    payload: Payload
    timestamp: str = ""
    ordinal: int | None = None


class _Part(Struct):
    text: str = ""


def session_of(line: bytes) -> Session | None:
    """The session that a rollout's first line describes, or None if it is no such line."""
    opening = decoded(line, _Opening) if b"session_meta" in line[:200] else None
    return opening.payload if opening and opening.type == "session_meta" else None


def texts_of(content: Raw) -> list[str]:
    """The texts of a content that is a string or a list of parts."""
    if text := decoded(content, str):
        return [text]
    return [part.text for part in decoded(content, list[_Part]) or () if part.text]


def text_of(content: Raw) -> str:
    return "\n".join(texts_of(content))
