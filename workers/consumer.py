"""Huey's consumer, with a worker for each queue, a watcher of the logs, and the sweep."""

import logging
import os
import threading
from collections.abc import Callable
from typing import Any

from huey.consumer import Consumer
from watchdog.events import (
    FileCreatedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)
from watchdog.observers import Observer

from helix.store.home import Home
from helix.store.layout import CONFIG, INBOX, LOG, TEAM_ASKED
from workers.queues import WORKERS
from workers.tasks import Tasks

log = logging.getLogger(__name__)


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


class Watcher(FileSystemEventHandler):
    """Calls `wakeup` when a file that some job reads has changed."""

    def __init__(self, home: Home, wakeup: Callable[[], None]) -> None:
        self._wake = wakeup
        self._observer = Observer()
        # A mere read fires events too, and the jobs would keep waking each other.
        changes: list[type[FileSystemEvent]] = [FileCreatedEvent, FileModifiedEvent, FileMovedEvent]
        try:
            self._observer.schedule(self, home.path, recursive=True, event_filter=changes)
            self._observer.start()
        except OSError as error:  # out of inotify watches, say
            log.warning("cannot watch %s, and will poll it: %s", home.path, error)

    def on_any_event(self, event: FileSystemEvent) -> None:
        folder, name = os.path.split(event.dest_path or event.src_path)
        if name in (LOG, CONFIG, TEAM_ASKED) or os.path.basename(folder) == INBOX:
            self._wake()

    def stop(self) -> None:
        self._observer.stop()
