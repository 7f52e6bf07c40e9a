"""The local queues: one Huey for each lane, all in `queue.db`. A message is only a wake-up."""

import os
import sqlite3
import threading
from collections.abc import Callable
from typing import Any

from huey import SqliteHuey
from huey.consumer import Worker

from helix.disk import files
from workers.messages import MsgspecSerializer

QUEUE = "queue.db"
# Enqueueing wakes the worker directly. This poll only finds what another process enqueued.
POLL_SECONDS = 5.0


class LaneHuey(SqliteHuey):  # type: ignore[misc]
    """A lane's queue. `wake_up(job, store)` enqueues, and the worker then calls `handle`."""

    def __init__(self, lane: str, path: str, handle: Callable[[str, str], None]) -> None:
        super().__init__(
            lane,
            filename=path,
            results=False,
            serializer=MsgspecSerializer(),
            fsync=False,  # a lost wake-up is made up for by the next sweep
            create_tables=False,
        )
        self.work_arrived = threading.Event()

        def run_job(job: str, store: str) -> None:
            handle(job, store)

        self._run_job = self.task()(run_job)

    def wake_up(self, job: str, store: str) -> None:
        self._run_job(job, store)
        self.work_arrived.set()


class LaneWorker(Worker):  # type: ignore[misc]
    """Sleeps until work arrives. Polling as promptly would cost an idle laptop its battery."""

    def sleep(self) -> None:
        self.huey.work_arrived.wait(POLL_SECONDS)
        if not self.stop_flag.is_set():
            self.huey.work_arrived.clear()


def open_queues(path: str, queues: list[Any]) -> None:
    """Connect the queues to their file. One that is damaged is replaced, as nothing is lost."""
    try:
        _connect(path, queues)
    except sqlite3.DatabaseError:
        for suffix in ("", "-wal", "-shm"):
            files.remove(path + suffix)
        _connect(path, queues)


def _connect(path: str, queues: list[Any]) -> None:
    for queue in queues:
        queue.storage.close()
    os.close(files.open_private(path, os.O_RDWR))
    for queue in queues:
        queue.storage.initialize_schema()
        queue.storage.flush_queue()  # the sweep that follows enqueues whatever is due
