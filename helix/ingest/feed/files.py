"""Keep a store's pieces of some files in step with those files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from helix import clock
from helix.code.anchor import fingerprint
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.view import View
from helix.ingest.bulk import Advance, chunks, unwatched
from helix.ingest.decoding import read_text
from helix.ingest.feed import kinds
from helix.ingest.feed.code import split_code
from helix.ingest.feed.documents import TRAIL, split_markdown, split_restructured
from helix.ingest.feed.pieces import Piece
from helix.ingest.feed.walk import walk
from helix.ingest.front_matter import split_front_matter
from helix.store.log.entry import FROM_FILE, Entry, id_for
from helix.text.formatting import plural
from helix.text.secrets import well_formed
from helix.writing.change import Change, changing

HIDDEN_GUIDE = ".github/CONTRIBUTING.md"


class FedFiles(Struct):
    files: int = 0
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        counts = {"updated": self.updated, "removed": self.removed, "unchanged": self.unchanged}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        return f"fed {plural(self.files, 'file')}: {plural(self.added, 'entry')} added{rest}"


def feed_paths(
    memory: Memory, paths: Iterable[str], advance: Advance = unwatched, encoding: str = ""
) -> FedFiles:
    """Feed files and folders, and drop the pieces of files that are gone from there."""
    files: list[str] = []
    gone: list[Entry] = []
    for path in map(os.path.realpath, paths):
        orphans = _orphans(memory, path)
        gone += orphans
        if os.path.isdir(path):
            files += filter(kinds.is_worth_feeding, walk(path))
        elif os.path.exists(path):
            files.append(path)
        elif not orphans:
            raise HelixError(f"cannot feed {memory.project.relative(path)}: there is no such file")
    return _feed(memory, list(dict.fromkeys(files)), gone, advance, encoding)


def feed_project(memory: Memory, advance: Advance = unwatched) -> FedFiles:
    """Feed the documents that describe the project."""
    project = memory.project
    files = filter(kinds.is_worth_feeding, walk(project.root))
    wanted = [path for path in files if kinds.is_about_project(project.relative(path))]
    guide = os.path.join(project.root, HIDDEN_GUIDE)
    if os.path.isfile(guide) and os.path.realpath(guide) == guide:
        wanted.append(guide)
    return _feed(memory, wanted, _orphans(memory, project.root), advance)


def split_file(path: str, text: str) -> Iterator[Piece]:
    if path.lower().endswith(kinds.RESTRUCTURED):
        return split_restructured(text)
    if kinds.is_document(path):
        return split_markdown(split_front_matter(text)[1])
    return split_code(path, text)


def _orphans(memory: Memory, under: str) -> list[Entry]:
    view = memory.view()
    gone: list[Entry] = []
    for name in view.listed(keys.FILE):
        path = os.path.join(memory.project.root, name)
        if f"{path}/".startswith(f"{under.rstrip('/')}/") and not os.path.exists(path):
            gone += _pieces_of(view, name)
    return gone


def _pieces_of(view: View, name: str) -> Iterator[Entry]:
    return view.entries(view.labelled(f"{keys.ORIGIN}{FROM_FILE}:{name}"))


def _feed(
    memory: Memory, files: list[str], earlier: list[Entry], advance: Advance, encoding: str = ""
) -> FedFiles:
    """Of the `earlier` pieces and those of these files, only what the files give now stays."""
    view, report = memory.view(), FedFiles()
    draft = Change(memory, view)  # never committed: it screens, so that no lock is held for that
    fresh: list[Entry] = []
    current: set[str] = set()
    for done, path in enumerate(files):
        advance(done, len(files))
        name = memory.project.relative(path)
        try:
            text = read_text(path, encoding, report.notices)
            entries = [draft.screened(entry) for entry in _entries(memory, path, name, text)]
        except HelixError as error:
            report.problems.append(well_formed(str(error).replace(path, name)))
            continue
        report.files += 1
        current.update(entry.id for entry in entries)
        earlier += _pieces_of(view, name)
        changed = list(filter(None, (_revision(memory, entry) for entry in entries)))
        report.unchanged += len(entries) - len(changed)
        fresh += changed
    report.notices = [*map(well_formed, report.notices), *draft.notices()]
    gone = {entry.id: entry for entry in earlier if entry.id not in current}
    _write(memory, fresh, list(gone.values()), report)
    advance(len(files), len(files))
    return report


def _entries(memory: Memory, path: str, name: str, text: str) -> Iterator[Entry]:
    if "\n" in name or well_formed(name) != name:
        raise HelixError(f"{name!r} has a name that no source can hold; rename it")
    saved = min(clock.from_unix(os.stat(path).st_mtime), memory.now())
    origin, topic = f"{FROM_FILE}:{name}", kinds.topic_of(name)
    seen: Counter[str] = Counter()
    for number, piece in enumerate(split_file(path.removesuffix(".gz"), text)):
        seen[piece.name] += 1
        source = f"{name}:{piece.line}"
        yield Entry(
            topic=topic,
            text=piece.text,
            date=saved,
            # The id outlives a change of text or of line, and so do the links to it and its uses.
            id=id_for(origin, piece.name, str(seen[piece.name])),
            tags=kinds.tags_of(name, piece.name.rpartition(TRAIL)[2], is_first=not number),
            source=source,
            origin=origin,
            anchor=fingerprint(memory.project.root, source, piece.text),
        )


def _revision(memory: Memory, entry: Entry) -> Entry | None:
    """What to write for this piece, if anything. Its topic, tags and links stay the user's."""
    stored = memory.find(entry.id)
    if stored is None:
        return entry
    old = stored.entry
    if old.modified or stored.view is not memory.view():
        return None
    date = old.date if old.text == entry.text else entry.date
    new = old.changed(text=entry.text, source=entry.source, anchor=entry.anchor, date=date)
    return new if new != old else None


def _write(memory: Memory, fresh: list[Entry], gone: list[Entry], report: FedFiles) -> None:
    view, gone_ids = memory.view(), {entry.id for entry in gone}
    for chunk in chunks([*fresh, *gone]):
        with changing(memory, view) as change:
            for entry in chunk:
                stored = view.get(entry.id)
                if stored and stored.modified:
                    continue  # once edited, it is the user's own
                if entry.id in gone_ids:
                    change.withdraw(entry.id)
                    report.removed += 1
                else:
                    change.add(entry)
                    report.updated += bool(stored)
                    report.added += not stored
        report.notices += change.notices()
