"""Load each model, downloading it if need be, and run it once."""

import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import msgspec
from msgspec import Struct

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.thresholds import profile_of
from helix.index.memory import Memory
from helix.store.home import cache_folder

LANGUAGE_MODEL_SECONDS = 900  # the first run downloads it


class Probe(Struct, frozen=True):
    """What `python -m pipelines.models` prints."""

    backend: str = ""
    model: str = ""
    device: str = ""
    tokens_per_second: float = 0.0
    error: str = ""


def check_embedding_model(memory: Memory) -> Iterator[Diagnosis]:
    settings = memory.config.embedding
    loader = ModelLoader(lambda: settings, download=True)
    if model := loader.get():
        yield ok(f"{settings.model}, {model.dimensions} dimensions, on {settings.provider}")
        if not profile_of(settings.model):
            yield remark("Helix has no thresholds for it, and borrows the default model's")
    else:
        yield problem(
            f"{loader.problem}; search works by keyword alone",
            f"check the network, delete a damaged download from {cache_folder()}/models, "
            "or use a folder with `helix config embedding.model FOLDER`",
        )


def check_language_model(memory: Memory) -> Iterator[Diagnosis]:
    settings = memory.config.llm
    chosen = settings.backend != "auto" or bool(settings.url)
    if settings.backend == "none" or not (chosen or find_spec("mlx_lm")):
        yield ok("none; tags and summaries are made without one")
        return
    probe = _probe(memory.home.path)
    if not probe.error:
        speed = f"{probe.tokens_per_second:.1f} tokens a second"
        yield ok(f"{probe.model} through {probe.backend}, on {probe.device}, {speed}")
    else:
        # Helix works without one, so only a model that the user asked for is a problem.
        fix = "check llm.model and llm.url, or do without: `helix config llm.backend none`"
        yield (problem if chosen else remark)(probe.error, fix)


def _probe(home: str) -> Probe:
    command = [sys.executable, "-P", "-m", "pipelines.models", "--dir", home]
    try:
        done = subprocess.run(command, capture_output=True, timeout=LANGUAGE_MODEL_SECONDS)
    except subprocess.TimeoutExpired:
        return Probe(error=f"it gave no answer in {LANGUAGE_MODEL_SECONDS // 60} minutes")
    try:
        return msgspec.json.decode(done.stdout, type=Probe)
    except msgspec.DecodeError:
        last_line = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        return Probe(error=f"it ended with code {done.returncode}: {last_line}")
