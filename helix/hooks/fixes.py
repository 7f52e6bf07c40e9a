"""Remember which edits made a failing command pass, and bring that back with the error."""

from helix.hooks import state
from helix.hooks.failures import Error, Run
from helix.hooks.injection import Offer, inject, is_current
from helix.hooks.relevance import bearing_on
from helix.hooks.state import Failure
from helix.hooks.visit import Visit
from helix.index import keys
from helix.log.entry import FROM_FIX, Entry
from helix.writing.change import Change, changing

TOPIC = "remembered-fixes"
MOST_ERRORS = 3  # a command's last errors; its earlier ones were only steps on the way
MOST_FILES = 8
LOCK_PATIENCE_SECONDS = 0.05


def failed(visit: Visit, run: Run | None, error: Error) -> str:
    """Note the failure, and give what is known about its error."""
    if run:
        visit.record(state.FAILED, run.command, error.signature, error.text)
    memory = visit.memory
    fixes = memory.labelled(keys.ORIGIN + _origin(error.signature))
    offers = [Offer(fix, "fix", "the same error") for fix in fixes if is_current(memory, fix)]
    return inject(visit, offers + bearing_on(visit, error.text, "error"))


def passed(visit: Visit, run: Run) -> None:
    """If the store is busy, the failures stay on record, and the next pass tries again."""
    memory, failures = visit.memory, visit.conversation.failing.get(run.command)
    if not failures:
        return
    if fixed := [failure for failure in failures if failure.edited][-MOST_ERRORS:]:
        patience, memory.patience = memory.patience, min(memory.patience, LOCK_PATIENCE_SECONDS)
        try:
            with changing(memory, memory.view()) as change:
                for failure in fixed:
                    _remember(change, run, failure)
        finally:
            memory.patience = patience
    visit.record(state.PASSED, run.command)


def _remember(change: Change, run: Run, failure: Failure) -> None:
    """Keep one entry for each signature, with its latest fix."""
    paths = list(dict.fromkeys(failure.edited))
    more = f" and {len(paths) - MOST_FILES} more" if len(paths) > MOST_FILES else ""
    text = (
        f"`{run.command}` failed with:\n{failure.error}\n"
        f"It passed after edits to {', '.join(paths[-MOST_FILES:])}{more}."
    )
    origin, view = _origin(failure.signature), change.view
    entry = change.screened(Entry(TOPIC, text, change.memory.now(), origin=origin))
    known = next(view.entries(view.labelled(keys.ORIGIN + origin)), None)
    if known is None:
        change.add(entry)
    elif known.text != entry.text:
        change.revise(known, entry.text)


def _origin(signature: str) -> str:
    return f"{FROM_FIX}:{signature}"
