"""Find a conversation by what the user calls it, in every store and among the transcripts."""

import contextlib
import os
import re

from msgspec import Struct

from helix import clock
from helix.clients import all_clients, present_path, transcripts_in
from helix.clients.exchange import Transcript
from helix.clients.lines import start_of
from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.ids import conversation_key, conversation_name, forgotten_id
from helix.entry.kinds import Episode, Fix
from helix.errors import HelixError
from helix.index.sightings import SIGHTINGS
from helix.index.view import View
from helix.store import inbox, journal
from helix.store.home import Home
from helix.text.secrets import quoted
from helix.writer.erasure import captured_in, captured_in_copies
from pipelines.capture.lineage import UNKNOWN_PARENT, lineage_of, name_of, read_transcript

SHORTEST_PREFIX = 8
SNIFFED_BYTES = 1 << 18  # of a transcript, within which a fork repeats some row of its parent
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

Transcripts = dict[str, Transcript]  # by their paths


class Traces(Struct, frozen=True):
    """All that this machine knows of a conversation."""

    conversation: str
    names: tuple[str, ...]  # to be marked: it, its forks, and the `#id` of its own exchanges
    parents: tuple[str, ...]  # which stay
    forks: tuple[str, ...]
    transcripts: tuple[str, ...]  # the paths of its own, and of its forks'
    stores: set[str]  # the paths of those that hold something of it
    stored: list[str]  # the ids of the notes that were stored in it
    minutes: range  # in which it was under way
    is_known: bool


class _Family(Struct, frozen=True):
    parents: tuple[str, ...] = ()
    forks: dict[str, str] = {}  # by the paths of their transcripts
    openings: tuple[str, ...] = ()  # the names by which any other fork is known


def trace(home: Home, views: list[View], given: str) -> Traces:
    held = {view.store.path: _captured(view) for view in views}
    entries = [entry for each in held.values() for entry in each]
    name = given.strip().removeprefix("#").removeprefix("conversation:").partition("#")[0]
    conversation = _conversation(name, entries, views)
    own = [entry for entry in entries if entry.conversation == conversation]
    transcripts = _transcripts(conversation, views)
    paths = journal.journals_named(home, conversation)
    journals = [line for path in paths for line in journal.lines_of(path)]
    # What told it from its parent went when it was first forgotten, and the markers are there.
    is_marked = any(view.is_dismissed(forgotten_id(conversation)) for view in views)
    family = _Family() if is_marked else _family(home, conversation, own, transcripts, views)
    names = joined(
        [conversation], family.forks.values(), family.openings, _nameless_fixes(entries, journals)
    )
    return Traces(
        conversation,
        names,
        family.parents,
        tuple(family.forks.values()),
        (*transcripts, *family.forks),
        {path for path, each in held.items() if any(_is_from(entry, names) for entry in each)},
        [name for kind, _, *ids in journals if kind == journal.STORED for name in ids],
        _minutes(own, transcripts),
        is_known=bool(own or transcripts or journals or is_marked),
    )


def unseen(conversation: str) -> str:
    """The name whose marker says that a conversation was forgotten before its start was known."""
    return f"unseen {conversation}"


def _is_from(entry: Entry, names: tuple[str, ...]) -> bool:
    is_taught = any(conversation_key(name) in entry.teachers for name in names)
    return is_taught or not set(names).isdisjoint(entry.forgotten_with)


def _captured(view: View) -> list[Entry]:
    copies = captured_in_copies(view).values()
    return [entry for each in (*copies, captured_in(view)) for entry in each.values()]


def _conversation(name: str, entries: list[Entry], views: list[View]) -> str:
    """The conversation with this id or the start of it, or with this episode, in any case."""
    wanted = name.lower()
    if latest := next((e for e in entries[::-1] if e.id == wanted and e.conversation), None):
        if latest.lesson:  # more likely a slip than the wish to erase a whole conversation
            raise HelixError(
                f"#{wanted} is a lesson, which `helix edit delete {wanted}` deletes; to erase the "
                f"whole conversation that it quotes, run `helix forget {latest.conversation}`"
            )
        return latest.conversation
    known = {name for entry in entries for name in (entry.conversation, *entry.forked_from)}
    tables = (table.open(view.store) for view in views for table in SIGHTINGS)
    known |= {each.conversation for table in tables for each in table.all().values()}
    known |= {each.session for each in _transcripts(name, views, is_start=True).values()}
    fitting = {each for each in known if each and each.lower() == wanted}
    if not fitting and len(wanted) >= SHORTEST_PREFIX:
        fitting = {each for each in known if each.lower().startswith(wanted)}
    if len(fitting) > 1:
        raise HelixError(f"{quoted(name)} fits several conversations: {', '.join(sorted(fitting))}")
    if not (fitting or re.fullmatch(_UUID, wanted)):  # a whole id may be of one on another machine
        raise HelixError(
            f"no conversation is called {quoted(name)}; give an episode's id, or one "
            "that `helix forget --list` shows"
        )
    return fitting.pop() if fitting else wanted


