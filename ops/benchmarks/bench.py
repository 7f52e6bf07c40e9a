"""What every benchmark is given: the data, a scratch folder, and ready-made stores."""

import gzip
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import msgspec
import tomlkit
from msgspec import Struct

from helix.agent.tools.calls import call_tool
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.model import Embedder
from helix.index.embedding.vectors import VectorFile, append_slots, keep_only, make_slots
from helix.index.keys import text_key
from helix.index.reader import Reader, open_reader
from helix.limits import BATCH_ENTRIES
from helix.store.config import Embedding
from helix.store.layout import VECTORS
from helix.writer.writer import Writer
from ops.benchmarks.client import HELIX

CHECKOUT = Path(__file__).parents[2]
CACHE = CHECKOUT / ".tools/cache"
SETS = ("fixes", "cosqa", "locomo")
AGENT_NOTES = ("agent-notes/warren", "agent-notes/ctrld-sync", "agent-notes/f1predictor")


class Note(Struct, frozen=True):
    key: str
    text: str
    topic: str
    date: str = ""
    source: str = ""
    group: str = ""  # each group is a store of its own

    def arguments(self) -> dict[str, str]:
        return {"text": self.text, "topic": self.topic, "date": self.date, "source": self.source}


class Question(Struct, frozen=True):
    query: str
    relevant: list[str]
    group: str = ""


class Bench(Struct, frozen=True):
    data: Path  # the folder with the sets and the corpus
    scratch: Path
    original: Path | None = None  # the Rust program
    model: str = Embedding().model  # of the stores that `store` makes
    translations: Path | None = None  # of queries, for `translated`
    # For the replay
    repositories: Path | None = None  # the folder with a git directory for each project
    helix: str = HELIX  # or another release's program
    lesson_modes: tuple[bool, ...] = (False, True)
    items: Path | None = None  # the file of what it gave, for a judge
    answers: Path | None = None  # the folder in which the writer's questions are answered
    projects: tuple[str, ...] = ()  # for the writer; by default all

    def corpus(self) -> list[Note]:
        lines = gzip.decompress((self.data / "corpus.jsonl.gz").read_bytes())
        return msgspec.json.Decoder(Note).decode_lines(lines)

    def notes(self, name: str) -> list[Note]:
        lines = (self.data / name / "notes.jsonl").read_bytes()
        return msgspec.json.Decoder(Note).decode_lines(lines)

    def questions(self, name: str) -> list[Question]:
        lines = (self.data / name / "queries.jsonl").read_bytes()
        return msgspec.json.Decoder(Question).decode_lines(lines)

    def folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.scratch))

    def store(self, notes: list[Note]) -> tuple[Reader, dict[str, str]]:
        """A new home with these notes, indexed and embedded, and the key of each entry's id."""
        home = self.folder("store")
        settings = {"llm": {"backend": "none"}, "embedding": {"model": self.model}}
        (home / "config.toml").write_text(tomlkit.dumps(settings))
        reader = open_reader(str(home), start=str(self.scratch))
        keys = fill(reader, notes)
        return reader.refresh(), keys


def fill(reader: Reader, notes: list[Note]) -> dict[str, str]:
    """Store, index and embed these notes, and give the key of each entry's id."""
    keys = {}
    for start in range(0, len(notes), BATCH_ENTRIES):
        batch = notes[start : start + BATCH_ENTRIES]
        given = {"entries": [note.arguments() for note in batch], "force": True}
        stored = call_tool(Writer(reader), "batch", given).entries
        keys |= {found.entry.id: note.key for found, note in zip(stored, batch, strict=True)}
    reader.refresh().view().publish()
    fill_vectors(reader.refresh())
    return keys


def fill_vectors(reader: Reader) -> None:
    """Embed a store as the workers would, reusing the vectors of texts that earlier runs met."""
    view = reader.view()
    model = embedding_model(reader.config.embedding.model)
    CACHE.mkdir(parents=True, exist_ok=True)
    known = VectorFile(str(CACHE / f"{model.identity:016x}-{VECTORS}"))
    if known.refresh().model == model.identity:
        shutil.copy(known.path, view.store.file(VECTORS))
    embedded = Embedded(view).refresh(model)
    texts = {entry.text for entry in view.entries(embedded.waiting.tolist())}
    if new := [make_slots(text_key(text), model.embed_passages(text)) for text in texts]:
        for vectors in (known, embedded.file):
            append_slots(vectors, model.identity, model.dimensions, new)
    keep_only(embedded.file, view.arrays["text"])


@cache
def embedding_model(name: str = Embedding().model) -> Embedder:
    """Downloaded and calibrated, as the workers leave it."""
    settings = Embedding(model=name)
    return ModelLoader(lambda: settings, download=True, threads=os.cpu_count() or 1).require()


@contextmanager
def scratch_bench(data: Path, original: Path | None = None) -> Iterator[Bench]:
    """Point this process and its children at a scratch HOME, with no daemon."""
    with tempfile.TemporaryDirectory(prefix="helix-bench-") as scratch:
        os.environ.pop("HELIX_HOME", None)
        os.environ.pop("CLAUDE_PROJECT_DIR", None)
        os.environ.update(
            HOME=f"{scratch}/home",
            XDG_CACHE_HOME=str(CACHE),
            HF_HOME=str(CACHE / "huggingface"),
            HELIX_AUTOSTART="0",
        )
        os.mkdir(os.environ["HOME"])
        yield Bench(data.resolve(), Path(scratch).resolve(), original)
