"""What the workers say about themselves, in small files."""

from pathlib import Path

from msgspec import Struct

from helix import __version__
from helix.clock import Minutes
from helix.store import files
from helix.store.home import Home, Store
from helix.store.layout import DAEMON_FILE, DAEMON_LOCK, JOB_FILES, matching
from helix.store.lock import is_held
from helix.store.upgrades import build_time

RETIRED_JOBS = ("outline",)  # their last status may remain, and no run will ever clear it


class DaemonStatus(Struct, frozen=True):
    pid: int = 0
    version: str = __version__
    build: int | None = None  # see `build_time`; unknown while it starts

    @property
    def is_outdated(self) -> bool:
        """Whether this process has later code."""
        if self.version != __version__:
            return is_newer(__version__, self.version)
        return self.build is not None and self.build < build_time()


class JobStatus(Struct, frozen=True):
    """How a job's last run on a store ended, from which the sweep tells whether it is due."""

    last_run: Minutes | None = None
    backlog: int = 0
    last_error: str = ""
    failures: int = 0  # in a row
    inputs: int = 0  # a hash of the stamps of the files that it read, when it last finished
    outputs: int = 0  # and of those that it wrote


class Cooldown(Struct, frozen=True):
    """How long a job leaves the language model alone."""

    settings: int = 0  # their hash: new ones are tried at once
    since: Minutes = 0
    minutes: Minutes = 0
    error: str = ""  # if that is the reason


def cooldown_file(store: Store, job: str) -> str:
    return store.file(f"{JOB_FILES}/{job}.rest")


def model_errors(store: Store, settings: int) -> set[str]:
    """Why the language model last failed the jobs, under these settings."""
    rests = (files.read_json(cooldown_file(store, job), Cooldown) for job in job_statuses(store))
    return {rest.error for rest in rests if rest.error and rest.settings == settings}


def daemon_status(home: Home) -> DaemonStatus | None:
    """The running daemon, if there is one."""
    if not is_held(home.file(DAEMON_LOCK)):
        return None
    # The daemon locks this file too. Unlocked, it is a dead one's, whose pid may be anyone's now.
    path = home.file(DAEMON_FILE)
    return files.read_json(path, DaemonStatus) if is_held(path) else DaemonStatus()


def job_status(store: Store, job: str) -> JobStatus:
    return files.read_json(_job_file(store, job), JobStatus)


def job_statuses(store: Store) -> dict[str, JobStatus]:
    jobs = [Path(path).stem for path in matching(store.file(JOB_FILES), "*.json")]
    return {job: job_status(store, job) for job in jobs if job not in RETIRED_JOBS}


def save_job_status(store: Store, job: str, status: JobStatus) -> None:
    files.write_json(_job_file(store, job), status)


def job_lock(store: Store, job: str) -> str:
    return store.file(f"{JOB_FILES}/{job}.lock")


def is_newer(version: str, than: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text.split(".") if part.isdecimal()]

    return numbers(version) > numbers(than)


def _job_file(store: Store, job: str) -> str:
    return store.file(f"{JOB_FILES}/{job}.json")
