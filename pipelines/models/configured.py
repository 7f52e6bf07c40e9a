"""The language model that the settings name. Nothing is started until it is asked something."""

import os
import threading
from collections.abc import Callable
from importlib.util import find_spec

from helix.index.hub import language_model_folder
from helix.store.config import Llm
from pipelines.models.backend import Backend, Completion, ModelError, Prompt
from pipelines.models.local import LOAD_SECONDS, LocalModel


def backend_name(settings: Llm) -> str:
    """The backend that the settings come to: `mlx`, `openai` or `none`."""
    if settings.backend != "auto":
        return settings.backend
    if settings.url:
        return "openai"
    return "mlx" if find_spec("mlx_lm") and language_model_folder(settings.model) else "none"


class LanguageModel:
    """The model of the current settings, which answers one question at a time."""

    def __init__(
        self, settings: Callable[[], Llm], load_seconds: float | None = LOAD_SECONDS
    ) -> None:
        self._settings = settings
        self._load_seconds = load_seconds
        self._lock = threading.Lock()
        self._open: tuple[Llm, Backend] | None = None

    @property
    def name(self) -> str:
        """The identity that its results carry, or "" if there is no model."""
        settings = self._settings()
        return "" if backend_name(settings) == "none" else settings.model

    def complete(self, prompt: Prompt) -> Completion:
        settings = self._settings()
        with self._lock:
            if self._open and self._open[0] != settings:
                self.close()
            if not self._open:
                self._open = (settings, self._backend(settings))
            return self._open[1].complete(prompt)

    def close(self) -> None:
        if self._open:
            self._open[1].close()
            self._open = None

    def _backend(self, settings: Llm) -> Backend:
        match backend_name(settings):
            case "openai":
                from pipelines.models.endpoint import Endpoint  # its HTTP client is slow to import

                key = settings.api_key or os.environ.get("HELIX_LLM_API_KEY", "")
                return Endpoint(settings.url, settings.model, key=key)
            case "mlx" if find_spec("mlx_lm"):
                if folder := language_model_folder(settings.model):
                    return LocalModel(settings.model, folder, load_seconds=self._load_seconds)
                raise ModelError(
                    f"the model {settings.model} is not downloaded; run `helix doctor`"
                )
            case "mlx":
                raise ModelError("mlx-lm is not installed; install helix-kb[llm], or set llm.url")
        raise ModelError("there is no language model; set llm.backend or llm.url")
