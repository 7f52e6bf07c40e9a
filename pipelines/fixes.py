"""Store the fixes that hooks have seen. There is one entry for each error, with its latest fix."""

import re

from helix.entry.entry import Entry
from helix.entry.kinds import Fix
from helix.index import keys
from helix.inject.fixes.remedies import TOPIC, SeenFix
from helix.store import files
from helix.store.home import Store
from helix.store.layout import FIXES, matching
from helix.writer.change import Change
from pipelines.runtime.job import SOON, Job, Workspace


def fixes(workspace: Workspace) -> int:
    for path in _waiting(workspace.view.store):
        if (seen := files.read_json(path, SeenFix)).text:
            with workspace.writer.changing(workspace.view) as change:
                _remember(change, seen)
        files.remove(path)
    return 0


def _waiting(store: Store) -> list[str]:
    """The files that hooks have left, the oldest first."""
    return matching(store.file(FIXES), "*.json")


def _remember(change: Change, seen: SeenFix) -> None:
    """Add the fix, or put it in the place of the last one. What somebody added to that stays."""
    kind, view = Fix(seen.signature), change.view
    entry = change.validated(Entry(TOPIC, seen.text, change.reader.now(), kind=kind))
    alike = view.entries(view.labelled(keys.ORIGIN + kind.origin))
    if (known := next((each for each in alike if each.provenance == kind), None)) is None:
        change.add(entry)
    elif (ours := _generated(known.text, seen.error)) and ours != entry.text:
        change.revise(known, entry.text + known.text.removeprefix(ours))


def _generated(text: str, error: str) -> str:
    """The opening lines that Helix wrote, or "" if somebody has reworded them."""
    form = (
        rf"`.*` failed with:\n{re.escape(error)}\n"
        r"It passed (?:after edits to (?:(?!\. ).)*|(?:after running|when run as) `.*`)\.$"
        r"(?:\nThe last edit wrote: `.*`$)?"
    )
    match = re.match(form, text, re.MULTILINE)
    return match[0] if match else ""


JOB = Job(
    "fixes",
    fixes,
    queue="capture",
    reads=(),
    has_input=lambda store: bool(_waiting(store)),
    backoff=SOON,
)
