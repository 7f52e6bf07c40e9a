"""Keep a store's shared entries in step with the `.helix/` of each of the project's worktrees."""

import os
from collections.abc import Iterable
from itertools import chain

from helix.entry.entry import TEAM, Entry
from helix.entry.history import (
    TEXT,
    History,
    as_stored,
    edit_of,
    history_of,
    is_as_in,
    joined,
    with_history,
    with_part,
)
from helix.entry.ids import id_for, revision_name
from helix.entry.kinds import Author
from helix.entry.merge import Merged, merge
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.index.versions import our_version
from helix.index.view import View
from helix.store import files, layout
from helix.text.secrets import well_formed
from helix.transfer.team import shared_file, status
from helix.writer.change import Change, Draft
from helix.writer.writer import Writer

MOST_FILES = 2_000


def catch_up(writer: Writer) -> None:
    """Take in the files that have changed, so that a write starts from what the team has."""
    if status.is_behind(writer.reader):
        follow(writer, status.roots_of(writer.reader))


def follow_if_shared(writer: Writer, restored: Iterable[Entry]) -> None:
    """Look at the files again for entries that are back. One may have gone in the meantime."""
    if any(entry.team_file for entry in restored):
        follow(writer, status.roots_of(writer.reader))


def follow(writer: Writer, roots: list[str]) -> None:
    """Take the files in. An entry whose file is damaged stays, and the status says why."""
    view, paths = writer.reader.view(), status.shared_paths(roots)
    signature, problems = status.signature_of(paths), list[str]()
    found, damaged = _read(writer.draft(view), paths, problems)
    last = status.team_status(view.store)
    seen = {name: {path: e.shared for path, e in each.items()} for name, each in found.items()}
    histories: dict[str, History] = {}
    with writer.changing(view) as change:
        ids = {given: _local_id(writer.reader, given) for given in found}
        for given, versions in found.items():
            stored, history = view.get(ids[given]), last.histories.get(given)
            # A sync may have brought a later version than the files here have.
            if not (stored and stored.team_file and seen[given] == last.seen.get(given)):
                entry = _current(versions, last.seen.get(given, {}), stored)
                history = _take(change, _with_local_ids(entry, ids), history)
            if history:
                histories[given] = history
        for entry in list(view.entries(view.labelled(keys.IN_TEAM))):
            if entry.id not in ids.values() and entry.team_file not in damaged:
                _let_go(change, entry)
    writer.bind(view)
    new = status.TeamStatus(signature, tuple(map(well_formed, problems)), seen, histories)
    files.write_json(view.store.file(layout.TEAM_STATUS), new)


def _read(
    draft: Draft, paths: list[str], problems: list[str]
) -> tuple[dict[str, dict[str, Entry]], set[str]]:
    """The entries by their files' ids and paths, and the names of the files that cannot be read."""
    found: dict[str, dict[str, Entry]] = {}
    damaged = set()
    if len(paths) > MOST_FILES:
        problems.append(f"only the first {MOST_FILES:,} files of {shared_file.FOLDER} are read")
    # A conflict copy has the longer name.
    for path in sorted(paths, key=lambda each: len(os.path.basename(each)))[:MOST_FILES]:
        try:
            entry = shared_file.read(path, problems)
            entry = draft.validated(entry.changed(date=min(entry.date, draft.reader.now())), path)
        except (HelixError, OSError) as error:
            problems.append(f"{path}: {str(error).replace(path, 'it')}")
            damaged.add(shared_file.name_of(path))
            continue
        versions, folder = found.setdefault(entry.id, {}), os.path.dirname(path)
        if first := next((each for each in versions if os.path.dirname(each) == folder), ""):
            problems.append(f"{path}: it is a copy of {os.path.basename(first)}, and is not read")
        else:
            digest = shared_file.with_text(entry.shared, entry.text)
            versions[path] = entry.changed(team_file=shared_file.name_of(path), shared=digest)
    return found, damaged


