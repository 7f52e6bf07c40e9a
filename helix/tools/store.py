"""The `store` and `batch` tools."""

from collections.abc import Sequence

from msgspec import Struct, structs

from helix import render
from helix.code.anchor import fingerprint
from helix.dates import parse_date
from helix.errors import HelixError
from helix.home import GLOBAL
from helix.index.view import View
from helix.log.entry import Entry
from helix.memory import Found, Memory
from helix.search.similar import similar_entries
from helix.tools.arguments import BatchArguments, StoreArguments
from helix.tools.reply import BODY_CHARACTERS, Reply
from helix.writing.change import Change, changing_all
from helix.writing.links import link_target, pinned

MOST_WARNINGS = 5


class Saved(Struct, frozen=True):
    found: Found
    is_new: bool

    @property
    def place(self) -> str:
        shared = " (global)" if self.found.view.store.scope == GLOBAL else ""
        return f"{self.found.entry.topic}[{self.found.position}]{shared}"


def store(memory: Memory, arguments: StoreArguments) -> Reply:
    [saved], reply = _save(memory, [arguments])
    entry = saved.found.entry
    if not saved.is_new:
        reply.text = f"already stored in {saved.place} #{entry.id}; pass force to store a copy"
        return reply
    lines = [f"stored in {saved.place} #{entry.id}"]
    if not arguments.terse:
        if entry.supersedes:
            lines.append(f"supersedes {' '.join(f'#{old}' for old in entry.supersedes)}")
        if similar := similar_entries(memory, entry):
            lines.append("similar entries; if this corrects one, store it again with supersedes:")
            lines += (f"  {render.line(memory, hit)}" for hit in similar)
        reply.data["similar"] = [hit.entry.id for hit in similar]
    reply.text = "\n".join(lines)
    return reply


def batch(memory: Memory, arguments: BatchArguments) -> Reply:
    if not arguments.entries:
        raise HelixError('"entries" is empty; give a list of objects')
    wanted = [structs.replace(e, force=e.force or arguments.force) for e in arguments.entries]
    saved, reply = _save(memory, wanted)
    if arguments.verbose:
        lines = [f"#{s.found.entry.id} {'' if s.is_new else 'already in '}{s.place}" for s in saved]
        if sum(map(len, lines)) + len(lines) > BODY_CHARACTERS:
            lines = [f"#{s.found.entry.id}{'' if s.is_new else ' already stored'}" for s in saved]
        reply.text = "\n".join(lines)
    else:
        new = sum(each.is_new for each in saved)
        known = f"; {len(saved) - new:,} already stored" if new < len(saved) else ""
        reply.text = f"stored {render.plural(new, 'entry')}{known}"
    return reply


def _save(memory: Memory, wanted: Sequence[StoreArguments]) -> tuple[list[Saved], Reply]:
    written: list[tuple[View, Entry, bool]] = []
    views = list(dict.fromkeys(memory.view(each.scope) for each in wanted))
    with changing_all(memory, views) as changes:
        for number, each in enumerate(wanted):
            view = memory.view(each.scope)
            try:
                written.append((view, *_add(changes[views.index(view)], each)))
            except HelixError as error:
                where = f"entries[{number}]: " if len(wanted) > 1 else ""
                raise HelixError(f"{where}{error}") from None
    saved = [Saved(Found(view, view.history(e.id)[-1], e), new) for view, e, new in written]
    memory.stored += (each.found.entry.id for each in saved if each.is_new)
    links = [(link, link_target(memory, link, v)) for v, e, _ in written for link in e.links]
    broken = [f'warning: the link "{link[:80]}" is broken' for link, found in links if not found]
    notices = [notice for change in changes for notice in change.notices()]
    return saved, Reply(
        "",
        entries=[each.found for each in saved],
        data={"stored": sum(each.is_new for each in saved)},
        used=[found for _, found in links if found],
        notices=notices + broken[:MOST_WARNINGS],
    )


def _add(change: Change, wanted: StoreArguments) -> tuple[Entry, bool]:
    memory = change.memory
    entry = change.screened(_entry(memory, change.view, wanted))
    copies = [] if wanted.force else change.copies(entry)
    for copy in copies:
        # A fact that was superseded and is true again is news, and not a copy.
        if copy.id in entry.supersedes or memory.successor(copy.id):
            continue
        if not set(entry.supersedes) <= set(copy.supersedes):
            both = tuple(dict.fromkeys((*copy.supersedes, *entry.supersedes)))
            return change.replace(copy.changed(supersedes=both)), True
        return copy, False
    if entry.source and change.view.store.scope != GLOBAL:
        entry = entry.changed(anchor=fingerprint(memory.project.root, entry.source, entry.text))
    return change.add(entry), True


def _entry(memory: Memory, view: View, wanted: StoreArguments) -> Entry:
    superseded = []
    for name in _split(wanted.supersedes):
        if (old := link_target(memory, name, view)) is None:
            raise HelixError(
                f'"supersedes" names {name[:40]}, which is no entry; search for its id'
            )
        superseded.append(old.entry)
    inherited = superseded[0].topic if superseded and not wanted.source else ""
    return Entry(
        topic=wanted.topic or inherited,
        text=wanted.text,
        date=parse_date("date", wanted.date, memory.now()) if wanted.date else memory.now(),
        tags=wanted.tags,
        source=wanted.source,
        confidence=wanted.confidence,
        links=pinned(memory, view, _split(wanted.links)),
        supersedes=tuple(dict.fromkeys(old.id for old in superseded)),
    )


def _split(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for words in names for name in words.replace(",", " ").split())
