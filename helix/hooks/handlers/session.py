"""SessionStart: the assembled context and any checkpoint, and after compaction the working set."""

import os
import re
import subprocess

from helix.hooks import layers, state
from helix.hooks.injection import FRAME_CHARACTERS, Offer, framed, is_current, mark_shown, present
from helix.hooks.visit import Visit
from helix.hooks.working_set import MOST_FILES, checkpoint_text, working_set
from helix.limits import SESSION_CHARACTERS
from helix.memory import Found
from helix.spiral.context import assemble

RESTORED_CHARACTERS = 3_000  # set aside for the notes that were in use before compaction
MOST_RESTORED = 20
MOST_FED = 4  # the agent can read the documents itself; the room need not be filled
GIT_SECONDS = 0.5
MOST_CHANGED_FILES = 30
_PLAIN_BRANCHES = ("main", "master", "trunk", "develop", "HEAD", "No")


def handle(visit: Visit) -> str:
    source = visit.event.text("source")
    compacted = source == "compact"
    if compacted:
        visit.record(state.COMPACTED)
    checkpoint = checkpoint_text(visit)
    if visit.shown and source == "resume":  # its notes are still in the transcript
        return framed(checkpoint)
    blocks = [checkpoint, *(working_set(visit) if compacted else ())]
    if not any(view.size for view in visit.memory.views):
        return framed(*blocks)
    room = SESSION_CHARACTERS - FRAME_CHARACTERS - sum(len(block) + 1 for block in blocks)
    restored = _in_use(visit) if compacted else []
    context = _context(visit, checkpoint, room - (RESTORED_CHARACTERS if restored else 0))
    return framed(*blocks, *present(visit, restored, room - len(context) - 1), context)


def _context(visit: Visit, checkpoint: str, characters: int) -> str:
    branch, changed = _git_status(visit.memory.project.root)
    edited, read = visit.conversation.at_hand(MOST_FILES)
    at_hand = tuple(dict.fromkeys((*edited, *read, *changed)))
    stems = (layers.stem_of(os.path.basename(path)) for path in at_hand)
    query = " ".join((branch, *checkpoint.splitlines()[1:], *stems)).strip()
    context = assemble(visit.memory, query, characters, at_hand, most_fed=MOST_FED)
    if context.entries:
        offers = [Offer(found, "context", "in the assembled context") for found in context.entries]
        mark_shown(visit, list(zip(offers, _sizes(context.text, context.entries), strict=True)))
    return context.text


def _sizes(text: str, entries: list[Found]) -> list[int]:
    """How much of the text each entry takes, and not a heading or a summary after it."""
    blocks = {block.partition(" ")[0]: len(block) for block in re.split(r"\n(?! )", text)}
    return [blocks.get(f"#{found.entry.id}", 0) for found in entries]


def _in_use(visit: Visit) -> list[Offer]:
    """The notes that the work itself brought up before compaction, the latest first."""
    memory = visit.memory
    earlier = visit.conversation.shown_earlier.get(visit.agent, {})
    ids = [entry_id for entry_id, hook in reversed(earlier.items()) if hook != visit.hook]
    return [
        Offer(found, "working set", "in use before compaction")
        for found in map(memory.find, ids[:MOST_RESTORED])
        if found and is_current(memory, found)
    ]


def _git_status(root: str) -> tuple[str, list[str]]:
    """The branch, if its name says something, and the changed files. Both may be left out."""
    options = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-C", root)
    status = ("status", "--porcelain", "--branch", "--no-renames", "--no-ahead-behind", "-z")
    try:
        done = subprocess.run(
            ["git", *options, *status],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return "", []
    head, *changes = done.stdout.decode("utf-8", "replace").split("\0")
    branch = head.removeprefix("## ").partition("...")[0].partition(" ")[0]
    paths = [change[3:] for change in changes if change and not change.endswith("/")]
    return "" if branch in _PLAIN_BRANCHES else branch, paths[:MOST_CHANGED_FILES]
