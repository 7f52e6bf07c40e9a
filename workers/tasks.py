"""Each job as a Huey task, and the sweep that enqueues those that are due.

A message holds only a store's path. Huey delivers at most once, so whatever is due and is neither
queued, delayed nor running is simply enqueued again.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import msgspec
from huey import crontab
from huey.exceptions import HueyException
from huey.utils import utcnow

from helix.store.home import Store
from helix.store.layout import QUEUE
from pipelines.jobs import JOBS
from pipelines.runtime.job import Job
from pipelines.runtime.runner import Runner
from workers.queues import LocalHuey

# With no event, a sweep still comes this often, since a watch can die in silence.
SWEEP_SECONDS = 5.0
SWEEP_GAP_SECONDS = 0.05
BUSY_DELAY_SECONDS = 2.0  # after finding that another process is running the job
LONGEST_DELAY = timedelta(seconds=max(job.min_interval for job in JOBS.values()))

Key = tuple[str, str]  # a job's name and a store's path

log = logging.getLogger(__name__)


class Tasks:
    """The Huey of one home, with its tasks. Set `wakeup` when something may have changed."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.home = runner.home
        self.huey = LocalHuey(self.home.file(QUEUE))
        self.wakeup = threading.Event()
        self.last_work = time.monotonic()
        self._running: set[Key] = set()
        self._not_before: dict[Key, float] = {}  # until when
        self._sweeping = threading.Lock()
        self.jobs = {
            job.name: self._register(job, priority=len(JOBS) - place)
            for place, job in enumerate(JOBS.values())
        }

        def tick() -> None:
            """Sweep for what time makes due: periodic jobs, and failed ones after a back-off."""
            self.sweep(runner.is_due)

        self.huey.periodic_task(crontab(), queue="index")(tick)

    def keep_sweeping(self, stop: threading.Event) -> None:
        failed = False
        while not stop.is_set():
            self.wakeup.clear()
            try:
                self.huey.connect(anew=failed)
                self.sweep(self.runner.has_work)
                failed = False
            except (OSError, sqlite3.Error, HueyException, msgspec.DecodeError) as error:
                log.warning("cannot sweep %s: %s", self.home.path, error)
                failed = True
            stop.wait(SWEEP_GAP_SECONDS)  # a burst of writes becomes one sweep
            self.wakeup.wait(SWEEP_SECONDS)

    def sweep(self, is_due: Callable[[Job, Store], bool]) -> None:
        with self._sweeping:
            due = [pair for store in self.home.all_stores() for pair in self._due(store, is_due)]
            if due:
                under_way = self._under_way()
                for job, store in due:
                    if (job.name, store.path) not in under_way:
                        self._enqueue(job, store)

    def has_work(self) -> bool:
        stores = self.home.all_stores()
        return any(self.runner.has_work(job, store) for store in stores for job in JOBS.values())

    def _register(self, job: Job, priority: int) -> Any:
        def run(path: str) -> None:
            self._run(job, path)

        return self.huey.task(name=job.name, priority=priority, queue=job.queue)(run)

    def _due(self, store: Store, is_due: Callable[[Job, Store], bool]) -> list[tuple[Job, Store]]:
        """A store's due jobs, without those that give way to an undelayed job that has work."""
        due = [job for job in JOBS.values() if is_due(job, store)]
        if working := [job.name for job in due if self.runner.has_work(job, store)]:
            self.last_work = time.monotonic()
        ahead = {name for name in working if self._delay_left((name, store.path)) <= 0}
        return [(job, store) for job in due if ahead.isdisjoint(job.yields_to)]

    def _under_way(self) -> set[Key]:
        # One that seems further off than any delay was scheduled before the clock was set back.
        delayed = [task for task in self.huey.scheduled() if task.eta - utcnow() <= LONGEST_DELAY]
        waiting = {(task.name, *task.args) for task in (*delayed, *self.huey.pending())}
        return waiting | self._running

    def _enqueue(self, job: Job, store: Store) -> None:
        task = self.jobs[job.name].s(store.path)
        if (delay := self._delay_left((job.name, store.path))) > 0:
            task.eta = utcnow() + timedelta(seconds=delay)
            self.huey.add_schedule(task)
        else:
            self.huey.enqueue(task)

    def _delay_left(self, key: Key) -> float:
        return self._not_before.get(key, 0) - time.monotonic()

    def _run(self, job: Job, path: str) -> None:
        key = (job.name, path)
        delay = BUSY_DELAY_SECONDS
        self._running.add(key)
        try:
            store = next((store for store in self.home.all_stores() if store.path == path), None)
            if store and self.runner.run(job, store):
                delay = job.min_interval
        except OSError:  # the runner has logged it, and backs off
            return
        finally:
            self._not_before[key] = time.monotonic() + delay
            self._running.discard(key)
            self.wakeup.set()  # once more after unlocking: the log may have grown meanwhile
