"""Put a model's cosines on the scale of the thresholds, by what it gives a built-in sample.

Models differ in where unrelated texts lie, and in how far they scatter. Each model measures a few
landmarks on the sample, and its cosines are mapped so that these fall on those of the scale.
The scale is that of the default model, which therefore has nothing to measure.
"""

import contextlib
import os
import tomllib
from itertools import pairwise

import msgspec
import numpy as np
from msgspec import Struct

from helix.errors import HelixError
from helix.index.embedding.model import Embedder, Vectors
from helix.store import files
from helix.store.home import cache_folder
from helix.text.hashing import hash_bytes

SAMPLE = os.path.join(os.path.dirname(__file__), "sample.toml")
VERSION = 1  # raise it when the sample or the method changes
# Unrelated texts lie within so many standard deviations of their mean. With 3, the multilingual
# model's prompt hook was noisier than the default's.
REACH = 4
REFERENCE_IDENTITY = 0xC5A214BCB6212942


class Landmarks(Struct, frozen=True):
    """The cosines that a model gives one kind of pair."""

    unrelated: float  # on average
    deviation: float  # of the unrelated
    paraphrase: float

    @property
    def points(self) -> list[float]:
        reach = REACH * self.deviation
        return [self.unrelated - reach, self.unrelated + reach, self.paraphrase, 1.0]

    @property
    def are_ordered(self) -> bool:
        return all(lower < higher for lower, higher in pairwise(self.points))

    def onto(self, other: "Landmarks", cosines: Vectors) -> Vectors:
        if self == other:
            return cosines
        return np.asarray(np.interp(cosines, self.points, other.points), np.float32)


class Calibration(Struct, frozen=True):
    """A model's landmarks. A query is shorter than an entry, and may have another prefix."""

    queries: Landmarks  # between a query and an entry
    entries: Landmarks  # between two entries

    def of_query(self, cosines: Vectors) -> Vectors:
        return self.queries.onto(REFERENCE.queries, cosines)

    def of_entries(self, cosines: Vectors) -> Vectors:
        return self.entries.onto(REFERENCE.entries, cosines)

    @property
    def key(self) -> int:
        """A hash, for what is derived from calibrated cosines."""
        return 0 if self == REFERENCE else hash_bytes(msgspec.json.encode(self))


REFERENCE = Calibration(Landmarks(0.049, 0.085, 0.906), Landmarks(0.092, 0.089, 0.906))
_known = {REFERENCE_IDENTITY: REFERENCE}  # by identity; all there is, if the cache is read-only


class _Subject(Struct):
    note: str
    prompt: str
    reworded: str = ""


class _Language(Struct):
    subjects: list[_Subject]
    idle: list[str]


def known_calibration(identity: int) -> Calibration | None:
    """What was measured earlier for a model, on this machine."""
    if identity not in _known:
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, OSError):
            found = msgspec.json.decode(files.read_or_empty(_path(identity)), type=Calibration)
            if found.queries.are_ordered and found.entries.are_ordered:
                _known[identity] = found
    return _known.get(identity)


def calibration_of(model: Embedder) -> Calibration:
    """A model's calibration. The first time, it is measured, which takes seconds, and kept."""
    if found := known_calibration(model.identity):
        return found
    found = _known[model.identity] = measure(model)
    with contextlib.suppress(OSError):
        files.make_folder(os.path.dirname(path := _path(model.identity)))
        files.write_json(path, found)
    return found


def measure(model: Embedder) -> Calibration:
    """Texts are paired within a language, since that is where unrelated ones come nearest."""
    with open(SAMPLE, "rb") as file:
        sample = msgspec.convert(tomllib.load(file), dict[str, _Language])
    queries, entries, paraphrases = [], [], []
    for language in sample.values() if model.is_multilingual else [sample["English"]]:
        subjects = language.subjects
        notes = np.stack([model.embed_passages(each.note)[0] for each in subjects])
        texts = [each.prompt for each in subjects] + language.idle
        queries.append(_unrelated(np.stack(list(map(model.embed_query, texts))), notes))
        entries.append(_unrelated(notes, notes))
        for subject, note in zip(subjects, notes, strict=True):
            if subject.reworded:
                paraphrases.append(model.embed_passages(subject.reworded)[0] @ note)
    found = Calibration(_landmarks(queries, paraphrases), _landmarks(entries, paraphrases))
    if not (found.queries.are_ordered and found.entries.are_ordered):
        raise HelixError(
            f"the model {model.record.files.weights} cannot be used: "
            "it does not tell a paraphrase from an unrelated text"
        )
    return found


def _unrelated(texts: Vectors, notes: Vectors) -> Vectors:
    """The cosine of each text with each note but that of its own subject."""
    cosines = texts @ notes.T
    return cosines[~np.eye(*cosines.shape, dtype=np.bool_)]


def _landmarks(unrelated: list[Vectors], paraphrases: list[float]) -> Landmarks:
    cosines = np.concatenate(unrelated)
    figures = (cosines.mean(), cosines.std(), np.mean(paraphrases))
    return Landmarks(*(round(float(each), 5) for each in figures))


def _path(identity: int) -> str:
    return f"{cache_folder()}/models/calibrated/{identity:016x}-{VERSION}.json"
