"""Keep a store's pieces of some files in step with those files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct, field, structs

from helix.entry.entry import Entry
from helix.entry.kinds import Document
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.store.home import GLOBAL
from helix.store.paths import is_within, real_path
from helix.store.project import Project, find_project
from helix.text.categories import DECISIONS
from helix.text.formatting import plural
from helix.text.secrets import well_formed
from helix.transfer.bulk import Advance, chunks, unwatched
from helix.transfer.decoder import read_text
from helix.transfer.feed import file_types
from helix.transfer.feed.choices import restored, save_choices
from helix.transfer.feed.commands import feed_commands
from helix.transfer.feed.continuity import continued, hashes_of, is_deleted, revision
from helix.transfer.feed.history import commit_dates
from helix.transfer.feed.ledger import (
    WHOLE_PROJECT,
    FedFile,
    FedProject,
    changing_ledger,
    head_signature,
    read_ledger,
    signature_of,
    worktree_key,
)
from helix.transfer.feed.records import successions
from helix.transfer.feed.splitter import Passage, passages_of
from helix.transfer.omissions import EMPTY, counted, omission_lines
from helix.transfer.walk import walk_project
from helix.writer.writer import Writer

HIDDEN_GUIDE = ".github/CONTRIBUTING.md"
_NO_PROSE = "only headings or markup"

Reasons = dict[str, str]  # each path that was met, and why it is left out, or ""


class FedFiles(Struct):
    """What a feed of files did."""

    files: int = 0
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # files and folders, by reason
    fields_not_kept: Counter[str] = field(default_factory=Counter)  # of front matter, by name
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        counts = {"updated": self.updated, "removed": self.removed, "unchanged": self.unchanged}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        return f"fed {plural(self.files, 'file')}: {plural(self.added, 'entry')} added{rest}"

    def omissions(self) -> list[str]:
        return omission_lines(self.left_out, self.fields_not_kept)


def feed_paths(
    writer: Writer, paths: Iterable[str], advance: Advance = unwatched, encoding: str = ""
) -> FedFiles:
    """Feed files and folders, and drop the pieces of files that are gone from there."""
    reader = writer.reader
    named = list(dict.fromkeys(map(real_path, paths)))
    listing: Reasons = {}
    for path in named:
        if os.path.isdir(path):
            listing |= {found: why for found, why in _listing(path) if listing.get(found) != ""}
        elif os.path.exists(path):
            listing[path] = ""
        elif not any(pieces_of(reader, lost) for lost in _vanished(reader, path)):
            raise HelixError(f"cannot feed {reader.project.relative(path)}: there is no such file")
    report = _feed(writer, listing, named, advance, encoding)
    for path in named:
        # One empty file among others is ordinary, as in `helix feed *.py`.
        if os.path.isdir(path) or (listing.get(path) in (EMPTY, _NO_PROSE) and not report.files):
            reasons = Counter(why for found, why in listing.items() if is_within(found, path))
            if not reasons[""]:
                name = reader.project.relative(path)
                cause = counted(reasons) or "it has no files"
                report.problems.append(well_formed(f"{name}: nothing in it could be fed ({cause})"))
    return report


def feed_project(writer: Writer, advance: Advance = unwatched) -> FedFiles:
    """Feed the documents that describe the project."""
    project = writer.reader.project
    report = _feed(writer, _project_listing(project), [project.root], advance)
    report.notices += feed_commands(writer)
    with changing_ledger(writer) as ledger:
        writer.bind(writer.reader.view())
        main_head = head_signature(find_project(_main_root(writer.reader)))
        ledger.project = FedProject(worktree_key(project), main_head, takes_new_documents=True)
    return report


def feed_memory_folder(writer: Writer, folder: str, paths: list[str]) -> None:
    """Keep in step with these files of a client's own memory, which is only read.

    The capture job decides which of them are the project's, so the ledger does not have them.
    """
    listing = dict.fromkeys(map(real_path, paths), "")
    _feed(writer, listing, [real_path(folder)], unwatched, is_recorded=False)


def feed_again(writer: Writer, encodings: Mapping[str, str], gone: Iterable[str]) -> list[str]:
    """Feed files, each in its encoding, and drop the pieces of the `gone` ones. Give any problems.

    No other file's pieces are touched, and nothing comes back that the user has deleted.
    """
    report = FedFiles()
    passages = _read(writer, dict.fromkeys(encodings, ""), report, unwatched, encodings)
    earlier = [found for path in (*passages, *gone) for found in pieces_of(writer.reader, path)]
    _store(writer, passages, report, earlier, elsewhere=[], asked=set())
    return report.problems


def is_continued_in(writer: Writer, old_path: str, path: str, encoding: str) -> bool:
    """Whether a file has any of the pieces that were fed from another."""
    pieces = pieces_of(writer.reader, old_path)
    passages = _read(writer, {path: ""}, FedFiles(), unwatched, {path: encoding}).get(path, [])
    ids = {passage.entry.id for passage in continued(writer.reader, passages, pieces, {})}
    return any(piece.entry.id in ids for piece in pieces)


def project_documents(project: Project) -> list[str]:
    """The files that `helix init` feeds."""
    return [path for path, reason in _project_listing(project).items() if not reason]


def feedable_files(project: Project, folder: str) -> list[str]:
    """The files that `helix feed` or `helix init` may take from a folder."""
    files = [path for path, reason in _listing(folder) if not reason]
    return files + _hidden_guides(project)


def _project_listing(project: Project) -> Reasons:
    listing = dict(_listing(project.root))
    for path, reason in listing.items():
        if not (reason or file_types.is_about_project(project.relative(path))):
            listing[path] = "code" if file_types.is_code(path) else "not about the project"
    return listing | dict.fromkeys(_hidden_guides(project), "")


def _hidden_guides(project: Project) -> list[str]:
    guide = os.path.join(project.root, HIDDEN_GUIDE)
    return [guide] if os.path.isfile(guide) and real_path(guide) == guide else []


def _listing(folder: str) -> Iterator[tuple[str, str]]:
    for found in walk_project(folder):
        yield found.path, found.left_out or file_types.reason_not_to_feed(found.path)


def _vanished(reader: Reader, under: str = "/") -> list[str]:
    """The files that entries name, and that no longer exist."""
    names = reader.view().listed(keys.FILE)
    paths = (os.path.join(reader.project.root, name) for name in names)
    return [path for path in paths if is_within(path, under) and not os.path.exists(path)]


def pieces_of(reader: Reader, path: str) -> list[Found]:
    return reader.labelled(keys.ORIGIN + Document(reader.project.relative(path)).origin)


def _feed(
    writer: Writer,
    listing: Reasons,
    named: list[str],
    advance: Advance,
    encoding: str = "",
    is_recorded: bool = True,
) -> FedFiles:
    """Store what the listed files give now, and drop the other pieces from the `named` paths."""
    reader = writer.reader
    report = FedFiles()
    # Taken first, so that an edit made while a file is read is seen by the job.
    records = _records(reader.project, listing, named, encoding)
    passages = _read(writer, listing, report, advance, dict.fromkeys(listing, encoding))
    earlier = [found for path in passages for found in pieces_of(reader, path)]
    elsewhere: list[Found] = []  # of files that may have been renamed, though they were not named
    for lost in _vanished(reader):
        if any(is_within(lost, path) for path in named):
            earlier += pieces_of(reader, lost)
        else:
            elsewhere += pieces_of(reader, lost)
    asked = {reader.project.relative(path) for path in named}
    _store(writer, passages, report, earlier, elsewhere, asked)
    if passages and is_recorded and reader.view().store.scope != GLOBAL:
        with changing_ledger(writer) as ledger:
            main_root = _main_root(reader)
            for path in passages:
                name = reader.project.relative(path)
                main_signature = signature_of(os.path.join(main_root, name))
                ledger.files[name] = structs.replace(records[path], main_signature=main_signature)
    advance(len(passages), len(passages))
    return report


def _records(
    project: Project, listing: Reasons, named: list[str], encoding: str
) -> dict[str, FedFile]:
    """What the ledger is to say of each file that is to be fed."""
    records = {}
    named_paths = set(named)
    for path in (path for path, reason in listing.items() if not reason):
        holder = project.holder(path)
        key = worktree_key(holder if holder.identity == project.identity else project)
        scope = _scope(project.relative(path), path, named_paths)
        records[path] = FedFile(key, signature_of(path), scope=scope, encoding=encoding)
    return records


def _scope(name: str, path: str, named: set[str]) -> str:
    """The nearest `named` path at or above a file, spelled as the file's `name` is."""
    while path not in named and name not in ("", "/"):
        name, path = os.path.dirname(name), os.path.dirname(path)
    return name or WHOLE_PROJECT


