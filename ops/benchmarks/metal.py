"""What MLX does on this machine: its device, its rate of embedding, and the language model's.

It needs no data, so a Mac's owner can run it from a fresh checkout.
"""

import contextlib
import sys
import time
from collections.abc import Callable

import click
import numpy as np

from helix.errors import HelixError
from helix.index import hub
from helix.index.embedding.model import Embedder, Vectors
from helix.index.embedding.record import read_record
from helix.store.config import Embedding, Llm
from ops.benchmarks.bench import CHECKOUT, Bench
from pipelines.embed import TEXTS_PER_STEP
from pipelines.models.__main__ import probe
from pipelines.models.batch_embedding import MlxEmbedder
from pipelines.runtime.compute import EMBEDDING_THREADS

SECONDS = 15
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run(bench: Bench) -> None:
    name = Embedding().model
    onnx = Embedder(read_record(name), EMBEDDING_THREADS)
    try:
        mlx = MlxEmbedder(name, onnx)
    except HelixError as error:
        print(f"MLX does not run here: {error}")
        return
    with contextlib.closing(mlx):
        print(f"device: {mlx.device}" + "; this machine has no Metal" * (mlx.device != "metal"))
        ours, rate = _timed(mlx.embed)
    theirs, onnx_rate = _timed(lambda texts: list(map(onnx.embed_passages, texts)))
    cosines = [float(a[0] @ b[0]) for a, b in zip(ours, theirs, strict=False) if a.any()]
    print(f"notes a second: {rate:.1f} on MLX, {onnx_rate:.1f} on onnxruntime", end=" ")
    print(f"({rate / onnx_rate:.2g}×)")
    print(f"cosine between the two: {np.mean(cosines):.3f}, at least {min(cosines):.3f}")
    if not hub.language_model_folder(LANGUAGE_MODEL):
        size = hub.language_model_bytes(LANGUAGE_MODEL) / 1e6
        question = f"Download {LANGUAGE_MODEL} ({size:.0f} MB) into .tools, to time it?"
        if not (sys.stdin.isatty() and click.confirm(question)):
            print(f"language model: not run; {size:.0f} MB need a yes at a terminal")
            return
        hub.download_language_model(LANGUAGE_MODEL)
    report = probe(Llm("mlx", LANGUAGE_MODEL))
    print(f"{LANGUAGE_MODEL}: {report['tokens_per_second']} tokens a second on {report['device']}")


def _timed(embed: Callable[[list[str]], list[Vectors]]) -> tuple[list[Vectors], float]:
    """On the manual's paragraphs, which are about as long as notes, in the job's own steps."""
    pages = sorted((CHECKOUT / "docs").glob("*.md"))
    notes = [p for page in pages for p in page.read_text().split("\n\n") if 80 < len(p) < 800]
    vectors, start = [], time.perf_counter()
    while time.perf_counter() < start + SECONDS:
        places = range(len(vectors), len(vectors) + TEXTS_PER_STEP)
        vectors += embed([notes[place % len(notes)] for place in places])
    return vectors, len(vectors) / (time.perf_counter() - start)
