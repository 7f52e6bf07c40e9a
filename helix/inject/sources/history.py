"""Propose the commits that changed a file."""

from collections.abc import Iterator

from helix.entry.kinds import Commit
from helix.index.reader import Found, Reader, load
from helix.inject.candidate import Candidate, Layer
from helix.inject.sources import mentions

MOST_READ = 3  # of those near the task, and of those with each name


def on_file(
    reader: Reader, paths: tuple[str, ...], definitions: list[str], task: dict[str, float]
) -> Iterator[Candidate]:
    """The file's commits that name one of these definitions, and those near the agent's task."""
    view = reader.view()
    rows = {row for path in paths for row in view.rows_on(path)}
    is_commit = view.arrays.of_kind(Commit)
    if not (commits := {row for row in rows if is_commit[row]}):
        return

    def read(among: list[int]) -> list[Found]:
        leading = load(view, [row for row in among if row in commits][:MOST_READ])
        return [found for found in leading if found.place.file in paths]

    for name, key in mentions.keyed(definitions).items():
        for found in read(view.rows(key)[::-1]):
            if mentions.mentions_symbol(found.entry.text, name):
                yield Candidate(found, Layer.HISTORY, f"changed {name}", wrote_lines=True)
    for found in read(view.rows_of(sorted(task, key=lambda entry_id: -task[entry_id]))):
        yield Candidate(found, Layer.HISTORY, "changed this file")
