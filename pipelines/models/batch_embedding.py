"""Embed many texts: on MLX where the settings want it and it works, and else on onnxruntime."""

import logging
import threading
import time
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from helix.errors import HelixError
from helix.index.embedding.calibration import calibration_of
from helix.index.embedding.model import Embedder, Vectors
from helix.index.hub import mlx_folder
from helix.store.config import Embedding
from pipelines.models.backend import ModelError
from pipelines.models.local import LocalModel
from pipelines.models.report import EMBEDDING

LEAST_BACKLOG = 16  # fewer texts are embedded before MLX has started
REST_SECONDS = 3_600  # after a failure
ANSWER_SECONDS = 300.0
# The two runtimes' vectors share one file, so they must agree. The quantized model's worst is 0.98.
LEAST_AGREEMENT = 0.95
TRIAL = "Payment webhooks are retried five times, so their handlers must be idempotent."

log = logging.getLogger(__name__)


class MlxEmbedder:
    """An embedder on MLX, for the same model as `reference`, which cuts the texts into tokens."""

    def __init__(self, name: str, reference: Embedder) -> None:
        if not find_spec("mlx"):
            raise ModelError("MLX is not installed; it needs Apple Silicon and macOS 14, or Linux")
        usage = reference.record.usage
        if usage.pooling != "mean" or (usage.passage_prefix and not usage.pools_prefix):
            raise ModelError(f"{name} does not pool by the mean of all its tokens, as MLX does")
        self.reference = reference
        self.device = ""
        folder = mlx_folder(name)
        self._model = LocalModel(name, folder, kind=EMBEDDING, answer_seconds=ANSWER_SECONDS)
        vector = self.embed([TRIAL])[0][0]
        agreement = calibration_of(reference).of_entries(reference.embed_passages(TRIAL) @ vector)
        if not agreement[0] >= LEAST_AGREEMENT:
            self.close()
            raise ModelError(f"{name} gives other vectors on MLX than on onnxruntime")

    def embed(self, texts: list[str]) -> list[Vectors]:
        by_text = list(map(self.reference.passages, texts))
        dimensions = self.reference.dimensions
        report = self._model.answer([tokens for passages in by_text for tokens in passages])
        self.device = report.device
        counts = list(map(len, by_text))
        vectors = np.frombuffer(report.vectors, np.float32)
        if len(vectors) != sum(counts) * dimensions or not np.isfinite(vectors).all():
            raise ModelError("MLX gave vectors of the wrong size, or that are not numbers")
        parts = np.split(vectors.reshape(-1, dimensions), np.cumsum(counts)[:-1])
        return [part if len(part) else np.zeros((1, dimensions), np.float32) for part in parts]

    def close(self) -> None:
        self._model.close()


class BatchEmbedder:
    """Chooses the runtime for each batch, and leaves MLX alone for a while after it fails."""

    def __init__(self, settings: Callable[[], Embedding]) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._mlx: MlxEmbedder | None = None
        self._resting: tuple[Embedding | None, float] = (None, 0.0)  # these settings, until then

    def embed(self, model: Embedder, texts: list[str]) -> list[Vectors]:
        settings = self._settings()
        is_worth_it = settings.provider == "mlx" or len(texts) >= LEAST_BACKLOG
        is_resting = self._resting[0] == settings and time.monotonic() < self._resting[1]
        if settings.wants_mlx and is_worth_it and not is_resting:
            try:
                return self._on_mlx(settings.model, model, texts)
            except (HelixError, OSError) as error:
                log.warning("embedding goes on without MLX: %s", error)
                self._resting = (settings, time.monotonic() + REST_SECONDS)
        return [model.embed_passages(text) for text in texts]

    def _on_mlx(self, name: str, model: Embedder, texts: list[str]) -> list[Vectors]:
        with self._lock:
            if not (self._mlx and self._mlx.reference is model):
                self._mlx = MlxEmbedder(name, model)  # an earlier one's process leaves when idle
            return self._mlx.embed(texts)