def _main_root(reader: Reader) -> str:
    return reader.view().store.root() or reader.project.root


def _store(
    writer: Writer,
    passages: dict[str, list[Passage]],
    report: FedFiles,
    earlier: list[Found],
    elsewhere: list[Found],
    asked: set[str],
) -> None:
    """Write the passages over the pieces that they continue, and drop the other `earlier` ones."""
    reader = writer.reader
    remembered = read_ledger(reader.view().store)
    read = [*chain(*passages.values())]
    current = continued(reader, read, earlier + elsewhere, remembered.hashes)
    # What the user has deleted comes back only if they name its file.
    deleted = {p.entry.id for p in current if is_deleted(reader, p.entry.id)}
    wanted = [p for p in current if p.entry.file in asked or p.entry.id not in deleted]
    if back := sum(p.entry.id in deleted for p in wanted):
        report.notices.append(
            f"brought back {plural(back, 'entry')} that you had deleted, as naming a file does; "
            "feeding its folder does not"
        )
    revised = filter(None, (revision(reader, passage) for passage in wanted))
    fresh = [restored(reader.view(), entry, remembered) for entry in revised]
    report.unchanged = len(current) - len(fresh)
    ids = {passage.entry.id for passage in current}
    gone = [old.entry for old in earlier if old.view is reader.view() and old.entry.id not in ids]
    if gone:
        save_choices(writer, (piece for piece in gone if not piece.modified))
    _write(writer, fresh, gone, report)
    if current:
        with changing_ledger(writer) as ledger:
            for passage, stored in zip(read, current, strict=True):
                ledger.hashes[stored.entry.id] = hashes_of(passage)
                ledger.choices.pop(stored.entry.id, None)
    if fresh or gone:
        _link_records(writer)