def _transcripts(name: str, views: list[View], is_start: bool = False) -> Transcripts:
    """The transcripts of the conversation with this id, or this start of one."""
    spellings = {name, name.lower()} if len(name) >= SHORTEST_PREFIX else set()
    paths = [p for client in all_clients() for s in spellings for p in client.transcripts_named(s)]
    cursors = (cursor for view in views for cursor in inbox.cursors(view.store))
    waiting = (c.path for c in cursors if conversation_name(c.session).lower() == name.lower())
    paths += map(present_path, waiting)
    found = _read(paths)
    return {path: each for path, each in found.items() if is_start or each.session == name}


def _read(paths: list[str]) -> Transcripts:
    found = {}
    for path in dict.fromkeys(paths):
        with contextlib.suppress(HelixError, OSError):  # the client may have removed it
            found[path] = read_transcript(path)
    return {path: transcript for path, transcript in found.items() if transcript.whole}


def _family(
    home: Home, conversation: str, own: list[Entry], transcripts: Transcripts, views: list[View]
) -> _Family:
    named = (_parents(home, each, views) for each in transcripts.values())
    parents = joined(*(entry.forked_from for entry in own), *named)
    relatives = _relatives(transcripts)
    keys = _own_keys(transcripts, _theirs(parents, transcripts, relatives, views))
    forks = {
        path: each.session
        for path, each in relatives.items()
        if each.session not in (conversation, *parents) and any(e.key in keys for e in each.whole)
    }
    openings = joined(
        (name_of(e) for each in transcripts.values() for e in each.whole if e.key in keys),
        () if parents else (name for entry in own for name in _exchanges_of(entry)),
        () if transcripts or any(entry.opening for entry in own) else [unseen(conversation)],
    )
    return _Family(parents, forks, openings)


def _minutes(own: list[Entry], transcripts: Transcripts) -> range:
    exchanges = (exchange for each in transcripts.values() for exchange in each.whole)
    times = [clock.from_unix(at) for each in exchanges for at in (each.began, each.ended) if at]
    times += (entry.date for entry in own)
    return range(min(times, default=0), max(times, default=-1) + 1)


def _parents(home: Home, transcript: Transcript, views: list[View]) -> tuple[str, ...]:
    """A conversation's parents. Where they are a guess, one that has gone on may be its fork."""
    lineage = lineage_of(home, transcript, views)
    keys, doubtful = {exchange.key for exchange in transcript.whole}, set()
    for name in lineage.parents if lineage.is_guess else ():
        if any(each.whole[-1].key not in keys for each in _transcripts(name, views).values()):
            doubtful.add(name)
    return lineage_of(home, transcript, views, doubtful).parents if doubtful else lineage.parents


def _theirs(
    parents: tuple[str, ...], own: Transcripts, relatives: Transcripts, views: list[View]
) -> list[Transcript] | None:
    """The transcripts that a conversation was forked from, or None if they are not here."""
    if not parents:
        return []
    if parents[-1] != UNKNOWN_PARENT:
        return list(_transcripts(parents[-1], views).values()) or None
    made = max((transcript.made for transcript in own.values()), default=0.0)
    return [each for each in relatives.values() if each.made <= made]


def _own_keys(own: Transcripts, theirs: list[Transcript] | None) -> set[str]:
    """The keys of the exchanges that no parent has, by which any later fork is known."""
    if theirs is None:  # it cannot be told where the fork begins
        return set()
    keys: set[str] = set()
    for transcript in own.values():
        session = transcript.session
        keys.update(each.key for each in transcript.whole if each.session == session)
    return keys - {exchange.key for each in theirs for exchange in each.whole}


def _relatives(own: Transcripts) -> Transcripts:
    """The transcripts beside these that share an exchange with them."""
    shared = {exchange.key.encode() for each in own.values() for exchange in each.whole}
    beside = {path for each in own for path in transcripts_in(os.path.dirname(each))}
    return _read([path for path in sorted(beside - own.keys()) if shared & _ids_in(path)])


def _ids_in(path: str) -> set[bytes]:
    return set(re.findall(_UUID.encode(), start_of(path, SNIFFED_BYTES)))


def _exchanges_of(entry: Entry) -> list[str]:
    names = entry.forgotten_with if isinstance(entry.provenance, Episode) else ()
    return [name for name in names if name.startswith("#")]


def _nameless_fixes(entries: list[Entry], journals: list[list[str]]) -> list[str]:
    """The fixes that name no conversation, as those of Helix 0.3 do, for this one's errors."""
    errors = {Fix(signature=f[3]) for f in journals if f[0] == journal.FAILED and len(f) > 3}
    fixes = (entry for entry in entries if isinstance(entry.provenance, Fix))
    return [f"#{fix.id}" for fix in fixes if fix.provenance in errors and not fix.conversation]
