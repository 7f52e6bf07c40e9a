"""Decide which jobs to wake, and have each in the queue at most once."""

import logging
import sqlite3
import threading
import time
from typing import get_args

from helix.disk.files import stamp_of
from helix.home import Home, Store
from pipelines.job import Job, Lane
from pipelines.jobs import JOBS
from pipelines.runner import URGENT_LANES, Runner
from workers.queues import POLL_SECONDS, QUEUE, LaneHuey, open_queues

# With no event, a sweep still comes this often: for jobs that are due, and for a dead watch.
SWEEP_SECONDS = 5.0
SWEEP_GAP_SECONDS = 0.05
BUSY_RETRY_SECONDS = 2.0

log = logging.getLogger(__name__)


class Schedule:
    def __init__(self, home: Home, runner: Runner) -> None:
        self.home = home
        self.runner = runner
        self.queues = {lane: LaneHuey(lane, home.file(QUEUE), self._run) for lane in get_args(Lane)}
        self.look = threading.Event()
        self.last_work = time.monotonic()
        self._queue_inode = -1
        self._woken: dict[tuple[str, str], float] = {}  # when each job and store was enqueued
        self._running: set[tuple[str, str]] = set()
        self._resting: dict[tuple[str, str], float] = {}  # until when
        self._stuck: set[tuple[str, str]] = set()  # whose status cannot be read or written

    def keep_sweeping(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.look.clear()
            try:
                pause = self.sweep()
            except (OSError, sqlite3.Error) as error:
                log.warning("cannot sweep %s: %s", self.home.path, error)
                self._queue_inode, pause = -1, SWEEP_SECONDS
            stop.wait(SWEEP_GAP_SECONDS)  # a burst of writes becomes one sweep
            self.look.wait(pause)

    def sweep(self) -> float:
        """Enqueue what is due, and say how soon to look again."""
        self.connect()
        pause = SWEEP_SECONDS
        for store in self.home.all_stores():
            due = [job for job in JOBS.values() if self._is_due(job, store)]
            if any(self._has_work(job, store) for job in due):
                self.last_work = time.monotonic()
            for job in self._unblocked(due, store):
                rest = self._resting.get((job.name, store.path), 0) - time.monotonic()
                if rest > 0:
                    pause = min(pause, rest)
                else:
                    self._wake(job, store)
        return pause

    def connect(self) -> None:
        path = self.home.file(QUEUE)
        if stamp_of(path)[0] != self._queue_inode:
            open_queues(path, list(self.queues.values()))
            self._queue_inode = stamp_of(path)[0]
            self._woken.clear()

    def has_work(self) -> bool:
        stores = self.home.all_stores()
        return any(self._has_work(job, store) for store in stores for job in JOBS.values())

    def _is_due(self, job: Job, store: Store) -> bool:
        try:
            return self.runner.is_due(job, store)
        except OSError:  # its turn will report this, and the other stores still get theirs
            return True

    def _has_work(self, job: Job, store: Store) -> bool:
        """A job that cannot run at all must not keep the daemon from going idle."""
        try:
            return (job.name, store.path) not in self._stuck and self.runner.has_work(job, store)
        except OSError:
            return False

    def _unblocked(self, due: list[Job], store: Store) -> list[Job]:
        """The slow jobs need the vectors, and would take time from the job that makes them."""
        urgent = [job for job in due if job.lane in URGENT_LANES]
        return due if all((job.name, store.path) in self._stuck for job in urgent) else urgent

    def _wake(self, job: Job, store: Store) -> None:
        key, queue = (job.name, store.path), self.queues[job.lane]
        if key in self._running:
            return
        # Huey delivers at most once: a wake-up that is neither queued nor running was lost.
        overdue = time.monotonic() - self._woken.get(key, 0) > POLL_SECONDS
        if key not in self._woken or (overdue and not queue.pending_count()):
            self._woken[key] = time.monotonic()
            queue.wake_up(*key)

    def _run(self, name: str, path: str) -> None:
        key, rest = (name, path), BUSY_RETRY_SECONDS
        self._running.add(key)
        try:
            store = next((store for store in self.home.all_stores() if store.path == path), None)
            if store and name in JOBS and self.runner.run(JOBS[name], store):
                rest = JOBS[name].rest_seconds
            self._stuck.discard(key)
        except OSError as error:
            if key not in self._stuck:
                log.warning("cannot run %s on %s: %s", name, path, error)
            self._stuck.add(key)
            rest = SWEEP_SECONDS
        finally:
            self._resting[key] = time.monotonic() + rest
            self._woken.pop(key, None)
            self._running.discard(key)
            self.look.set()  # once more after unlocking: the log may have grown meanwhile
