"""Recall with notes embedded by MLX, all or every other one, and queries by onnxruntime."""

import contextlib
from functools import partial
from statistics import fmean

from helix.index.embedding.vectors import VectorFile, append_slots, keep_only, make_slots
from helix.index.keys import text_key
from helix.index.reader import open_reader
from helix.store.config import Embedding
from helix.store.layout import VECTORS
from ops.benchmarks.bench import AGENT_NOTES, SETS, Bench, embedding_model
from ops.benchmarks.ranking import set_recalls
from pipelines.embed import TEXTS_PER_STEP
from pipelines.models.batch_embedding import MlxEmbedder


def run(bench: Bench) -> None:
    print("| Set | onnxruntime | MLX | Half each |\n|---|---|---|---|")
    with contextlib.closing(MlxEmbedder(Embedding().model, embedding_model())) as mlx:
        for name in (*AGENT_NOTES, *SETS):
            texts, slots = sorted({note.text for note in bench.notes(name)}, key=len), {}
            for start in range(0, len(texts), TEXTS_PER_STEP):
                batch = texts[start : start + TEXTS_PER_STEP]
                pairs = zip(map(text_key, batch), mlx.embed(batch), strict=True)
                slots |= {key: make_slots(key, vectors) for key, vectors in pairs}
            halved = {key: each for key, each in slots.items() if key % 2}
            recalls = (set_recalls(bench, name, partial(_put, s)) for s in ({}, slots, halved))
            print(
                f"| {name} | {' | '.join(f'{fmean(each):.3f}' for each in recalls)} |", flush=True
            )


def _put(slots: dict[int, bytes], home: str) -> None:
    texts = open_reader(home).view().arrays["text"]
    file, model = VectorFile(f"{home}/{VECTORS}").refresh(), embedding_model()
    keep_only(file, texts[[key not in slots for key in texts.tolist()]])
    wanted = (slots[key] for key in set(texts.tolist()) if key in slots)
    append_slots(file, model.identity, model.dimensions, wanted)
