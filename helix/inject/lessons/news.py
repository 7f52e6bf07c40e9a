"""The line that tells the user of each new lesson. The model does not get it."""

import contextlib
from collections.abc import Iterable

from helix.entry.kinds import Lesson
from helix.inject.context import HookContext
from helix.search import render
from helix.store import files
from helix.store.home import Store
from helix.store.layout import NEW_LESSONS
from helix.text.formatting import printable

GIST_CHARACTERS = 160


def leave_news(store: Store, ids: Iterable[str]) -> None:
    """Leave the ids of the lessons that a job has made, for the next hook to show."""
    if lines := "".join(f"{entry_id}\n" for entry_id in ids):
        files.append(store.file(NEW_LESSONS), lines.encode())


def show_waiting(context: HookContext) -> None:
    """Tell the user of the lessons that jobs have made, unless nobody is there to see it."""
    paths = [view.store.file(NEW_LESSONS) for view in context.reader.views]
    ids = b"".join(map(files.read_or_empty, paths)).decode(errors="replace").split()
    if ids and not context.client.is_headless(context.event):
        with contextlib.suppress(OSError):  # in a read-only home it would be told for ever
            files.remove(*paths)
            show(context, ids)


def show(context: HookContext, ids: Iterable[str]) -> None:
    """Tell the user of those of these entries that are lessons."""
    found = filter(None, map(context.reader.find, dict.fromkeys(ids)))
    if lessons := [each.entry for each in found if isinstance(each.entry.kind, Lesson)]:
        *others, last = lessons
        more = f" (and {len(others):,} more; `helix lessons` lists them)" if others else ""
        gist = render.gist(last, GIST_CHARACTERS)
        context.notices.append(printable(f"Helix learned: #{last.id} {gist}{more}"))
