"""Forget a conversation: mark it, erase it from stores and sync folders, and say what is left."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from helix.clients.exchange import Transcript
from helix.entry.entry import Entry
from helix.entry.ids import conversation_key, hidden_id
from helix.errors import HelixError
from helix.index.forgotten import Forgotten
from helix.index.view import View
from helix.store import files
from helix.store.home import GLOBAL
from helix.text.formatting import plural
from helix.transfer.sync import syncer
from helix.transfer.sync.place import places_of
from helix.writer.change import Draft
from helix.writer.erasure import captured_in, erase_forgotten, every_store
from helix.writer.writer import Writer
from pipelines.capture.lineage import Lineage
from pipelines.capture.remains import remains_of
from pipelines.capture.traces import Traces, trace, unseen
from pipelines.capture.traps import learn_from_mistakes

SPARE_BYTES = 1 << 16
BEYOND_THE_FOLDER = "your other machines until they sync, and any history that its carrier keeps"
_IN_WORDS = {"sighting": "working record"}  # of its commands and requests
_UNFINISHED = "run this again once that is mended; the workers try too"


class Forgetting(Struct):
    """What forgetting a conversation did."""

    conversation: str
    entries: dict[str, str] = {}  # that were erased: by id, the noun of each
    revived: list[str] = []  # the ids of the lessons that its own had replaced
    kept: set[str] = set()  # the ids of the traps that now quote another conversation
    sightings: int = 0
    forks: set[str] = set()  # that went with it
    folders: set[str] = set()  # the sync folders that it was taken out of
    remains: list[str] = []  # where a copy may be left
    failures: list[str] = []

    @property
    def erased(self) -> Counter[str]:
        """How much was erased, by noun."""
        return Counter(self.entries.values()) + Counter(sighting=self.sightings)

    @property
    def copies(self) -> list[str]:
        """Where a copy may be left, on this machine and beyond it."""
        beyond = (f"beyond {path}: {BEYOND_THE_FOLDER}" for path in sorted(self.folders))
        return [*self.remains, *beyond]

    def lines(self) -> Iterator[str]:
        """The report in words."""
        counts = [plural(count, _IN_WORDS.get(noun, noun)) for noun, count in self.erased.items()]
        if self.failures:
            yield f"{self.conversation} is forgotten, but not all of it could be erased"
        elif counts:
            yield f"erased {', '.join(counts)} for good: all of {self.conversation}"
        else:
            yield f"Helix holds nothing of {self.conversation}, and will never capture it"
        yield from (
            f"the lesson #{name}, which it had replaced, holds again" for name in self.revived
        )
        yield from (
            f"the lesson #{name} stays, since another conversation taught it too"
            for name in sorted(self.kept)
        )
        yield from (f"with it went {name}, which shares its start" for name in sorted(self.forks))
        yield from (f"the sync folder {path} has none of it now" for path in sorted(self.folders))
        if self.copies:
            yield "A copy may remain in:"
            yield from (f"  {place}" for place in self.copies)


def forget_conversation(writer: Writer, name: str) -> Forgetting:
    """Forget a conversation for good. `name` is its id, the start of that, or an episode's id."""
    views = [view for _, view in every_store(writer)]
    traces = trace(writer.reader.home, views, name)
    _check_room(views, traces)
    # This one write is the fact. All that follows only carries it out.
    with writer.changing(writer.reader.view(GLOBAL)) as change:
        markers = set(change.forget(traces.names))
    report = Forgetting(traces.conversation, forks=set(traces.forks))
    for store_writer, view in every_store(writer):
        try:
            _clear(store_writer, view, markers if view is change.view else set(), report)
        except (HelixError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            cause = (cause or str(error)).removesuffix("; nothing changed")
            report.failures.append(f"text remains in {view.store.path} ({cause}); {_UNFINISHED}")
    unread = {store.path for store in writer.reader.home.store_folders()}
    unread -= {view.store.path for view in views}
    report.failures += (f"{path} cannot be read; run `helix doctor`" for path in sorted(unread))
    if not (traces.is_known or report.erased or report.failures):
        raise HelixError(
            f"this machine knows no conversation {traces.conversation}, so nothing was erased; "
            "one with that id will never be captured"
        )
    for store_writer, _ in every_store(writer):
        with contextlib.suppress(HelixError, OSError):  # the `traps` job does it too
            learn_from_mistakes(store_writer)
    report.forks.discard(traces.conversation)
    report.remains += remains_of(traces, [view for _, view in every_store(writer)], report.entries)
    return report


def hide_conversation(writer: Writer, name: str) -> list[Entry]:
    """Delete a conversation's entries and capture no more of it, in a way that can be undone."""
    with writer.changing(writer.reader.view()) as change:
        hidden = going_with(change, name)
        for entry in hidden:
            change.delete(entry.id)
        change.dismiss(hidden_id(name))
    return hidden


def going_with(draft: Draft, name: str) -> list[Entry]:
    """The live entries that hiding a conversation takes: its own, and lessons only it taught."""
    view = draft.view
    live = list(view.entries(view.rows_of({entry.id for entry in captured_in(view).values()})))
    own = [entry for entry in live if entry.conversation == name]
    return [*own, *_losing_last_teacher(draft, live, name)]


def follow_into(writer: Writer, transcript: Transcript, lineage: Lineage) -> None:
    """Extend forgetting to a fork that was made since, or to the start of one that was not here."""
    view = writer.reader.view()
    forgotten = Forgotten(writer.reader, view)
    names = [transcript.session]
    if forgotten.has(unseen(transcript.session)) and not lineage.parents:
        names.append(lineage.opening)
    is_certain = forgotten.has(transcript.session, *lineage.of(transcript.session))
    if is_certain and not all(map(forgotten.has, names)):
        with writer.changing(view) as change:
            change.forget(names)
        erase_forgotten(writer, view)


def _losing_last_teacher(draft: Draft, live: list[Entry], name: str) -> Iterator[Entry]:
    """The lessons that a conversation taught, and whose other teachers are hidden or forgotten."""
    forgotten = draft.forgotten
    known = {entry.conversation for entry in captured_in(draft.view).values()}
    hidden = set(map(conversation_key, [name, *filter(forgotten.hides, known)]))
    for lesson in live:
        is_taught = conversation_key(name) in lesson.teachers
        if is_taught and all(map(forgotten.is_marked, set(lesson.teachers) - hidden)):
            yield lesson


def _check_room(views: list[View], traces: Traces) -> None:
    """Refuse before anything changes if the disk cannot hold a log while it is rewritten."""
    for view in views:
        if view.store.path in traces.stores:
            draft = files.draft_name(view.store.log)
            try:
                files.replace(draft, [*view.log.chunks(0, view.log.size), bytes(SPARE_BYTES)])
            except OSError as error:
                raise HelixError(
                    f"cannot write to {view.store.path}: {error.strerror}; nothing changed"
                ) from None
            files.remove(draft)


def _clear(writer: Writer, view: View, markers: set[str], report: Forgetting) -> None:
    erased = erase_forgotten(writer, view)
    # A lesson that another conversation taught too has lost only its earlier versions.
    kept = [entry for entry in erased.entries.values() if entry.lesson and view.get(entry.id)]
    gone = [entry for entry in erased.entries.values() if entry not in kept]
    report.kept |= {entry.id for entry in kept if not entry.teachers}  # `remains` has the writer's
    report.entries |= {entry.id: entry.kind.policy.noun for entry in gone}
    replaced = (old for entry in gone if entry.teachers for old in entry.supersedes)
    report.revived += (
        old for old in replaced if view.get(old) and not writer.reader.is_superseded(old)
    )
    shared = (entry.team_file for entry in gone if entry.team_file)
    report.remains += (f"the shared file .helix/{name}, and git's history" for name in shared)
    report.sightings += erased.sightings
    report.forks |= erased.conversations
    for folder, place in places_of(view.store).items():
        if not syncer.is_prepared(folder):
            cure = f"sync with it again in {view.store.root() or 'any folder'}"
            report.remains.append(f"the sync folder {folder}, which is missing; {cure}")
            continue
        ids = {*markers, *erased.markers, *erased.entries}
        for path in syncer.take_out_forgotten(writer, view, place, ids):
            report.remains.append(f"{path}, which is not downloaded; sync again once it is")
        report.folders.add(folder)
