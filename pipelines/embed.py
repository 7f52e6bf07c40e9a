"""Give every entry its vectors: plan what is missing, compute it anywhere, commit it here."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from helix.index.embedding.embedded import Embedded
from helix.index.embedding.model import Vectors
from helix.index.embedding.vectors import (
    VectorFile,
    append_slots,
    keep_only,
    make_slots,
    wanted_slots,
)
from helix.store.layout import VECTORS
from pipelines.runtime.compute import Models, Step
from pipelines.runtime.job import SOON, Job, Workspace

TEXTS_PER_STEP = 64
CHARACTERS_PER_STEP = 64_000
# The file is rewritten once it is mostly the vectors of texts that no entry has any more.
LEAST_WANTED_SHARE = 0.5


class Texts(Struct, frozen=True):
    model: int  # the identity that the vectors must have
    dimensions: int
    keys: list[int]
    texts: list[str]


class Embeddings(Struct, frozen=True):
    model: int
    passages: list[bytes]  # for each text, its vectors as little-endian float32


def plan(workspace: Workspace, embedded: Embedded, model: int, dimensions: int) -> Iterator[Texts]:
    """The newest entries go first: they are the likeliest to be searched for."""
    view, planned = workspace.view, set()
    batch, characters = Texts(model, dimensions, [], []), 0
    for row in embedded.waiting[::-1].tolist():
        key = view.cell("text", row)
        if key in planned or not (entry := view.entry(row)):
            continue
        planned.add(key)
        batch.keys.append(key)
        batch.texts.append(entry.text)
        characters += len(entry.text)
        if len(batch.keys) >= TEXTS_PER_STEP or characters >= CHARACTERS_PER_STEP:
            yield batch
            if workspace.out_of_time():
                return
            batch, characters = Texts(model, dimensions, [], []), 0
    if batch.keys:
        yield batch


def compute(models: Models, batch: Texts) -> Embeddings:
    model = models.embedding.require()
    vectors = (each.astype("<f4") for each in models.batches.embed(model, batch.texts))
    return Embeddings(model.identity, [passages.tobytes() for passages in vectors])


def fits(batch: Texts, result: Embeddings) -> bool:
    if result.model != batch.model or len(result.passages) != len(batch.texts):
        return False
    return all(
        0 < len(data) // (4 * batch.dimensions) <= len(text) + 1
        and len(data) % (4 * batch.dimensions) == 0
        and np.isin(np.linalg.norm(_vectors(batch, data), axis=1).round(2), (0, 1)).all()
        for text, data in zip(batch.texts, result.passages, strict=True)
    )


def commit(vectors: VectorFile, batch: Texts, result: Embeddings) -> None:
    pairs = zip(batch.keys, result.passages, strict=True)
    slots = (make_slots(key, _vectors(batch, data)) for key, data in pairs)
    append_slots(vectors, batch.model, batch.dimensions, slots)


def embed(workspace: Workspace) -> int:
    view = workspace.view
    if not view.arrays.count:
        return 0
    model = workspace.models.embedding.require()
    embedded = Embedded(view).refresh(model)
    batches = plan(workspace, embedded, model.identity, model.dimensions)
    for batch, result in workspace.compute.map(STEP, batches):
        if result.model == batch.model:  # the setting may have changed meanwhile
            commit(embedded.file, batch, result)
    view.refresh()
    live_texts = view.arrays["text"][view.arrays.live]
    wanted = wanted_slots(embedded.file.refresh(), live_texts)
    if wanted.sum() < LEAST_WANTED_SHARE * len(wanted):
        keep_only(embedded.file, live_texts)
    waiting = embedded.refresh(model).waiting
    return int(np.count_nonzero(~np.isin(view.arrays["offset"][waiting], list(view.unreadable))))


def _vectors(batch: Texts, data: bytes) -> Vectors:
    return np.frombuffer(data, "<f4").reshape(-1, batch.dimensions)


STEP = Step("embed", Texts, Embeddings, compute, fits)
JOB = Job("embed", embed, queue="embed", backoff=SOON, writes=(VECTORS,))
