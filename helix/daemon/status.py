"""What the workers say about themselves, in small files."""

import sys

import msgspec
from msgspec import Struct

from helix import __version__
from helix.clock import Minutes
from helix.disk import files
from helix.disk.lock import is_held
from helix.home import Home, Store

DAEMON_LOCK = "daemon.lock"
DAEMON_FILE = "daemon.json"
DAEMON_LOG = "daemon.log"
SERVERS_LOCK = "servers.lock"  # each running server holds it shared
JOBS_FOLDER = "jobs"


class DaemonStatus(Struct, frozen=True):
    pid: int = 0
    version: str = __version__
    python: str = sys.executable


class JobStatus(Struct, frozen=True):
    """One job on one store. It is the job's cursor too."""

    last_run: Minutes | None = None
    backlog: int = 0
    last_error: str = ""
    failures: int = 0  # in a row
    inputs: int = 0  # a hash of the stamps of the files that it read, when it last finished
    outputs: int = 0  # and of those that it wrote


def daemon_status(home: Home) -> DaemonStatus | None:
    """The running daemon, if there is one."""
    if not is_held(home.file(DAEMON_LOCK)):
        return None
    # The daemon locks this file too. Unlocked, it is a dead one's, whose pid may be anyone's now.
    path = home.file(DAEMON_FILE)
    try:
        data = files.read_or_empty(path) if is_held(path) else b""
        return msgspec.json.decode(data, type=DaemonStatus)
    except (msgspec.DecodeError, UnicodeDecodeError):  # it is about to write the file
        return DaemonStatus()


def job_status(store: Store, job: str) -> JobStatus:
    try:
        return msgspec.json.decode(files.read_or_empty(_job_file(store, job)), type=JobStatus)
    except (msgspec.DecodeError, UnicodeDecodeError):  # never run, or lost: either way it is due
        return JobStatus()


def job_statuses(store: Store) -> dict[str, JobStatus]:
    names = sorted(files.names_in(store.file(JOBS_FOLDER)))
    jobs = [name.removesuffix(".json") for name in names if name.endswith(".json")]
    return {job: job_status(store, job) for job in jobs}


def save_job_status(store: Store, job: str, status: JobStatus) -> None:
    files.replace(_job_file(store, job), [msgspec.json.encode(status)])


def job_lock(store: Store, job: str) -> str:
    return store.file(f"{JOBS_FOLDER}/{job}.lock")


def is_newer(version: str, than: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text.split(".") if part.isdecimal()]

    return numbers(version) > numbers(than)


def _job_file(store: Store, job: str) -> str:
    return store.file(f"{JOBS_FOLDER}/{job}.json")
