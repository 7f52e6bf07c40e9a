"""The daemon, and how each job last ended."""

import subprocess
from collections.abc import Iterator
from functools import partial

from helix import __version__
from helix.daemon.launch import workers_command
from helix.daemon.status import DAEMON_LOG, daemon_status, job_status, job_statuses
from helix.doctor.finding import Finding, ok, problem, remark
from helix.errors import HelixError
from helix.home import Home, Store
from helix.memory import Memory


def check_workers(memory: Memory) -> Iterator[Finding]:
    home = memory.home
    running = daemon_status(home)
    if running is None:
        yield ok("the daemon is at rest; the next write or server starts it")
    elif running.version == __version__:
        yield ok(f"the daemon is running, as process {running.pid}")
    else:
        message = f"the daemon is version {running.version}, and this is {__version__}"
        yield remark(message, "`helix-bg stop`; the next write starts it again")
    for store in home.all_stores():
        for job, status in job_statuses(store).items():
            if status.failures:
                yield problem(
                    f"the {job} job fails on {store.path}: {status.last_error}",
                    f"remove the cause, and run `helix-bg one-shot`; see {home.file(DAEMON_LOG)}",
                    partial(_retry, home, store, job),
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
