"""The `topics` actions that save an unfinished task, bring it back, and end it."""

from msgspec import structs

from helix import clock
from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import BODY_CHARACTERS, Reply
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.index.view import View
from helix.inject.episodes.resume import last_stop
from helix.store import files
from helix.store.checkpoint import (
    TOPIC,
    Checkpoint,
    DamagedCheckpointError,
    all_checkpoints,
    checkpoint_file,
    load_checkpoint,
    read_checkpoint,
    save_checkpoint,
    set_aside,
)
from helix.store.home import GLOBAL
from helix.text.formatting import clip
from helix.text.secrets import well_formed
from helix.writer.writer import Writer

LONGEST = 20_000


def save(writer: Writer, arguments: TopicsArguments) -> Reply:
    view = writer.reader.view(arguments.scope)
    masking = Masking(writer.masks)
    checkpoint = _wanted(writer.reader, view, arguments, masking)
    reply = _replace(writer, view, checkpoint, masking)
    reply.text = f"checkpoint saved: {clip(checkpoint.task)}"
    if reply.entries:
        reply.text += f"\nthe last task's checkpoint is now #{reply.entries[0].entry.id} in {TOPIC}"
    return reply


def resume(reader: Reader, arguments: TopicsArguments, conversation: str) -> Reply:
    """The checkpoint, or else where the branch's last conversation before this one stopped."""
    store = reader.view(arguments.scope).store
    try:
        named = [
            each
            for each in all_checkpoints(store)
            if each.branch and each.branch == arguments.topic
        ]
        checkpoint = named[0] if named else read_checkpoint(checkpoint_file(store, reader.worktree))
    except DamagedCheckpointError as error:
        warning = f"warning: {error}; the next checkpoint sets it aside"
        return Reply("no checkpoint", data={"checkpoint": None}, notices=[warning])
    if checkpoint is None:
        others = all_checkpoints(store)
        places = ", ".join(f"{each.branch} in {each.worktree}" for each in others if each.branch)
        hint = clip(f"there is one for {places}; give its branch as topic", BODY_CHARACTERS)
        stop = last_stop(reader, arguments.topic or reader.worktree.branch, conversation)
        text = f"no checkpoint\n{stop.describe(reader.now())}" if stop else "no checkpoint"
        return Reply(text, data={"checkpoint": None}, notices=[hint] if places else [])
    data = structs.asdict(checkpoint) | {"date": clock.iso(clock.stamp(checkpoint.date))}
    text = clip(checkpoint.describe(reader.now()), BODY_CHARACTERS)
    return Reply(text, data={"checkpoint": data})


def clear(writer: Writer, arguments: TopicsArguments) -> Reply:
    reply = _replace(writer, writer.reader.view(arguments.scope), None, Masking())
    reply.text = "no checkpoint"
    if reply.entries:
        reply.text = f"checkpoint cleared, and kept as #{reply.entries[0].entry.id} in {TOPIC}"
    return reply


def _wanted(reader: Reader, view: View, arguments: TopicsArguments, masking: Masking) -> Checkpoint:
    """A new checkpoint or, if no task is named, the present one with the given fields changed."""
    texts = (arguments.task, arguments.done, arguments.next, arguments.hypotheses)
    size = sum(map(len, (*texts, arguments.blocked, *arguments.files)))
    if size > LONGEST:
        raise HelixError(f"the checkpoint has {size:,} characters, and the limit is {LONGEST:,}")

    def clean(text: str) -> str:
        return " ".join(masking.text(text).split())

    def steps(text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, clean(text).split(";"))))

    task = clean(arguments.task)
    worktree = reader.worktree
    is_global = view.store.scope == GLOBAL
    base = Checkpoint(task) if task else load_checkpoint(checkpoint_file(view.store, worktree))
    if base is None:
        raise HelixError('"task" is missing; say what is being worked on')
    return Checkpoint(
        task=base.task,
        date=reader.now(),
        done=steps(arguments.done) or base.done,
        next=steps(arguments.next) or base.next,
        hypotheses=steps(arguments.hypotheses) or base.hypotheses,
        blocked=clean(arguments.blocked) or base.blocked,
        files=tuple(worktree.relative(p) for p in map(clean, arguments.files) if p) or base.files,
        worktree="" if is_global else well_formed(worktree.root),
        branch="" if is_global else well_formed(worktree.branch),
    )


def _replace(writer: Writer, view: View, new: Checkpoint | None, masking: Masking) -> Reply:
    """Save a new checkpoint, or with None remove the present one.

    Another task's checkpoint goes into the log, and is synced, before its file is given up.
    """
    reply = Reply("")
    while True:
        with writer.changing(view) as change:
            path = checkpoint_file(view.store, writer.reader.worktree)
            old = _present(view, path, reply)
            if old and not (new and new.task == old.task):
                entry = change.validated(old.as_entry())
                if not (kept := change.copies(entry)):
                    change.add(entry)
                    continue
                found = writer.reader.find(kept[-1].id, view.store.scope)
                reply.entries = [found] if found else []
            if new:
                writer.bind(view)
                save_checkpoint(path, new)
            else:
                files.remove(path)
            change.masking = masking
        reply.notices += change.notices()
        return reply


def _present(view: View, path: str, reply: Reply) -> Checkpoint | None:
    try:
        return read_checkpoint(path)
    except DamagedCheckpointError as error:
        reply.notices.append(f"warning: {error}, and is now {set_aside(view.store, path)}")
        return None
