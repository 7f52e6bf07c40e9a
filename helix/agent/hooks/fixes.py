"""Remember which edits made a failing command pass, and bring that back with the error."""

import re

from helix.agent.hooks.context import HookContext
from helix.agent.hooks.failures import Error, Run
from helix.agent.hooks.injection import inject
from helix.code.source_file import read_source
from helix.index import keys
from helix.ingest.feed import kinds
from helix.retrieval.evidence import ERROR
from helix.retrieval.hits import Offer
from helix.store import conversations
from helix.store.conversations import Failure
from helix.store.log.entry import FROM_FIX, Entry
from helix.text.formatting import clip
from helix.text.secrets import mask_secrets
from helix.writing.change import Change, changing

TOPIC = "remembered-fixes"
MOST_ERRORS = 3  # a command's last errors; its earlier ones were only steps on the way
MOST_FILES = 8
LONGEST_EXCERPT = 100
SURROUNDING_LINES = 60  # a secret may begin or end this far from the quoted line
LOCK_TIMEOUT_SECONDS = 0.05


def failed(context: HookContext, run: Run | None, error: Error) -> str:
    """Note the failure, and give what is known about its error."""
    if run:
        context.record(conversations.FAILED, run.command, error.signature, error.text)
    memory = context.memory
    fixes = memory.labelled(keys.ORIGIN + _origin(error.signature))
    offers = [
        Offer(fix, "fix", "the same error")
        for fix in fixes
        if not memory.is_superseded(fix.entry.id)
    ]
    notes = context.relevant_to(error.text, ERROR)
    if offers:  # beside the very fix, only what somebody chose to write down is worth reading
        notes = [offer for offer in notes if not offer.found.entry.origin]
    return inject(context, offers + notes)


def passed(context: HookContext, run: Run) -> None:
    """If the store is busy, the failures stay on record, and the next pass tries again."""
    memory, failures = context.memory, context.conversation.failing.get(run.command)
    if not failures:
        return
    if fixed := [failure for failure in failures if failure.edited][-MOST_ERRORS:]:
        timeout, memory.lock_timeout = (
            memory.lock_timeout,
            min(memory.lock_timeout, LOCK_TIMEOUT_SECONDS),
        )
        try:
            with changing(memory, memory.view()) as change:
                for failure in fixed:
                    _remember(change, run, failure)
        finally:
            memory.lock_timeout = timeout
    context.record(conversations.PASSED, run.command)


def _remember(change: Change, run: Run, failure: Failure) -> None:
    """Keep one entry for each signature, with its latest fix and whatever was added to it."""
    paths = list(dict.fromkeys(failure.edited))
    more = f" and {len(paths) - MOST_FILES} more" if len(paths) > MOST_FILES else ""
    text = (
        f"`{run.command}` failed with:\n{failure.error}\n"
        f"It passed after edits to {', '.join(paths[-MOST_FILES:])}{more}."
    )
    if failure.wrote and (excerpt := _excerpt(*failure.wrote)):
        text += f"\nThe last edit wrote: `{excerpt}`"
    origin, view = _origin(failure.signature), change.view
    entry = change.screened(Entry(TOPIC, text, change.memory.now(), origin=origin))
    known = next(view.entries(view.labelled(keys.ORIGIN + origin)), None)
    if known is None:
        change.add(entry)
    elif (ours := _generated(known.text, failure)) and ours != entry.text:
        change.revise(known, entry.text + known.text.removeprefix(ours))


def _generated(text: str, failure: Failure) -> str:
    """The opening lines that `_remember` wrote, or "" if somebody has reworded them."""
    form = (
        rf"`.*` failed with:\n{re.escape(failure.error)}\n"
        r"It passed after edits to (?:(?!\. ).)*\.$(?:\nThe last edit wrote: `.*`$)?"
    )
    match = re.match(form, text, re.MULTILINE)
    return match[0] if match else ""


def _excerpt(path: str, number: int, length: int) -> str:
    """A line of code with its secrets masked, or "" if it is no longer as the edit left it."""
    if not (kinds.is_code(path) and kinds.is_worth_feeding(path)):  # others may be all secret
        return ""
    lines = read_source(path).text.split("\n")
    if not 0 < number <= len(lines) or len(lines[number - 1]) != length:
        return ""
    line = mask_secrets(lines[number - 1])[0].strip()
    around = "\n".join(lines[max(0, number - SURROUNDING_LINES) : number + SURROUNDING_LINES])
    return clip(line, LONGEST_EXCERPT) if line in mask_secrets(around)[0] else ""


def _origin(signature: str) -> str:
    return f"{FROM_FIX}:{signature}"
