"""A Huey consumer for the first lane, which brings the other lanes, the watcher and the sweep."""

import threading
from typing import Any

from huey.consumer import Consumer

from workers.queues import POLL_SECONDS, LaneWorker
from workers.schedule import Schedule
from workers.watcher import Watcher

FIRST_LANE = "index"


class HelixConsumer(Consumer):  # type: ignore[misc]
    worker_class = LaneWorker

    def __init__(self, schedule: Schedule, **options: Any) -> None:
        # Jobs share the loaded models and the schedule, so they must be threads of one process.
        options |= {"worker_type": "thread", "periodic": False, "scheduler_interval": 60}
        super().__init__(schedule.queues[FIRST_LANE], **options)
        self._stop_flag_timeout = 0.5
        self.schedule = schedule
        schedule.runner.stopping = self.stop_flag.is_set
        self._watcher: Watcher | None = None

    def start(self) -> None:
        self.schedule.connect()
        super().start()
        for lane, queue in self.schedule.queues.items():
            if lane != FIRST_LANE:
                worker = LaneWorker(queue, self.stop_flag, POLL_SECONDS, POLL_SECONDS, 1)
                self._create_process(worker, f"Lane-{lane}").start()
        self._watcher = Watcher(self.schedule.home, self.schedule.look.set)
        sweep = self.schedule.keep_sweeping
        threading.Thread(target=sweep, args=(self.stop_flag,), daemon=True).start()

    def stop(self, graceful: bool = False) -> None:
        self.stop_flag.set()
        for queue in self.schedule.queues.values():
            queue.work_arrived.set()
        if self._watcher:
            self._watcher.stop()
        super().stop(graceful)
