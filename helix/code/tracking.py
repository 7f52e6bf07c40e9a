"""Keep the trails of a store's entries current, looking only at the files that changed."""

import os
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec import Struct

from helix.code.following import Trail, current_source, follow
from helix.code.moves import Moves
from helix.disk.hashing import hash_bytes, hash_text
from helix.disk.lookup import Lookup, publish_lookup
from helix.home import GLOBAL
from helix.index import keys
from helix.index.derived import ANCHORS, TRAILS
from helix.index.view import View


class Watch(Struct, frozen=True, array_like=True):
    """The entries whose source is one path."""

    signature: int  # of those entries, and of the files where their code was looked for
    trails: dict[str, Trail]
    places: dict[str, str]  # as ANCHORS has them; only those that differ from the entry's source


def has_code(view: View, root: str) -> bool:
    """A root that is missing, say on a drive that is not mounted, tells nothing of the code."""
    return view.store.scope != GLOBAL and os.path.isdir(root)


def track(view: View, root: str, out_of_time: Callable[[], bool] = lambda: False) -> int:
    """Publish where each entry's code is, and give the number of paths that time did not allow."""
    table, moves = Lookup(view.store.file(TRAILS)), Moves(root)
    watches, left, renewed = {}, 0, False
    for path in view.listed(keys.FILE):
        if not (rows := view.labelled(keys.FILE + path)):
            continue
        watch = _decoded(table.get(path))
        entries = b"".join(view.arrays[name].take(rows).tobytes() for name in ("id", "offset"))
        sign = partial(_signature, root, moves, hash_bytes(entries), path)
        if sign(watch.trails) != watch.signature:
            if renewed and out_of_time():
                left += 1
            else:
                trails, places = _followed(view, root, moves, rows, watch.trails)
                watch, renewed = Watch(sign(trails), trails, places), True
        watches[path] = watch
    if renewed or len(watches) != len(table) or not view.derived.table(ANCHORS).sound:
        _publish(view, watches)
    return left


def stale_trails(view: View) -> dict[str, Trail]:
    return {entry_id: trail for entry_id, trail in _trails(view).items() if trail.stale}


def adopted_anchors(view: View) -> dict[str, str]:
    """By id, the fingerprints taken for entries that came with none. They cannot be taken again."""
    return {entry_id: trail.adopted for entry_id, trail in _trails(view).items() if trail.adopted}


def _trails(view: View) -> dict[str, Trail]:
    """By id, as last published."""
    watches = (_decoded(value) for _, value in Lookup(view.store.file(TRAILS)).items())
    return {entry_id: trail for each in watches for entry_id, trail in each.trails.items()}


def _publish(view: View, watches: dict[str, Watch]) -> None:
    anchors: dict[str, str] = {}
    arrivals: dict[str, list[str]] = {}
    for path, watch in watches.items():
        anchors |= watch.places
        for entry_id, trail in watch.trails.items():
            if trail.file != path:
                arrivals.setdefault(keys.FILE + trail.file, []).append(entry_id)
    anchors |= {label: " ".join(ids) for label, ids in arrivals.items()}
    publish_lookup(view.store.file(ANCHORS), anchors)
    encoded = {path: msgspec.json.encode(watch).decode() for path, watch in watches.items()}
    publish_lookup(view.store.file(TRAILS), encoded)
    view.derived.refresh()


def _followed(
    view: View, root: str, moves: Moves, rows: list[int], before: dict[str, Trail]
) -> tuple[dict[str, Trail], dict[str, str]]:
    trails, places = {}, {}
    for entry in view.entries(rows):
        trail = trails[entry.id] = follow(root, moves, entry, before.get(entry.id))
        if (source := current_source(entry, trail)) != entry.source or trail.stale:
            places[entry.id] = f"{entry.anchor}\n{source}\n{trail.stale}"
    return trails, places


def _signature(root: str, moves: Moves, entries: int, path: str, trails: dict[str, Trail]) -> int:
    paths = sorted({path, *(trail.file for trail in trails.values())})
    stamps = [moves.stamp(each) for each in paths]
    # Git may yet tell where lost code went.
    if any(trail.stale or not trail.was_here for trail in trails.values()):
        stamps += moves.git_stamps
    return hash_text(f"{root} {entries} {stamps}")


def _decoded(value: str) -> Watch:
    try:
        return msgspec.json.decode(value, type=Watch)
    except msgspec.DecodeError:
        return Watch(0, {}, {})
