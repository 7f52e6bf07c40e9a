"""PreCompact: set the working set aside, and tell the summariser what to keep."""

from helix.hooks import state
from helix.hooks.injection import defused
from helix.hooks.visit import Visit
from helix.hooks.working_set import working_set

INSTRUCTION = (
    "In the summary, keep the root causes, decisions and traps that were found and not yet stored "
    "in Helix, and the ids of the Helix notes that the work relies on. Leave out the text of "
    "those notes: Helix gives it again."
)


def handle(visit: Visit) -> str:
    lines, has_notes = working_set(visit), bool(visit.shown)
    visit.record(state.COMPACTED)
    if lines:
        return "\n".join((INSTRUCTION, "Keep this working set too:", *map(defused, lines)))
    return INSTRUCTION if has_notes else ""
