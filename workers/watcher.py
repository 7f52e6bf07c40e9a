"""Notice that a log grew. An event only means "go and look", so a missed one is no harm."""

import logging
import os
from collections.abc import Callable

from watchdog.events import (
    FileCreatedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)
from watchdog.observers import Observer

from helix.store.home import Home
from helix.store.layout import CONFIG, FIXES, LOG, TEAM_ASKED

log = logging.getLogger(__name__)


class Watcher(FileSystemEventHandler):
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
        if name in (LOG, CONFIG, TEAM_ASKED) or os.path.basename(folder) == FIXES:
            self._wake()

    def stop(self) -> None:
        self._observer.stop()
