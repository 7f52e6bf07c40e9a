"""Keep the trails of a store's entries current, looking only at the files that changed."""

import os
from collections.abc import Callable, Iterable, Iterator

from msgspec import field

from helix.code.history import Branches, Moves
from helix.code.locator import Trail, follow
from helix.entry.entry import Entry
from helix.git import Git, GitError
from helix.index import keys
from helix.index.derived import ANCHORS, Place, TableRecord
from helix.index.table import Table
from helix.index.view import View
from helix.store import files, layout
from helix.store.home import GLOBAL, Store
from helix.text.hashing import hash_text
from helix.text.secrets import well_formed


class TrackedFile(TableRecord, frozen=True):
    """The entries whose source is one path."""

    signature: int = 0  # of those entries, and of the files where their code was looked for
    trails: dict[str, Trail] = field(default_factory=dict)
    doubt: str = ""  # git's refusal, if that left some of the trails as they were


# The cursor has the paths that could not be read.
TRAILS = Table(layout.TRAILS, TrackedFile, list[str])


def track(view: View, git: Git, out_of_time: Callable[[], bool] = lambda: False) -> int:
    """Publish where each entry's code is, and give the number of paths that time did not allow."""
    table = TRAILS.open(view.store)
    moves = Moves(git)
    branches = Branches(git, view.store.worktrees())
    by_path: dict[str, TrackedFile] = {}
    forbidden: list[str] = []
    left = 0
    renewed = False
    for path in view.listed(keys.FILE):
        if not (rows := view.labelled(keys.FILE + path)):
            continue
        tracked = table.get(path) or TrackedFile()
        given = f"{git.root} {view.content_hash(rows)}"
        signature = _signature(given, moves, branches, path, tracked.trails)
        # No stamp tells when git stops refusing, so a path in doubt is tried each time.
        if tracked.doubt or signature != tracked.signature:
            if renewed and out_of_time():
                left += 1
            elif any(map(moves.is_forbidden, {path, *(t.file for t in tracked.trails.values())})):
                forbidden.append(path)  # what was known of it stands, and it is tried again
            else:
                trails, doubt = _followed(moves, branches, view.entries(rows), tracked.trails)
                now = TrackedFile(_signature(given, moves, branches, path, trails), trails, doubt)
                renewed |= now != tracked
                tracked = now
        by_path[path] = tracked
    is_changed = renewed or len(by_path) != len(table) or forbidden != (table.cursor or [])
    if is_changed or not view.derived.table(ANCHORS).sound:
        ANCHORS.publish(view.store, dict(_changed_places(by_path.values())))
        TRAILS.publish(view.store, by_path, forbidden)
        files.remove(view.store.file(layout.TRAILS_V1))
        view.derived.refresh()
    return left


def touch_code(store: Store) -> None:
    """Tell the anchor job that the project's code is worth a look."""
    path = store.file(layout.CODE_TOUCHED)
    files.append(path, b"")
    os.utime(path)


def has_code(view: View, root: str) -> bool:
    """Whether a store has code to follow. A root on a drive that is not mounted tells nothing."""
    return view.store.scope != GLOBAL and os.path.isdir(root)


def stale_trails(view: View) -> dict[str, Trail]:
    return {entry_id: trail for entry_id, trail in _trails(view).items() if trail.stale}


def doubts(store: Store) -> dict[str, str]:
    """The paths whose code git would not help to follow, each with its refusal."""
    return {path: each.doubt for path, each in TRAILS.open(store).all().items() if each.doubt}


def adopted_anchors(view: View) -> dict[str, str]:
    """The fingerprints taken for entries that came with none, by id. They cannot be taken again."""
    return {entry_id: trail.adopted for entry_id, trail in _trails(view).items() if trail.adopted}


def _followed(
    moves: Moves, branches: Branches, entries: Iterable[Entry], before: dict[str, Trail]
) -> tuple[dict[str, Trail], str]:
    """The entries' trails, and any refusal by git. What was known of such an entry stands."""
    trails, doubt = {}, ""
    for entry in entries:
        known = before.get(entry.id)
        try:
            trails[entry.id] = follow(moves, branches, entry, known)
        except GitError as error:
            doubt = well_formed(str(error))
            if known and (known.anchor, known.source) == (entry.anchor, entry.source):
                trails[entry.id] = known
    return trails, doubt


def _trails(view: View) -> dict[str, Trail]:
    """The trails as last published, by id."""
    by_path = TRAILS.open(view.store).all().values()
    return {entry_id: trail for each in by_path for entry_id, trail in each.trails.items()}


def _changed_places(by_path: Iterable[TrackedFile]) -> Iterator[tuple[str, Place]]:
    for tracked in by_path:
        for entry_id, trail in tracked.trails.items():
            place = trail.place
            if place.stale or place.unmerged or place.source != trail.source:
                yield entry_id, place


def _signature(
    given: str, moves: Moves, branches: Branches, path: str, trails: dict[str, Trail]
) -> int:
    """A hash of all that a path's trails depend on. They are followed again when it changes."""
    paths = sorted({path, *(trail.file for trail in trails.values())})
    worktrees = (moves, *branches.elsewhere.values())
    stamps = [worktree.stamp(each) for worktree in worktrees for each in paths]
    # Git may yet tell where lost code went.
    is_missing = not all(moves.exists(trail.file) for trail in trails.values())
    if is_missing or any(trail.stale or not trail.was_here for trail in trails.values()):
        stamps += moves.git_stamps
    return hash_text(f"{given} {stamps} {branches.current} {list(branches.elsewhere)}")