def _read(
    writer: Writer,
    listing: Reasons,
    report: FedFiles,
    advance: Advance,
    encodings: Mapping[str, str],
) -> dict[str, list[Passage]]:
    """The passages of each file that could be read. One that gives none gets its reason."""
    reader = writer.reader
    draft = writer.draft(reader.view())
    files = [path for path, reason in listing.items() if not reason]
    passages: dict[str, list[Passage]] = {}
    dates = commit_dates(reader.project, files)
    for done, path in enumerate(files):
        advance(done, len(files))
        try:
            text = read_text(path, encodings[path], report.notices)
            passages[path] = passages_of(draft, path, text, report.fields_not_kept, dates.get(path))
        except HelixError as error:
            name = reader.project.relative(path)
            report.problems.append(well_formed(str(error).replace(path, name)))
            continue
        if passages[path]:
            report.files += 1
        else:
            listing[path] = _NO_PROSE if text.strip() else EMPTY
    report.left_out.update(filter(None, listing.values()))
    report.notices = [*map(well_formed, report.notices), *draft.notices()]
    return passages


def _write(writer: Writer, fresh: list[Entry], gone: list[Entry], report: FedFiles) -> None:
    view = writer.reader.view()
    gone_ids = {entry.id for entry in gone}
    for chunk in chunks([*fresh, *gone]):
        with writer.changing(view) as change:
            for entry in chunk:
                stored = view.get(entry.id)
                if stored and stored.modified:
                    continue  # once edited, it is the user's own
                if entry.id in gone_ids:
                    change.withdraw(entry.id)
                    report.removed += 1
                    continue
                change.add(entry)
                if stored:
                    report.updated += 1
                else:
                    report.added += 1
        report.notices += change.notices()


def _link_records(writer: Writer) -> None:
    """Link each decision record to those it supersedes, which may have been fed earlier."""
    view = writer.reader.view()
    rows = set(view.labelled(keys.TAG + DECISIONS.tag)) & set(view.rows(keys.DOCUMENTS))
    older = successions(view.entries(rows))
    with writer.changing(view) as change:
        for entry in view.entries(view.rows_of(older)):
            if entry.supersedes != older[entry.id] and not entry.modified:
                change.replace(entry.changed(supersedes=older[entry.id]))
