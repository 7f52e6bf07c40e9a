"""What a conversation is in the middle of, in a few lines."""

from helix.clock import DAY
from helix.errors import HelixError
from helix.inject.context import HookContext
from helix.inject.errorlog import log_error
from helix.store.checkpoint import all_checkpoints, checkpoint_file, load_checkpoint
from helix.text.formatting import clip

MOST_FILES = 8
LONGEST_LINE = 400
LONGEST_CHECKPOINT = 3_000


def working_set(context: HookContext) -> list[str]:
    """Lines on the files in use, and on the command that still fails."""
    conversation = context.conversation
    edited, read = conversation.active_files(MOST_FILES)
    lists = {"Files edited": edited, "Files read": read}
    lines = [f"{name}: {', '.join(paths)}" for name, paths in lists.items() if paths]
    # Once something has passed, that may have been the same work in a corrected form.
    if conversation.is_stuck:
        command, failure = next(reversed(conversation.failing.items()))
        lines.append(f"Still failing: `{command}`, with {' '.join(failure.error.split())}")
    return [clip(line, LONGEST_LINE) for line in lines]


def checkpoint_text(context: HookContext, size: int = LONGEST_CHECKPOINT) -> str:
    """This branch's checkpoint, or else the way to a recent one of the same worktree."""
    reader = context.reader
    store = reader.view().store
    try:
        checkpoint = load_checkpoint(checkpoint_file(store, context.worktree))
        others = [] if checkpoint else all_checkpoints(store)
    except (HelixError, OSError) as error:  # the notes are still worth giving
        log_error(reader.home, context.hook, error)
        return ""
    if checkpoint:
        return clip(checkpoint.describe(reader.now()), size)
    for other in others:  # the task may have gone on in a new branch
        if other.worktree == context.worktree.root and reader.now() - other.date < DAY:
            return clip(
                f"`topics action=resume topic={other.branch}` gives that branch's checkpoint", size
            )
    return ""
