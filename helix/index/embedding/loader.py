"""Load the configured model once, in the foreground or the background, and say why it is absent."""

import threading
import time
from collections.abc import Callable

from helix.backoff import Backoff
from helix.errors import HelixError
from helix.index.embedding.model import Embedder
from helix.index.embedding.session import require_coreml
from helix.index.hub import FULL_WEIGHTS, local_files, model_file, model_files
from helix.store.config import Embedding

BACKOFF_SECONDS = Backoff(first=60, longest=240)
# A model on disk loads in a fraction of this, and a first search is better for the wait.
LOCAL_WAIT_SECONDS = 2.0


class ModelLoader:
    """`get` gives the model, or None with the reason in `problem`."""

    def __init__(
        self,
        settings: Callable[[], Embedding],
        *,
        background: bool = False,
        download: bool = False,
        threads: int = 1,
    ) -> None:
        self.problem = ""
        self._settings = settings
        self._background = background
        self._download = download
        self._threads = threads
        self._lock = threading.Lock()
        self._wanted: Embedding | None = None
        self._model: Embedder | None = None
        self._loading: threading.Thread | None = None
        self._retry_at = 0.0
        self._failures = 0

    def get(self, wait: bool = True) -> Embedder | None:
        """In the background, `wait` waits briefly for a model on disk, and never for a download."""
        try:
            settings = self._settings()
        except HelixError as error:
            self.problem = str(error)
            return None
        with self._lock:
            if settings != self._wanted or (not self._model and time.monotonic() >= self._retry_at):
                self._start(settings)
        if self._model is None and wait and self._loading and local_files(settings.model):
            self._loading.join(LOCAL_WAIT_SECONDS)
        return self._model

    @property
    def ready(self) -> bool:
        return self._model is not None

    @property
    def is_loading(self) -> bool:
        return bool(self._loading and self._loading.is_alive())

    def require(self) -> Embedder:
        if model := self.get():
            return model
        raise HelixError(self.problem)

    def _start(self, settings: Embedding) -> None:
        self._wanted, self._model, self._retry_at = settings, None, float("inf")
        doing = "loading" if local_files(settings.model) else "downloading"
        self.problem = f"the model {settings.model} is still {doing}"
        if self._background:
            self._loading = threading.Thread(target=self._load, args=(settings,), daemon=True)
            self._loading.start()
        else:
            self._load(settings)

    def _load(self, settings: Embedding) -> None:
        model, problem = None, ""
        try:
            files = model_files(settings.model, self._download)
            if is_coreml := settings.provider == "coreml":
                require_coreml()
            full = model_file(settings.model, FULL_WEIGHTS, self._download) if is_coreml else ""
            model = Embedder(files, self._threads, coreml_weights=full)
        except (HelixError, ImportError, OSError) as error:
            problem = str(error)
        if settings == self._wanted:
            self._model, self.problem = model, problem
            self._failures = 0 if model else self._failures + 1
            self._retry_at = time.monotonic() + BACKOFF_SECONDS.delay(max(1, self._failures))
