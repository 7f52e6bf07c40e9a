"""Precision and coverage of derived tags, against the `area:` that authors put on their subjects.

The area is cut from every text. Half of the entries get it as their tag; a quarter is for
choosing thresholds, and the last quarter for the report.

`python -m ops.benchmarks.autotag DATA [MODEL]` also gives a language model its trial.
"""

import re
import sys
import zlib
from collections import Counter
from pathlib import Path

from msgspec import Struct, structs

from helix.clock import DAY
from helix.index import hub
from helix.index.derived import TAGS, TaggingCursor
from helix.index.reader import Reader
from helix.store.layout import CONFIG
from helix.text.names import tag_name
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench, Note, scratch_bench
from pipelines.autotag.job import JOB, TRIALS
from pipelines.runtime.runner import Runner

PROJECTS = ("curl", "ovs")  # the corpus's third seldom names an area
NOTES_PER_PROJECT = 1_500
PARTS = ("tagged", "tagged", "tuning", "report")
_AREA = re.compile(r"([\w./-]+): +(?=\S)")


class Habit(Struct, frozen=True):
    """How the user keeps notes."""

    name: str
    sources: bool = True
    areas: int | None = None  # only this many, the commonest, are ever given as tags


HABITS = (Habit("with sources"), Habit("text alone", sources=False), Habit("ten tags", areas=10))


def part_of(note: Note) -> str:
    return PARTS[zlib.crc32(note.key.encode()) % len(PARTS)]


def area_of(note: Note) -> str:
    return tag_name(note.text.partition(":")[0])


def tagged_store(bench: Bench, project: str, habit: Habit) -> tuple[Reader, dict[str, Note]]:
    """A store after the job, and the note behind each id, with its area still in its text."""
    notes = [n for n in bench.corpus() if n.key.startswith(f"{project}-") and _AREA.match(n.text)]
    latest = sorted(notes, key=lambda note: (note.date, note.key))[-NOTES_PER_PROJECT:]
    hidden = [structs.replace(note, text=_AREA.sub("", note.text, count=1)) for note in latest]
    if not habit.sources:  # the corpus's topics are the sources' folders
        hidden = [structs.replace(note, source="", topic=project) for note in hidden]
    reader, keys = bench.store(hidden)
    by_key = {note.key: note for note in latest}
    by_id = {entry_id: by_key[key] for entry_id, key in keys.items()}
    areas = Counter(area_of(note) for note in latest if part_of(note) == "tagged")
    used = dict(areas.most_common(habit.areas))
    with Writer(reader).changing(reader.view()) as change:
        for entry in list(change.view.entries()):
            note = by_id[entry.id]
            given = part_of(note) == "tagged" and area_of(note) in used
            change.replace(entry.changed(tags=(area_of(note),) if given else ()))
    Runner(reader.home).run(JOB, reader.view().store)
    return reader.refresh(), by_id


def run(bench: Bench) -> None:
    for habit in HABITS:
        counts: Counter[tuple[str, str]] = Counter()
        for project in PROJECTS:
            reader, notes = tagged_store(bench, project, habit)
            view = reader.view()
            given = view.counts("tag:")
            for entry in view.entries():
                part, area = part_of(notes[entry.id]), area_of(notes[entry.id])
                derived = [tag for tag in view.derived.tags(entry) if tag in given]
                counts[part, "entries"] += 1
                counts[part, "covered"] += bool(derived)
                counts[part, "tags"] += len(derived)
                counts[part, "right"] += area in derived
        for part in ("tuning", "report"):
            print(
                f"auto-tag, {habit.name}, {part}: "
                f"precision {counts[part, 'right'] / max(1, counts[part, 'tags']):.3f} "
                f"of {counts[part, 'tags']} tags, "
                f"coverage {counts[part, 'covered'] / counts[part, 'entries']:.3f} "
                f"of {counts[part, 'entries']} entries"
            )


def try_model(bench: Bench, model: str) -> None:
    """Run the job, skipping its rests, until it has made up its mind about the model."""
    hub.download_language_model(model)
    reader, _ = tagged_store(bench, PROJECTS[0], HABITS[0])
    Path(reader.home.file(CONFIG)).write_text(f'[llm]\nmodel = "{model}"\n')
    runner, store = Runner(reader.home), reader.view().store
    for day in range(TRIALS):
        runner.now = lambda day=day: reader.now() + day * DAY
        runner.run(JOB, store)
    outcomes = Counter((TAGS.open(store).cursor or TaggingCursor()).trials.values())
    print(f"{model}: {outcomes[True]} right, {outcomes[False]} wrong, {outcomes[None]} unanswered")


if __name__ == "__main__":
    with scratch_bench(Path(sys.argv[1])) as scratch:
        run(scratch)
        for name in sys.argv[2:]:
            try_model(scratch, name)
