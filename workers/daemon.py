"""The one daemon of a home: it serves every store, and leaves when it is not needed."""

import contextlib
import fcntl
import logging
import os
import signal
import time
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler

import msgspec
from huey.consumer import ConsumerStopped

from helix import __version__
from helix.config import Daemon, load_config
from helix.daemon import status
from helix.daemon.status import DaemonStatus, daemon_status, is_newer
from helix.disk import files
from helix.disk.lock import Lock
from helix.errors import BusyError, HelixError
from helix.home import Home
from helix.limits import MIB
from workers.consumer import HelixConsumer
from workers.offload import make_runner
from workers.schedule import Schedule

NICENESS = 10  # the agent's searches go first
LOCK_PATIENCE_SECONDS = 0.5  # a status probe holds the lock for an instant
STOP_SECONDS = 10.0
IDLE_CHECK_SECONDS = 2.0

log = logging.getLogger(__name__)


def run_daemon(home: Home) -> bool:
    """Serve until stopped or idle. False means that another daemon has the home."""
    running = daemon_status(home)
    if running and is_newer(__version__, running.version):
        stop_daemon(home)
    os.umask(0o077)
    os.nice(NICENESS)
    while True:
        try:
            with Lock(home.file(status.DAEMON_LOCK), LOCK_PATIENCE_SECONDS), _announced(home):
                schedule = Schedule(home, make_runner(home))
                stopped = _serve(home, schedule)
        except BusyError:
            return False
        # A writer that saw the lock still held started no daemon, so look once more.
        if stopped or not (schedule.has_work() or _has_servers(home)):
            return True


def stop_daemon(home: Home) -> bool:
    """End the daemon, and say whether there was one. Jobs are safe to kill."""
    deadline, found = time.monotonic() + STOP_SECONDS, False
    while running := daemon_status(home):
        found = True
        if running.pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(
                    running.pid, signal.SIGTERM if time.monotonic() < deadline else signal.SIGKILL
                )
        if time.monotonic() > deadline + STOP_SECONDS:
            raise HelixError(f"the daemon of {home.path} does not stop; end it by hand")
        time.sleep(0.05)
    return found


@contextlib.contextmanager
def _announced(home: Home) -> Iterator[None]:
    path = home.file(status.DAEMON_FILE)
    files.replace(path, [msgspec.json.encode(DaemonStatus(os.getpid()))])
    with Lock(path, LOCK_PATIENCE_SECONDS):
        yield


def _serve(home: Home, schedule: Schedule) -> bool:
    """Run the consumer until it is idle or has lost its files. True if it was told to stop."""
    handler = RotatingFileHandler(home.file(status.DAEMON_LOG), maxBytes=MIB, backupCount=1)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s", force=True)
    claim = _claim(home)
    consumer = HelixConsumer(schedule)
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
                schedule.last_work = checked
            if checked - schedule.last_work > _idle_minutes(home) * 60:
                return False
    except ConsumerStopped:
        return True
    finally:
        consumer.stop()


def _claim(home: Home) -> list[files.Stamp]:
    return [files.stamp_of(home.file(name)) for name in (status.DAEMON_LOCK, status.DAEMON_FILE)]


def _has_servers(home: Home) -> bool:
    try:
        with open(home.file(status.SERVERS_LOCK), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


def _idle_minutes(home: Home) -> float:
    try:
        return load_config(home).daemon.idle_minutes
    except HelixError:  # the jobs report it
        return Daemon().idle_minutes
