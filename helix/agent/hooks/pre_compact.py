"""PreCompact: set the working set aside, and tell the summariser what to keep."""

from helix.inject.context import HookContext
from helix.inject.frame import escaped
from helix.inject.working_set import working_set
from helix.store import journal

INSTRUCTION = (
    "In the summary, keep the root causes, decisions and traps that were found and not yet stored "
    "in Helix, and what the work relies on of Helix's notes, with their ids. Leave out its rules "
    "and its playbook: Helix gives those again."
)


def handle(context: HookContext) -> str:
    lines = working_set(context)
    has_notes = bool(context.shown)
    context.record(journal.COMPACTED)
    if lines:
        return "\n".join((INSTRUCTION, "Keep this working set too:", *map(escaped, lines)))
    return INSTRUCTION if has_notes else ""
