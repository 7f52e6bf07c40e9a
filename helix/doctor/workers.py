"""The daemon, and how each job last ended."""

import subprocess
from collections.abc import Iterator
from functools import partial

from helix import __version__
from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.store.daemon import workers_command
from helix.store.home import Home, Store
from helix.store.layout import DAEMON_LOG
from helix.store.status import daemon_status, job_status, job_statuses


def check_workers(reader: Reader) -> Iterator[Diagnosis]:
    home = reader.home
    running = daemon_status(home)
    if running is None:
        yield ok("the daemon is at rest; the next write or server starts it")
    elif running.version == __version__ and not running.is_outdated:
        yield ok(f"the daemon is running, as process {running.pid}")
    else:
        message = (
            f"the daemon is another build, of version {running.version}; this is {__version__}"
        )
        yield remark(message, "`helix-bg stop`; the next write starts it again")
    for store in home.all_stores():
        by_cause: dict[str, list[str]] = {}  # one wrong setting fails every job
        for job, status in job_statuses(store).items():
            if status.failures:
                by_cause.setdefault(status.last_error, []).append(job)
        for cause, jobs in by_cause.items():
            failing = f"the {jobs[0]} job fails" if len(jobs) == 1 else f"{len(jobs)} jobs fail"
            yield problem(
                f"{failing} on {store.path}: {cause}",
                f"remove the cause, and run `helix-bg one-shot`; see {home.file(DAEMON_LOG)}",
                partial(_retry, home, store, jobs[0]),
            )


def run_jobs(home: Home) -> None:
    """Run what is due. A job that fails says so in its status."""
    subprocess.run(workers_command(home, "one-shot"), capture_output=True, check=False)


def _retry(home: Home, store: Store, job: str) -> str:
    if job_status(store, job).failures:
        run_jobs(home)
    if (status := job_status(store, job)).failures:
        raise HelixError(status.last_error)
    return "ran it again, and it finished"
