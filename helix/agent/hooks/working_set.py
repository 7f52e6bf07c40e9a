"""What a conversation is in the middle of, in a few lines."""

from helix.agent.hooks.context import HookContext
from helix.agent.hooks.errorlog import log_error
from helix.errors import HelixError
from helix.store.checkpoint import checkpoint_file, load_checkpoint
from helix.text.formatting import clip

MOST_FILES = 8
MOST_FAILURES = 2
LONGEST_LINE = 400
LONGEST_CHECKPOINT = 3_000


def working_set(context: HookContext) -> list[str]:
    conversation = context.conversation
    edited, read = conversation.active_files(MOST_FILES)
    lists = {"Files edited": edited, "Files read": read}
    lines = [f"{name}: {', '.join(paths)}" for name, paths in lists.items() if paths]
    for command, failures in list(conversation.failing.items())[-MOST_FAILURES:]:
        lines.append(f"Still failing: `{command}`, with {' '.join(failures[-1].error.split())}")
    return [clip(line, LONGEST_LINE) for line in lines]


def checkpoint_text(context: HookContext, size: int = LONGEST_CHECKPOINT) -> str:
    memory = context.memory
    try:
        checkpoint = load_checkpoint(checkpoint_file(memory.view().store, context.worktree))
    except HelixError as error:  # the notes are still worth giving
        log_error(memory.home, context.hook, error)
        return ""
    return clip(checkpoint.describe(memory.now()), size) if checkpoint else ""
