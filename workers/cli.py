"""The `helix-bg` program."""

import atexit
import contextlib
import gc
import os
import sys
from typing import Any

import click
import msgspec
from rich.table import Table

from helix import __version__, clock
from helix.cli.options import Commands, dir_argument, dir_option, json_option
from helix.cli.output import console, errors, print_json
from helix.errors import HelixError
from helix.git import end_running_commands
from helix.index.reader import open_reader
from helix.store.daemon import stop_daemon
from helix.store.home import Home, Store
from helix.store.status import daemon_status, job_status
from helix.store.writer_state import writers_error
from helix.text.formatting import printable
from helix.transfer.team.status import note_changes
from pipelines.jobs import JOBS
from pipelines.learn import job as learn
from pipelines.runtime.job import Job
from pipelines.runtime.runner import Runner
from workers.offload import make_runner


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="helix-bg")
def app() -> None:
    """Helix's background workers."""


@app.command()
@dir_argument
@dir_option
def daemon(place: str | None, folder: str | None) -> None:
    """Run the jobs as they fall due.

    It exits when there has been no work and no server for a while.
    """
    from workers.daemon import run_daemon  # the other commands need no queue

    if not run_daemon(Home(place or folder)):
        errors.print("a daemon is running already")
    sys.stderr.flush()
    end_running_commands()
    os._exit(0)  # a job in native code would hold up a normal exit, and is safe to kill


@app.command("one-shot")
@dir_argument
@dir_option
@click.option("--force", is_flag=True, help="Run the jobs that are not due, too.")
@click.option("--skip", multiple=True, type=click.Choice(list(JOBS)), help="Leave this job out.")
def one_shot(place: str | None, folder: str | None, force: bool, skip: tuple[str, ...]) -> None:
    """Run every job that is due, to the end, and exit."""
    os.umask(0o077)
    home = Home(place or folder)
    jobs = [job for job in JOBS.values() if job.name not in skip]
    # A fresh clone has no store yet, so no job would know of its team's files.
    note_changes(open_reader(place or folder, catch_up=False))
    with errors.status("running the jobs"):
        failed = make_runner(home).run_all(jobs, home.all_stores(), force=force)
    if failed:
        raise HelixError("; ".join(f"{job} failed: {error}" for job, error in failed.items()))
    if error := writers_error(home):
        errors.print(printable(f"every job is up to date but learn, whose writer failed: {error}"))
    else:
        errors.print("every job is up to date")


@app.command()
@dir_argument
@dir_option
@json_option
def status(place: str | None, folder: str | None, as_json: bool) -> None:
    """Show each job's backlog, last run and last error."""
    home = Home(place or folder)
    running = daemon_status(home)
    runner = make_runner(home)
    stores = {
        store.path: {name: _job_report(runner, job, store) for name, job in JOBS.items()}
        for store in home.all_stores()
    }
    if as_json:
        print_json({"running": bool(running), "pid": running and running.pid, "stores": stores})
        return
    console.print(f"daemon: running, pid {running.pid}" if running else "daemon: not running")
    for path, jobs in stores.items():
        table = Table("job", "backlog", "last run", "last error", box=None)
        for name, job in jobs.items():
            ran = "never" if job["last_run"] is None else clock.age(job["last_run"], clock.now())
            backlog = "due" if job["due"] and not job["backlog"] else f"{job['backlog']:,}"
            table.add_row(name, backlog, ran, printable(str(job["last_error"])))
        console.print(f"\n{path}", style="bold")
        console.print(table, soft_wrap=False)


@app.command()
@dir_argument
@dir_option
def stop(place: str | None, folder: str | None) -> None:
    """Stop the daemon. The next write starts it again."""
    console.print("stopped" if stop_daemon(Home(place or folder)) else "daemon: not running")


def main() -> None:
    atexit.register(gc.freeze)  # the last collections would take a fifth of a short command
    app(prog_name="helix-bg")


def _job_report(runner: Runner, job: Job, store: Store) -> dict[str, Any]:
    """A job's status without its stamps, and whether it is due."""
    report = msgspec.structs.asdict(job_status(store, job.name))
    del report["inputs"], report["outputs"]
    if job is learn.JOB and not report["last_error"]:
        with contextlib.suppress(HelixError):  # every job's next run reports wrong settings
            report["last_error"] = writers_error(runner.home)
    return report | {"due": runner.is_due(job, store)}
