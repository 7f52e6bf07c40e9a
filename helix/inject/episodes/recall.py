"""What the hooks do about conversations: point the workers to this one, and recall others."""

import contextlib
import os
from itertools import islice

from msgspec import structs

from helix import clock
from helix.entry.kinds import Episode
from helix.errors import HelixError
from helix.index.reader import Found
from helix.inject.context import HookContext
from helix.inject.episodes import matches
from helix.inject.injection import CUT, LEFT_OUT_CHARACTERS, characters_in, mark_shown, present
from helix.search import render
from helix.search.hits import Offer
from helix.search.query import Query
from helix.search.search import search
from helix.store import inbox
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL
from helix.store.journal import EPISODE, POINTER
from helix.store.project import DETACHED
from helix.store.switches import note_switches
from helix.text.explanations import opens_as_receipt
from helix.text.formatting import clip, fitting
from helix.text.periods import local_day

MOST_RECALLED = 4  # in one conversation, between compactions
MOST_POINTED = 5
HEADER_CHARACTERS = 130
LEAST_ROOM = 350
USUAL_CHARACTERS = 1_300  # only a whole ending is worth more
REQUEST_CHARACTERS = 160
SAID_CHARACTERS = 240
LEAST_REASON = 200
MOST_SAID = 3
MOST_LOOKED_BACK = 12


def point_to_transcript(context: HookContext) -> None:
    """Point the workers to the transcript, unless it is of the home folder, which is no project."""
    reader, path = context.reader, context.event.text("transcript_path")
    store = reader.view().store
    try:
        settings = reader.config.capture
        if not settings.enabled:  # perhaps by hand, and `helix init` must know of this time
            note_switches(reader.home, store)
    except (HelixError, OSError):  # the settings may have been meant to turn it off
        return
    if store.scope == GLOBAL or not (path.endswith(".jsonl") and os.path.isabs(path)):
        return
    # The client makes the transcript's own folder only with the first turn.
    if settings.enabled and os.path.isdir(os.path.dirname(os.path.dirname(path))):
        with contextlib.suppress(OSError):  # in a read-only home, the notes are still worth giving
            if inbox.point_to(store, path, context.event.text("session_id")):
                reader.home.bind(store, reader.project)
                ensure_daemon(reader.home)


def recalled(context: HookContext, prompt: str, room: int) -> list[str]:
    """The blocks that tell how an earlier conversation on the prompt's matter ended.

    An episode that was amended comes after its amendment, and never without it.
    """
    if room < LEAST_ROOM or context.conversation.recalled >= MOST_RECALLED:
        return []
    match = matches.on_prompt(
        context.reader,
        prompt,
        context.worktree.branch,
        lambda found: _is_own(context, found) or found.entry.muted,
    )
    if not match:
        return []
    story = match.episodes
    if not match.is_clear:
        if len(context.conversation.pointed) >= MOST_POINTED:
            return []
        return _pointer(context, [(story[0], "Recent work nearby")], "is nearby")
    offers = []
    left = room - LEFT_OUT_CHARACTERS
    for found in story:
        is_amended = found is not story[0]
        if found.entry.id not in context.shown and left >= LEAST_ROOM - LEFT_OUT_CHARACTERS:
            reason = (
                f"earlier; #{story[0].entry.id} came back to it" if is_amended else "how it ended"
            )
            body = _ending(matches.episode_of(found), left - HEADER_CHARACTERS)
            offers.append(Offer(found, EPISODE, reason, body))
            left -= len(body) + HEADER_CHARACTERS
    return present(context, offers, room)


def looked_back(context: HookContext, query: Query, room: int) -> list[str]:
    """A line for each thing that was done in a period."""
    reader = context.reader
    done = structs.replace(query, episodes=True, limit=MOST_LOOKED_BACK, related=False)
    hits = [hit for hit in search(reader, done).hits if not _is_own(context, hit)]
    lines = (
        f"{local_day(hit.entry.date):%a %Y-%m-%d}: #{hit.entry.id} {render.gist(hit.entry)}"
        for hit in hits
    )
    kept = fitting(lines, room)
    offers = (Offer(hit, POINTER, "of that period") for hit in hits)
    mark_shown(context, list(zip(offers, map(len, kept), strict=False)))
    return kept


def last_on_branch(context: HookContext) -> list[str]:
    """A line on the last thing that another conversation did on this branch."""
    branch = context.worktree.branch
    found = matches.on_branch(context.reader, "" if branch == DETACHED else branch)
    where = "here" if branch in ("", DETACHED) else "on this branch"
    candidates = [(each, f"Last done {where}") for each in found]
    return _pointer(context, candidates, "the branch's latest")


def changed_before(context: HookContext, path: str, names: list[str]) -> list[str]:
    """A line on the last conversation that changed one of these definitions in a file."""
    found = islice(matches.changing(context.reader, path, names), matches.MOST_READ)
    candidates = [(each, f"{name} was changed") for each, name in found]
    return _pointer(context, candidates, f"changed {path}")


def _pointer(context: HookContext, candidates: list[tuple[Found, str]], reason: str) -> list[str]:
    """A line on the first episode from another conversation, unless it was named already."""
    for found, lead in candidates:
        if not (_is_own(context, found) or found.entry.muted):
            entry, age = found.entry, clock.age(found.entry.date, context.reader.now())
            line = f"{lead}, {age}: #{entry.id} {render.gist(entry)}"
            is_new = context.conversation.is_new(context.agent, entry.id, POINTER)
            offer = Offer(found, POINTER, reason)
            return [line] if is_new and mark_shown(context, [(offer, len(line))]) else []
    return []


def _is_own(context: HookContext, found: Found) -> bool:
    """Whether an episode is from this very conversation."""
    session = context.event.text("session_id")
    return found.entry.conversation == session or found.entry.id in context.conversation.episodes


def _ending(episode: Episode, room: int) -> str:
    """The conclusion, whole if it fits, with the request, the reason and what the user said."""
    request = _indented(f"Request: {clip(episode.request, REQUEST_CHARACTERS)}")
    afterwards = [
        _indented(f"User, afterwards: {clip(said, SAID_CHARACTERS)}")
        for said in episode.afterwards[-1:]
    ]
    conclusion = _indented(f"Conclusion: {episode.conclusion}")
    left = room - characters_in((request, *afterwards))
    spare = left - len(conclusion)
    gives_way = spare < 0 or opens_as_receipt(episode.conclusion)
    why = _reason(episode, max(spare, left // 2) if gives_way else spare)
    left -= characters_in(why)
    if len(conclusion) > left:
        left = min(left, USUAL_CHARACTERS - characters_in((request, *why)))
        conclusion = clip(conclusion, max(left * 3 // 4, 80) - len(CUT)) + CUT
    said = (_indented(f"User: {clip(each, SAID_CHARACTERS)}") for each in episode.steering[::-1])
    insisted = fitting(islice(said, MOST_SAID), min(left, USUAL_CHARACTERS) - len(conclusion))
    return "\n".join((request, *why, *insisted[::-1], conclusion, *afterwards))


def _reason(episode: Episode, room: int) -> list[str]:
    """The passage that says why, on one line, unless the conclusion does."""
    if room < LEAST_REASON or not (reason := render.reason_of(episode)):
        return []
    size = min(room - len(reason.label) - 5, render.REASON_CHARACTERS)
    return [f"  {reason.line(size)}"]


def _indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.splitlines() if line.strip())
