"""Load the configured model once, in the foreground or the background, and say why it is absent."""

import threading
import time
from collections.abc import Callable

from helix.backoff import Backoff
from helix.errors import HelixError
from helix.index.embedding.calibration import calibration_of, known_calibration
from helix.index.embedding.model import Embedder
from helix.index.embedding.record import ModelRecord, read_record
from helix.index.embedding.session import require_coreml
from helix.index.hub import FULL_WEIGHTS, NotDownloadedError, onnx_file
from helix.store.config import Embedding

BACKOFF_SECONDS = Backoff(first=60, longest=240)
# A model on disk loads in a fraction of this, and a first search is better for the wait.
LOCAL_WAIT_SECONDS = 2.0


class ModelLoader:
    """`get` gives the model, or None with the reason in `problem`. The model is calibrated.

    A hook has no time for a calibration, so the loader of its process is told not to `calibrate`.
    """

    def __init__(
        self,
        settings: Callable[[], Embedding],
        *,
        background: bool = False,
        download: bool = False,
        calibrate: bool = True,
        threads: int = 1,
    ) -> None:
        self.problem = ""
        self._settings = settings
        self._background = background
        self._download = download
        self._calibrates = calibrate
        self._threads = threads
        self._lock = threading.Lock()
        self._wanted: Embedding | None = None
        self._model: Embedder | None = None
        self._loading: threading.Thread | None = None
        self._waited_for = threading.Event()  # set when a load ends, or turns to something slow
        self._retry_at = 0.0
        self._failures = 0

    def get(self, wait: bool = True) -> Embedder | None:
        """In the background, `wait` waits briefly for a model that has only to be read."""
        try:
            settings = self._settings()
        except HelixError as error:
            self.problem = str(error)
            return None
        with self._lock:
            if settings != self._wanted or (not self._model and time.monotonic() >= self._retry_at):
                self._start(settings)
        if self._model is None and wait:
            self._waited_for.wait(LOCAL_WAIT_SECONDS)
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
        self.problem = f"the model {settings.model} is still loading"
        self._waited_for = threading.Event()
        arguments = (settings, self._waited_for)
        if self._background:
            self._loading = threading.Thread(target=self._load, args=arguments, daemon=True)
            self._loading.start()
        else:
            self._load(*arguments)

    def _load(self, settings: Embedding, waited_for: threading.Event) -> None:
        def begin_slow_step(doing: str) -> None:
            if settings == self._wanted:
                self.problem = f"the model {settings.model} is still {doing}"
            waited_for.set()

        model, problem = None, ""
        try:
            model = self._opened(settings, begin_slow_step)
        except (HelixError, ImportError, OSError) as error:
            problem = str(error)
        if settings == self._wanted:
            self._model, self.problem = model, problem
            self._failures = 0 if model else self._failures + 1
            self._retry_at = time.monotonic() + BACKOFF_SECONDS.delay(max(1, self._failures))
        waited_for.set()

    def _opened(self, settings: Embedding, begin_slow_step: Callable[[str], None]) -> Embedder:
        try:
            record, coreml_weights = _gather(settings, download=False)
        except NotDownloadedError:
            if not self._download:
                raise
            begin_slow_step("downloading")
            record, coreml_weights = _gather(settings, download=True)
        # Before the model is loaded, which the first time takes longer than a hook may.
        if not (self._calibrates or known_calibration(record.identity())):
            raise HelixError(
                f"the model {settings.model} is not calibrated yet; run `helix doctor`"
            )
        model = Embedder(record, self._threads, coreml_weights)
        if not known_calibration(model.identity):
            begin_slow_step("being calibrated")
            calibration_of(model)
        return model


def _gather(settings: Embedding, download: bool) -> tuple[ModelRecord, str]:
    """The model's record, and the weights for CoreML if that is wanted."""
    record = read_record(settings.model, download)
    if settings.provider != "coreml":
        return record, ""
    require_coreml()
    return record, onnx_file(settings.model, FULL_WEIGHTS, download)
