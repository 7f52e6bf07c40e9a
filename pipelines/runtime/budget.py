"""A job's share of the language model: a few seconds, and then a long cooldown.

Work left for the model is no backlog. Everything is usable without it, and gets its turn later.
"""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from helix.clock import HOUR, Minutes
from helix.store import files
from helix.store.status import Cooldown, cooldown_file
from helix.text.hashing import hash_text
from pipelines.models.backend import ModelError
from pipelines.runtime.compute import Input, Output, Step
from pipelines.runtime.job import Workspace

SECONDS_PER_RUN = 20.0
FULL_COOLDOWN = HOUR  # after a whole run's seconds, or a failure

log = logging.getLogger(__name__)

Key = TypeVar("Key")


class Budget:
    """One run's time with the model. `model` is its name: "" if there is none, or in a cooldown."""

    def __init__(self, workspace: Workspace, job: str) -> None:
        config = workspace.models.config()
        self._workspace = workspace
        self._path = cooldown_file(workspace.view.store, job)
        self._settings = config.model_settings
        self._spent = 0.0
        elsewhere = config.remote.url and config.llm.backend != "none"
        model = config.llm.model if elsewhere else workspace.models.llm.name
        self.model = "" if self._is_cooling_down() else model

    def ask(
        self, step: Step[Input, Output], inputs: Iterable[Input]
    ) -> Iterator[tuple[Input, Output]]:
        """The results that there is time for. A model that fails just gives no more."""
        started, spent_before = time.monotonic(), self._spent

        def in_time() -> Iterator[Input]:
            for each in inputs:
                if self._spent >= SECONDS_PER_RUN or self._workspace.stopping():
                    return
                yield each

        try:
            for each, result in self._workspace.compute.map(step, in_time()):
                self._spend(spent_before + time.monotonic() - started)
                if step.fits(each, result):  # the setting may have changed meanwhile
                    yield each, result
        except ModelError as error:
            log.warning("%s does without the language model: %s", step.name, error)
            self._spend(SECONDS_PER_RUN, str(error))

    def _spend(self, seconds: float, error: str = "") -> None:
        self._spent = seconds
        minutes = math.ceil(FULL_COOLDOWN * min(1, seconds / SECONDS_PER_RUN))
        cooldown = Cooldown(self._settings, self._workspace.reader.now(), minutes, error)
        files.write_json(self._path, cooldown)

    def _is_cooling_down(self) -> bool:
        cooldown = files.read_json(self._path, Cooldown)
        waited = self._workspace.reader.now() - cooldown.since
        return cooldown.settings == self._settings and 0 <= waited < cooldown.minutes


def shuffled(waiting: Iterable[Key], now: Minutes) -> list[Key]:
    """The keys in an order that differs each run, so one that upsets the model blocks no other."""
    return sorted(waiting, key=lambda key: hash_text(f"{now} {key}"))
