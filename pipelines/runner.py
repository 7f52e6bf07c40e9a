"""Run a job on a store if it is due: under its lock, with its cursor and its errors recorded."""

import contextlib
import logging
import time
from collections.abc import Callable, Collection

from msgspec import structs

from helix import clock
from helix.clock import HOUR, Minutes
from helix.config import load_config
from helix.daemon.status import JobStatus, job_lock, job_status, save_job_status
from helix.disk.files import stamp_of
from helix.disk.hashing import hash_text
from helix.disk.lock import Lock
from helix.errors import BusyError, HelixError
from helix.home import CONFIG, Home, Store
from helix.memory import open_store
from pipelines.compute import Compute, LocalCompute, Models
from pipelines.job import Job, Workspace
from pipelines.jobs import JOBS

# A job hands its lane back this often, so that one large store does not starve the others.
TURN_SECONDS = 15.0
LONGEST_BACKOFF = 6 * HOUR
# Search depends on these, so they are run first, and tried again soon after a failure.
URGENT_LANES = ("index", "embed")
URGENT_BACKOFF = 4

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, home: Home, now: Callable[[], Minutes] = clock.now) -> None:
        self.home = home
        self.now = now
        self.models = Models(lambda: load_config(home))
        self.compute: Compute = LocalCompute(self.models)
        self.stopping: Callable[[], bool] = lambda: False

    def is_due(self, job: Job, store: Store, *, backoff: bool = True) -> bool:
        status = job_status(store, job.name)
        if self._has_work(job, store, status):
            return True
        # The size of the gap counts, so that a clock set back does not put a job off.
        waited = abs(self.now() - (status.last_run or 0))
        if status.failures:
            return not backoff or waited >= _backoff(job, status.failures)
        return job.every is not None and waited >= job.every

    def has_work(self, job: Job, store: Store) -> bool:
        """Whether it is due for a reason other than the passing of time."""
        return self._has_work(job, store, job_status(store, job.name))

    def run(self, job: Job, store: Store, *, patience: float = 0.0, force: bool = False) -> bool:
        """Give a job one turn, if it is due. False means that another process is running it."""
        try:
            with Lock(job_lock(store, job.name), patience):
                if force or self.is_due(job, store, backoff=not patience):
                    self._turn(job, store)
        except BusyError:
            return False
        return True

    def run_all(
        self, stores: list[Store], *, force: bool = False, skip: Collection[str] = ()
    ) -> dict[str, str]:
        """Run every job that is due, to the end. Gives the error of each one that failed."""
        errors = {}
        for job in (job for job in JOBS.values() if job.name not in skip):
            for store in stores:
                if error := self._finish(job, store, force or job.reads_code):
                    errors[f"{job.name} on {store.path}"] = error
        return errors

    def _has_work(self, job: Job, store: Store, status: JobStatus) -> bool:
        if status.failures:
            return status.inputs != self._settings_stamp()
        return (
            status.last_run is None
            or status.backlog > 0
            or status.inputs != self._inputs_stamp(job, store)
            or status.outputs != _stamp(store, job.writes)
        )

    def _finish(self, job: Job, store: Store, force: bool) -> str:
        while not self.stopping():
            if self.run(job, store, patience=TURN_SECONDS, force=force):
                status, force = job_status(store, job.name), False
                if status.failures or not status.backlog:
                    return status.last_error if status.failures else ""
        return ""

    def _turn(self, job: Job, store: Store) -> None:
        before = job_status(store, job.name)
        # Taken first: whatever changes while the job runs makes it due again.
        inputs = self._inputs_stamp(job, store)
        try:
            memory = open_store(self.home, store, self.now).refresh()
            memory.loader = self.models.embedding
            deadline = time.monotonic() + TURN_SECONDS
            backlog = job.run(Workspace(memory, self.models, self.compute, deadline, self.stopping))
            status = JobStatus(
                self.now(), backlog, inputs=inputs, outputs=_stamp(store, job.writes)
            )
        except Exception as error:
            expected = isinstance(error, HelixError | OSError)
            log.warning("%s failed on %s: %s", job.name, store.path, error, exc_info=not expected)
            status = structs.replace(
                before,
                last_run=self.now(),
                last_error=str(error) if expected else f"{type(error).__name__}: {error}"[:300],
                failures=before.failures + 1,
                inputs=self._settings_stamp(),
            )
        with contextlib.suppress(FileNotFoundError):  # the store was removed meanwhile
            save_job_status(store, job.name, status)

    def _settings_stamp(self) -> int:
        return hash_text(str(stamp_of(self.home.file(CONFIG))))

    def _inputs_stamp(self, job: Job, store: Store) -> int:
        return self._settings_stamp() ^ _stamp(store, job.reads)


def _stamp(store: Store, names: tuple[str, ...]) -> int:
    return hash_text(str([stamp_of(store.file(name)) for name in names]))


def _backoff(job: Job, failures: int) -> Minutes:
    longest = URGENT_BACKOFF if job.lane in URGENT_LANES else LONGEST_BACKOFF
    return min(longest, 1 << min(failures - 1, 10))
