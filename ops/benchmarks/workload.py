"""The same notes in a store of Helix's and one of the original's, with code and queries."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from helix import clock
from helix.entry.entry import Entry
from helix.entry.ids import ID_COUNT, id_text
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.vectors import VectorFile, append_slots, make_slots
from helix.index.keys import text_key
from helix.index.reader import open_reader
from helix.store import files
from helix.store.layout import VECTORS
from helix.store.log import format1, records
from helix.text.dates import parse_date
from helix.text.tokenizer import STOPWORDS
from ops.benchmarks.bench import Bench, Note

READ_FILES = 20
SYMBOLS_PER_FILE = 40
QUERIES = 200
_IDENTIFIER = re.compile(r"\b[A-Za-z]+(?:_[a-z0-9]+)+\b")


class Workload(Struct, frozen=True):
    size: int
    home: Path
    original_home: Path
    project: Path
    files: list[Path]  # those with the most notes
    topic: str  # the largest
    rare_words: list[str]  # the three longest of a subject
    common_words: list[str]  # pairs of the subjects' hundred commonest
    questions: list[str]


class Workloads:
    """Past the corpus's size, notes repeat. A repeat has its own text, row and copy of a vector."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._corpus = bench.corpus()
        reader, _ = bench.store(self._corpus)
        self._embedded = Embedded(reader.view()).refresh()

    def of_size(self, size: int) -> Workload:
        bench, step = self._bench, max(1, len(self._corpus) // size)
        rows = list(range(0, len(self._corpus), step))[:size]
        notes = [self._corpus[row] for row in rows]
        home, original_home, project = map(bench.folder, ("helix", "original", "project"))
        (home / "config.toml").write_text('[llm]\nbackend = "none"\n')
        files.replace(f"{home}/data.log", _helix_log(_repeated(notes, size)))
        if bench.original:
            files.replace(f"{original_home}/data.log", original_log(_repeated(notes, size)))
        self._copy_vectors(home, rows, _repeated(notes, size))
        open_reader(str(home), start=str(project)).view().publish()
        subjects = [note.text.partition("\n")[0] for note in notes[:: len(notes) // QUERIES]]
        topic = Counter(note.topic for note in notes).most_common(1)[0][0]
        code = _write_code(project, notes)
        keywords = list(filter(None, map(_longest_words, subjects))), _common_pairs(subjects)
        return Workload(size, home, original_home, project, code, topic, *keywords, subjects)

    def _copy_vectors(self, home: Path, rows: list[int], notes: Iterator[Note]) -> None:
        known, target = self._embedded.file, VectorFile(f"{home}/{VECTORS}")
        firsts = self._embedded.slots[rows]
        vectors = [known.decoded(np.arange(slot, slot + known.parts[slot])) for slot in firsts]
        slots = (
            make_slots(text_key(note.text), vectors[i % len(rows)]) for i, note in enumerate(notes)
        )
        append_slots(target, known.model, known.dimensions, slots)


def _repeated(notes: list[Note], size: int) -> Iterator[Note]:
    rounds = (
        structs.replace(note, text=f"{note.text} ({copy})") if copy else note
        for copy in count()
        for note in notes
    )
    return islice(rounds, size)


def _helix_log(notes: Iterator[Note]) -> Iterator[bytes]:
    yield records.HEADER
    offset, now = len(records.HEADER), clock.now()
    for note in notes:
        entry_id = id_text(int.from_bytes(os.urandom(8)) % ID_COUNT)
        date = parse_date("date", note.date, now)
        entry = Entry(note.topic, note.text, date, entry_id, source=note.source)
        yield (record := records.encode_entry(entry, offset))
        offset += len(record)


def original_log(notes: Iterator[Note]) -> Iterator[bytes]:
    """As the original writes it: no ids, no checksums, and minutes since 1970."""
    yield format1.HEADER
    for note in notes:
        topic, body = note.topic.encode(), f"[source: {note.source}]\n{note.text}".encode()
        minutes = parse_date("date", note.date or "today", clock.now()) + clock.EPOCH
        yield (
            format1.ENTRY_HEAD.pack(format1.ENTRY, len(topic), len(body), minutes, 0) + topic + body
        )


def _write_code(project: Path, notes: list[Note]) -> list[Path]:
    """The C files with the most notes, each defining the identifiers that its notes mention."""
    # The original looks for the repository and for every source, and is slower if it finds none.
    subprocess.run(["git", "init", "--quiet", project], check=True)
    for source in sorted({note.source for note in notes}, reverse=True):
        (project / source).parent.mkdir(parents=True, exist_ok=True)
        (project / source).touch()
    # The original says nothing on a file whose stem has under three letters.
    sources = Counter(note.source for note in notes if re.search(r"\w{3}\.c$", note.source))
    for source, _ in sources.most_common(READ_FILES):
        mentioned = _IDENTIFIER.findall(" ".join(n.text for n in notes if n.source == source))
        names = [name for name, _ in Counter(mentioned).most_common(SYMBOLS_PER_FILE)]
        body = "  total += step(total);\n" * 20
        code = (
            f"static int {name}(int total)\n{{\n{body}  return total;\n}}\n\n" for name in names
        )
        (project / source).write_text("".join(code))
    return [project / source for source, _ in sources.most_common(READ_FILES)]


def _common_pairs(subjects: list[str]) -> list[str]:
    words = Counter(re.findall(r"\b[a-z]{4,}\b", " ".join(subjects)))
    common = [word for word, _ in words.most_common() if word not in STOPWORDS][:100]
    return [" ".join(pair) for pair in pairwise(common)]


def _longest_words(subject: str) -> str:
    return " ".join(sorted(re.findall(r"\b[a-z]{4,}\b", subject), key=len)[-3:])
