"""The edits of an entry that the `edit` tool, the commands and the page all make."""

from collections.abc import Iterable

from msgspec import structs

from helix.entry.entry import Entry
from helix.entry.kinds import Author, Lesson
from helix.errors import HelixError
from helix.writer.change import Draft


def _checked(draft: Draft, entry: Entry, when: Iterable[str], hold: bool) -> tuple[str, ...]:
    """Moments in Helix's spelling. A hold that they give no call for is refused."""
    return draft.validated(Entry("", entry.id, entry.date).with_moments(tuple(when), hold)).when


def with_moments(draft: Draft, entry: Entry, when: tuple[str, ...], hold: bool | None) -> Entry:
    """The entry with these moments. A lesson stays one, and a `hold` of None stays as it is."""
    hold = entry.hold and bool(when) if hold is None else hold
    if hold and isinstance(entry.kind, Lesson):
        raise HelixError(f"a lesson holds no call; `helix lessons keep {entry.id} --hold` makes it")
    moments = _checked(draft, entry, when, hold)
    if isinstance(entry.kind, Lesson):
        return entry.with_lesson(structs.replace(entry.kind, moments=moments))
    return entry.with_moments(moments, hold)


def as_users_rule(draft: Draft, entry: Entry, when: tuple[str, ...], hold: bool) -> Entry:
    """A lesson or a note as a rule that the user has given, and so is not muted."""
    rule = entry.with_moments(_checked(draft, entry, when, hold), hold)
    return rule.changed(muted=False).said_by(Author.USER)


def with_source(draft: Draft, entry: Entry, source: str) -> Entry:
    """The entry, tied to a source that was just given, or to none."""
    source = draft.validated(Entry("", entry.id, entry.date, source=source)).source
    return draft.anchored(entry.changed(source=source, anchor=""), source)


def tied_anew(draft: Draft, entry: Entry) -> Entry:
    """An entry whose new text describes its code as that is now, and so is stale no longer."""
    place = draft.view.derived.place(entry)
    # Code that is only on another branch cannot be looked at from here.
    is_away = place.unmerged not in ("", draft.reader.worktree.branch)
    return entry if is_away else draft.anchored(entry, place.source)
