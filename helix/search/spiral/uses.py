"""The journal of uses. Readers append to it, and the evolve job folds it into `spiral.db`."""

from collections.abc import Iterable

from helix.clock import Minutes
from helix.index.elsewhere import OtherView
from helix.index.reader import Found
from helix.store import files
from helix.store.layout import USES


def record_uses(used: Iterable[Found], now: Minutes) -> None:
    """Append a line "id minute" for each entry. Another project's history is left as it is."""
    lines: dict[str, str] = {}
    for found in used:
        if isinstance(found.view, OtherView):
            continue
        path = found.view.store.file(USES)
        lines[path] = f"{lines.get(path, '')}{found.entry.id} {now}\n"
    for path, text in lines.items():
        try:
            files.append(path, text.encode())
        except OSError:  # a full or read-only disk must not fail the read that was the use
            return