def _current(versions: dict[str, Entry], before: dict[str, str], stored: Entry | None) -> Entry:
    """Choose among worktrees' files: an edited one, the one in use, or the main worktree's."""
    edited = (e for path, e in versions.items() if before.get(path, e.shared) != e.shared)
    in_use = (e for e in versions.values() if stored and e.shared == stored.shared)
    return next(chain(edited, in_use, versions.values()))


def _local_id(reader: Reader, given: str) -> str:
    """The id of a file's entry here. If it claims that of a private entry, it gets another."""
    holders = (view.latest(given) for view in reader.views)
    while any(entry and not (entry.shared or entry.is_marker) for entry in holders):
        given = id_for(TEAM, given)
        holders = (view.latest(given) for view in reader.views)
    return given


def _with_local_ids(entry: Entry, ids: dict[str, str]) -> Entry:
    """A file's entry, which may link to or supersede only the other shared ones."""
    links = tuple(f"#{ids[name]}" for name in entry.linked_ids if name in ids)
    older = tuple(ids[name] for name in entry.supersedes if name in ids and name != entry.id)
    return entry.changed(id=ids[entry.id], links=links, supersedes=older)


def _take(change: Change, file: Entry, known: History | None) -> History | None:
    """Take a file's entry in, and give the history that the file's next change will follow."""
    ours = our_version(change.view, file.id)
    if ours is None:
        return history_of(change.add(_with_author(file, change.view.latest(file.id))))
    if ours.is_marker:  # the user has deleted it here
        return None
    theirs = _as_version_of(ours, file, change.view)
    is_edited = shared_file.is_edited(ours)
    # Its file is back, as on an old branch, and the text that it has by now is private.
    is_back = is_edited and not ours.team_file
    base = known if known and is_as_in(known, ours, "shared") and not is_back else None
    if ours.shared == file.shared and not is_back:
        if ours.team_file != file.team_file:
            change.put(as_stored(ours).changed(team_file=file.team_file))
        is_untouched = not is_edited and ours.changes["shared"] == ours.revision
        return history_of(with_history(theirs, history_of(ours))) if is_untouched else base

    theirs = edit_of(base or _unknown_base(change.view, ours, is_edited), theirs)
    merged = merge([ours, theirs], preferred_text=theirs.text)
    entry = with_part(merged.entry, "shared", theirs).changed(team_file=file.team_file)
    change.take(Merged(entry, merged.conflict_copies))
    return history_of(theirs)


def _unknown_base(view: View, ours: Entry, is_edited: bool) -> History:
    """Stand in for a file's lost history, by the version that took the file in.

    If the log no longer has that, the file knew all of ours, but for a text that was never shared.
    """
    logged = (each for each in view.entries(view.versions(ours.id)) if each.shared == ours.shared)
    first = next(logged, ours)
    if ours.team_file and not shared_file.is_edited(first):
        return history_of(our_version(view, ours.id, revision=first.revision) or first)
    unseen = (ours.revision, ours.changes[TEXT]) if is_edited else ()
    seen = tuple(revision for revision in ours.lineage if revision not in unseen)
    return History(revision_name(ours.lineage), seen)


def _as_version_of(ours: Entry, file: Entry, view: View) -> Entry:
    """A file's entry with what no file holds, such as its author's ties to private entries."""

    def is_private(other: str) -> bool:
        return ours.own and not ((last := view.latest(other)) and last.team_file)

    version = file.changed(
        date=ours.date,
        modified=ours.modified,
        links=joined(file.links, (link for link in ours.links if is_private(link[1:]))),
        supersedes=joined(file.supersedes, filter(is_private, ours.supersedes)),
        branch=ours.branch,
        muted=ours.muted,
        own=ours.own,
    )
    return _with_author(version, ours)


def _with_author(file: Entry, known: Entry | None) -> Entry:
    """A file's entry as the repository's, unless it has the wording that was given or accepted."""
    is_unchanged = known and known.wording == file.wording
    return file.said_by(known.author if known and is_unchanged else Author.REPOSITORY)


def _let_go(change: Change, entry: Entry) -> None:
    """End an entry whose file is gone. What was written here stays, in private."""
    if entry.own or shared_file.is_edited(entry):
        change.put(entry.changed(team_file="", own=True).said_by(entry.author))
    else:
        change.withdraw(entry.id)
