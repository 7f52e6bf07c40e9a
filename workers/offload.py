"""Choose where a runner's compute steps run: on remote workers when there are any, else here."""

from __future__ import annotations

import itertools
import logging
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from helix.errors import HelixError
from helix.home import Home
from pipelines.compute import Input, LocalCompute, Models, Output, Step
from pipelines.runner import Runner

if TYPE_CHECKING:
    from workers.broker import RemoteHuey

# After trouble the work stays here this long, so that each new note does not wait for a timeout.
REST_SECONDS = 30.0

log = logging.getLogger(__name__)


class OffloadedCompute:
    """Reads `remote.url` anew for each run of a job. Without one, redis is never imported."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._local = LocalCompute(models)
        self._hueys: dict[str, RemoteHuey] = {}  # of the current address alone
        self._resting: dict[tuple[str, str], float] = {}  # each address and step, until when

    def map(
        self, step: Step[Input, Output], inputs: Iterable[Input]
    ) -> Iterator[tuple[Input, Output]]:
        url, inputs = self._models.config().remote.url, iter(inputs)
        if url and time.monotonic() >= self._resting.get((url, step.name), 0):
            # A job with nothing to do must not cost a connection.
            if not (first := list(itertools.islice(inputs, 1))):
                return
            inputs = itertools.chain(first, inputs)
            for given, output in self._remotely(url, step, inputs):
                yield given, step.compute(self._models, given) if output is None else output
        yield from self._local.map(step, inputs)

    def _remotely(
        self, url: str, step: Step[Input, Output], inputs: Iterator[Input]
    ) -> Iterator[tuple[Input, Output | None]]:
        from workers.broker import RemoteHuey
        from workers.errands import Errands

        try:
            huey = self._hueys.get(url) or RemoteHuey(url)
        except HelixError as error:
            trouble = str(error)
        else:
            self._hueys = {url: huey}
            errands = Errands(huey, step)
            yield from errands.run(inputs)
            trouble = errands.trouble
        if trouble:
            log.warning("%s runs on this machine for now: %s", step.name, trouble)
            self._resting[url, step.name] = time.monotonic() + REST_SECONDS


def make_runner(home: Home) -> Runner:
    runner = Runner(home)
    runner.compute = OffloadedCompute(runner.models)
    return runner
