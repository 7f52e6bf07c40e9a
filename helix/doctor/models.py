"""Load each model, and run it once. Only the embedding model is downloaded for that."""

import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import msgspec
from msgspec import Struct

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.index.embedding.calibration import REFERENCE, calibration_of
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.model import Embedder
from helix.index.language_models import awaits_download
from helix.index.reader import Reader
from helix.store.config import Llm, ModelChoice
from helix.store.home import cache_folder
from helix.store.status import model_errors

PROBE_SECONDS = 900
LANGUAGE_MODEL_FIX = "check llm.model and llm.url, or do without: `helix config llm.backend none`"


class Probe(Struct, frozen=True):
    """What `python -m pipelines.models` prints."""

    backend: str = ""
    model: str = ""
    device: str = ""
    tokens_per_second: float = 0.0
    error: str = ""


def check_embedding_model(reader: Reader) -> Iterator[Diagnosis]:
    settings = reader.config.embedding
    loader = ModelLoader(lambda: settings, download=True)
    if model := loader.get():
        yield ok(f"{settings.model}, {model.dimensions} dimensions, on {model.device}")
        if settings.wants_mlx:
            yield from _check_mlx(reader)
        yield ok(_what_was_read(model))
        yield ok(_what_was_measured(model))
    else:
        yield problem(
            f"{loader.problem}; search works by keyword alone",
            f"check the network, delete a damaged download from {cache_folder()}/models, "
            "or use a folder with `helix config embedding.model FOLDER`",
        )


def _what_was_read(model: Embedder) -> str:
    record, usage = model.record, model.record.usage
    prefixes = {"queries": usage.query_prefix, "entries": usage.passage_prefix}
    named = [f"{prefix!r} before {kind}" for kind, prefix in prefixes.items() if prefix]
    source = "from " + ", ".join(record.sources) if record.sources else "by default"
    return (
        f"{os.path.basename(record.files.weights)}, {usage.pooling} pooling, "
        f"{usage.window} tokens at a time, {', '.join(named) or 'no prefixes'} ({source})"
    )


def _what_was_measured(model: Embedder) -> str:
    calibration = calibration_of(model)
    found = calibration.queries
    state = "the scale for other models" if calibration == REFERENCE else "calibrated"
    return (
        f"{state}: unrelated texts have a cosine of {found.unrelated:.2f} "
        f"± {found.deviation:.3f}, and paraphrases of {found.paraphrase:.2f}"
    )


def lacks_model_for_notes(settings: Llm) -> bool:
    """Whether a download is all that headlines and tags wait for."""
    is_local = settings.backend == "mlx" or (settings.backend == "auto" and not settings.url)
    return is_local and awaits_download(ModelChoice("mlx", settings.model))


def check_language_model(reader: Reader) -> Iterator[Diagnosis]:
    settings = reader.config.llm
    chosen = settings.backend != "auto" or bool(settings.url)
    if settings.backend == "none" or not (chosen or find_spec("mlx_lm")):
        yield ok("none; tags and summaries are made without one")
        return
    if lacks_model_for_notes(settings):
        fix = "`helix doctor --download` fetches it, if you want model-written headlines and tags"
        yield (problem if chosen else remark)(f"{settings.model} is not downloaded", fix)
        return
    probe = _probe(reader.home.path)
    if not probe.error:
        speed = f"{probe.tokens_per_second:.1f} tokens a second"
        yield ok(f"{probe.model} through {probe.backend}, on {probe.device}, {speed}")
    else:
        # Helix works without one, so only a model that the user asked for is a problem.
        yield (problem if chosen else remark)(probe.error, LANGUAGE_MODEL_FIX)


def check_models_in_use(reader: Reader) -> Iterator[Diagnosis]:
    """Report what is known to be wrong with either model, without running one."""
    loader = reader.embedder.loader
    if loader.problem and not (loader.ready or loader.is_loading):
        yield problem(f"{loader.problem}; search works by keyword alone", "run `helix doctor`")
    settings = reader.config.model_settings
    errors = {each for store in reader.home.all_stores() for each in model_errors(store, settings)}
    for error in sorted(errors):
        yield problem(f"the jobs do without the language model: {error}", LANGUAGE_MODEL_FIX)


def _check_mlx(reader: Reader) -> Iterator[Diagnosis]:
    probe = _probe(reader.home.path, "--embedding")
    if not probe.error:
        yield ok(f"the workers embed backlogs with MLX, on {probe.device}")
    else:
        fix = "run `ops/install --llm`, or do without: `helix config embedding.provider cpu`"
        chosen = reader.config.embedding.provider == "mlx"
        yield (problem if chosen else remark)(f"the workers use onnxruntime: {probe.error}", fix)


def _probe(home: str, *options: str) -> Probe:
    command = [sys.executable, "-P", "-m", "pipelines.models", "--dir", home, *options]
    try:
        done = subprocess.run(command, capture_output=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return Probe(error=f"it gave no answer in {PROBE_SECONDS // 60} minutes")
    try:
        return msgspec.json.decode(done.stdout, type=Probe)
    except msgspec.DecodeError:
        last_line = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        return Probe(error=f"it ended with code {done.returncode}: {last_line}")
