"""Huey's consumer, with a worker for each queue, and with the watcher and the sweep beside it."""

import threading
from typing import Any

from huey.consumer import Consumer

from workers.queues import WORKERS
from workers.tasks import Tasks
from workers.watcher import Watcher


class HelixConsumer(Consumer):  # type: ignore[misc]
    def __init__(self, tasks: Tasks, **options: Any) -> None:
        # Jobs share the loaded models and the sweep, so they must be threads of one process.
        options |= {"worker_type": "thread", "workers": sum(WORKERS.values())}
        super().__init__(tasks.huey, **options)
        self._stop_flag_timeout = 0.5
        self._tasks = tasks
        self._watcher: Watcher | None = None
        tasks.runner.stopping = self.stop_flag.is_set

    def start(self) -> None:
        self.huey.connect()
        super().start()
        self._watcher = Watcher(self._tasks.home, self._tasks.wakeup.set)
        sweep = self._tasks.keep_sweeping
        threading.Thread(target=sweep, args=(self.stop_flag,), daemon=True).start()

    def stop(self, graceful: bool = False) -> None:
        self.stop_flag.set()
        self.huey.wake_workers()
        if self._watcher:
            self._watcher.stop()
        super().stop(graceful)
