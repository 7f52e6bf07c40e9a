"""The one daemon of a home: it serves every store, and leaves when it is not needed."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler

from huey.consumer import ConsumerStopped

from helix.errors import BusyError, HelixError
from helix.limits import MIB
from helix.store import files, layout
from helix.store.config import Daemon, load_config
from helix.store.daemon import stop_daemon
from helix.store.home import Home
from helix.store.lock import hold, is_held
from helix.store.status import DaemonStatus, daemon_status
from helix.store.upgrades import build_time, remove_unused_builds
from workers.consumer import HelixConsumer
from workers.offload import make_runner
from workers.tasks import Tasks

NICENESS = 10  # the agent's searches go first
LOCK_TIMEOUT_SECONDS = 0.5  # a status probe holds the lock for an instant
IDLE_CHECK_SECONDS = 2.0
TIDY_SECONDS = 600.0

log = logging.getLogger(__name__)


def run_daemon(home: Home) -> bool:
    """Serve until stopped or idle. False means that another daemon has the home."""
    running = daemon_status(home)
    if running and running.is_outdated:
        stop_daemon(home)
    os.umask(0o077)
    os.nice(NICENESS)
    threading.Thread(target=_keep_tidying, daemon=True).start()
    while True:
        try:
            with hold(home.file(layout.DAEMON_LOCK), LOCK_TIMEOUT_SECONDS), _announced(home):
                tasks = Tasks(make_runner(home))
                stopped = _serve(home, tasks)
        except BusyError:
            return False
        # A writer that saw the lock still held started no daemon, so look once more.
        if stopped or not (tasks.has_work() or _has_servers(home)):
            return True


@contextlib.contextmanager
def _announced(home: Home) -> Iterator[None]:
    path = home.file(layout.DAEMON_FILE)
    files.write_json(path, DaemonStatus(os.getpid(), build=build_time()))
    with hold(path, LOCK_TIMEOUT_SECONDS):
        yield


def _serve(home: Home, tasks: Tasks) -> bool:
    """Run the consumer until it is idle or has lost its files. True if it was told to stop."""
    handler = RotatingFileHandler(home.file(layout.DAEMON_LOG), maxBytes=MIB, backupCount=1)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s", force=True)
    claim = _claim(home)
    consumer = HelixConsumer(tasks)
    consumer.start()
    checked = health_checked = time.monotonic()
    try:
        while True:
            health_checked = consumer.loop(health_checked)
            if time.monotonic() - checked < IDLE_CHECK_SECONDS:
                continue
            checked = time.monotonic()
            if _claim(home) != claim:
                return False  # with its files gone, a second daemon could start
            if _has_servers(home):
                tasks.last_work = checked
            if checked - tasks.last_work > _idle_minutes(home) * 60:
                return False
    except ConsumerStopped:
        return True
    finally:
        consumer.stop()


def _claim(home: Home) -> list[files.Stamp]:
    """The stamps of the files by which this daemon holds the home."""
    return [files.stamp_of(home.file(name)) for name in (layout.DAEMON_LOCK, layout.DAEMON_FILE)]


def _has_servers(home: Home) -> bool:
    return is_held(home.file(layout.SERVERS_LOCK), shared=True)


def _keep_tidying() -> None:
    while True:
        remove_unused_builds()
        time.sleep(TIDY_SECONDS)


def _idle_minutes(home: Home) -> float:
    try:
        return load_config(home).daemon.idle_minutes
    except HelixError:  # the jobs report it
        return Daemon().idle_minutes
