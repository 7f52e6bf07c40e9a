"""Keep the user's mutes, tags and links of withdrawn pieces, since compaction erases those."""

from collections.abc import Iterable

from helix.entry.entry import Entry
from helix.index.view import View
from helix.text.categories import RETIRED_TAGS
from helix.text.names import tag_names
from helix.transfer.feed import file_types
from helix.transfer.feed.continuity import category_of
from helix.transfer.feed.ledger import FeedLedger, PieceChoices, changing_ledger
from helix.writer.writer import Writer


def save_choices(writer: Writer, leaving: Iterable[Entry]) -> None:
    """Record the choices of pieces that are about to be withdrawn."""
    with changing_ledger(writer) as ledger:
        for piece in leaving:
            ledger.choices.pop(piece.id, None)
            if (choices := _choices_of(piece)) != PieceChoices():
                ledger.choices[piece.id] = choices


def restored(view: View, piece: Entry, ledger: FeedLedger) -> Entry:
    """A piece with the choices that were saved for it, if the log no longer has them."""
    choices = ledger.choices.get(piece.id)
    if choices is None or view.history(piece.id):
        return piece
    return piece.changed(
        topic=choices.topic or piece.topic,
        tags=tag_names((*piece.tags, *choices.tags)),
        links=choices.links,
        supersedes=choices.supersedes,
        muted=choices.muted,
    )


def _choices_of(piece: Entry) -> PieceChoices:
    derived_tags = (*category_of(piece), *RETIRED_TAGS)
    return PieceChoices(
        topic="" if piece.topic == file_types.topic_of(piece.file) else piece.topic,
        tags=tuple(tag for tag in piece.tags if tag not in derived_tags),
        links=piece.links,
        supersedes=piece.supersedes,
        muted=piece.muted,
    )
