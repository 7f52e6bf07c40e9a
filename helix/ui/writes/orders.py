"""A write that the page asks for, and what comes of it."""

from typing import Literal

from msgspec import Struct

from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import Reply
from helix.entry.entry import Entry
from helix.entry.kinds import Category
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.ui.questions import Json
from helix.writer.writer import Writer


class Fields(Struct, frozen=True, omit_defaults=True):
    """What a form holds. A field that it lacks is None."""

    text: str | None = None
    when: str | None = None
    hold: bool | None = None
    source: str | None = None
    topic: str | None = None
    tags: str | None = None
    links: str | None = None
    confidence: str | None = None
    lesson: Category | Literal[""] | None = None
    scope: str | None = None
    date: str | None = None


class Order(Struct, frozen=True, omit_defaults=True):
    action: str
    project: str = ""
    id: str = ""  # of an entry, an insight, a proposal or a conversation
    seen: dict[str, str] = {}  # by id, the `state_of` each entry that the user was shown
    other: str = ""  # the second entry of a pair, or the scope to move to
    revision: str = ""
    code: str = ""  # the fingerprint of the code that was shown with it
    fields: Fields = Fields()
    was: Fields = Fields()  # the form as it opened
    settings: dict[str, str] = {}  # of the section `learn`
    written: dict[str, tuple[str, str]] = {}  # to undo: by id, the revisions before and after


class Done(Struct, frozen=True):
    """What a write did, in words that name it."""

    message: str
    shown: str = ""  # the id of an entry to open
    details: list[str] = []  # for a dialog
    undo: Order | None = None
    is_only_logged: bool = (
        True  # so that the log's earlier versions undo it, and `undo` is left out
    )


class ChangedError(HelixError):
    """The entries of an order are no longer as the page saw them."""

    def __init__(self, entries: list[Json]) -> None:
        super().__init__("This has changed")
        self.entries = entries


def live(reader: Reader, entry_id: str) -> Found:
    if (found := reader.find(entry_id)) is None:
        raise HelixError(f"#{entry_id[:20]} is deleted; restore it first")
    return found


def named(entry: Entry) -> str:
    """An entry in a message. Its text is left out, since a message may outlast that."""
    return f"the {entry.kind.policy.noun} #{entry.id} in {entry.topic}"


def with_notices(message: str, notices: list[str]) -> str:
    return " · ".join((message, *notices))


def use_tool(writer: Writer, name: str, **arguments: object) -> Reply:
    return call_tool(writer, name, arguments, is_use=False)
