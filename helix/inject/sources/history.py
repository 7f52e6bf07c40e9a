"""Propose the commits and conversations that changed a file."""

from collections.abc import Iterator

from helix.entry.kinds import Commit, Episode
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject.candidate import Candidate, Layer
from helix.inject.sources import mentions

MOST_READ = 6  # of those near the task, and of those with each name


def has_history(reader: Reader) -> bool:
    return any(map(reader.view().frequency, (keys.COMMITS, keys.EPISODES)))


def on_file(
    reader: Reader, paths: tuple[str, ...], definitions: list[str], task: dict[str, float]
) -> Iterator[Candidate]:
    """Those that wrote one of these definitions, and those that are near the agent's task."""
    view = reader.view()
    is_past = view.arrays.of_kind(Commit) | view.arrays.of_kind(Episode)
    for name, key in mentions.keyed(definitions).items():
        rows = view.arrays.postings(key)[0]
        for found in load(view, rows[is_past[rows]][::-1][:MOST_READ].tolist()):
            if _wrote(found, paths, name):
                yield Candidate(found, Layer.HISTORY, f"changed {name}", wrote_lines=True)
    near = view.rows_of(sorted(task, key=task.__getitem__, reverse=True))
    for found in load(view, [row for row in near if is_past[row]][:MOST_READ]):
        if _changed(found, paths):
            yield Candidate(found, Layer.HISTORY, "changed this file")


def _changed(found: Found, paths: tuple[str, ...]) -> bool:
    if isinstance(episode := found.entry.kind, Episode):
        return not episode.edited.keys().isdisjoint(paths)
    return found.place.file in paths


def _wrote(found: Found, paths: tuple[str, ...], name: str) -> bool:
    if isinstance(episode := found.entry.kind, Episode):
        return any(name in episode.edited.get(path, ()) for path in paths)
    return _changed(found, paths) and mentions.mentions_symbol(found.entry.text, name)
