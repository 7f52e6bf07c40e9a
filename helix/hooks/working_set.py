"""What a conversation is in the middle of, in a few lines."""

from helix.checkpoint import load_checkpoint
from helix.errors import HelixError
from helix.hooks.errorlog import log_error
from helix.hooks.visit import Visit
from helix.render import clip

MOST_FILES = 8
MOST_FAILURES = 2
LONGEST_LINE = 400
LONGEST_CHECKPOINT = 3_000


def working_set(visit: Visit) -> list[str]:
    conversation = visit.conversation
    edited, read = conversation.at_hand(MOST_FILES)
    lists = {"Files edited": edited, "Files read": read}
    lines = [f"{name}: {', '.join(paths)}" for name, paths in lists.items() if paths]
    for command, failures in list(conversation.failing.items())[-MOST_FAILURES:]:
        lines.append(f"Still failing: `{command}`, with {' '.join(failures[-1].error.split())}")
    return [clip(line, LONGEST_LINE) for line in lines]


def checkpoint_text(visit: Visit, size: int = LONGEST_CHECKPOINT) -> str:
    memory = visit.memory
    try:
        checkpoint = load_checkpoint(memory.view().store)
    except HelixError as error:  # the notes are still worth giving
        log_error(memory.home, visit.hook, error)
        return ""
    return clip(checkpoint.describe(memory.now()), size) if checkpoint else ""
