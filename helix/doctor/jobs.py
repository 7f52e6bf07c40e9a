"""The daemon, how each job last ended, and the files that the jobs derive from a log."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

from helix import __version__
from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.doctor.logs import keep_copy
from helix.errors import HelixError, NewerFormatError
from helix.index import published, table
from helix.index.embedding.vectors import VERSION as VECTORS_VERSION
from helix.index.embedding.vectors import VectorFile
from helix.index.reader import Reader
from helix.index.sections import map_sections
from helix.store import files
from helix.store.daemon import workers_command
from helix.store.database import is_sound_database
from helix.store.home import Home, Store
from helix.store.layout import DAEMON_LOG, DATABASE, REGISTRY, Format
from helix.store.status import daemon_status, job_status, job_statuses
from helix.text.formatting import plural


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


def check_derived_files(reader: Reader) -> Iterator[Diagnosis]:
    sound = 0
    for store in reader.home.all_stores():
        for file in REGISTRY:
            path = store.file(file.pattern)
            if not (file.format and os.path.exists(path)):
                continue
            try:
                if _TESTS[file.format](path):
                    sound += 1
                else:
                    repair = partial(_rebuild, reader.home, store, file.pattern)
                    yield problem(f"{path} is damaged", "`helix doctor --repair`", repair)
            except NewerFormatError as error:
                yield problem(str(error), "upgrade Helix; the file has not been touched")
    yield ok(f"{plural(sound, 'file')} sound")


def _run_jobs(home: Home) -> None:
    """Run what is due. A job that fails says so in its status."""
    subprocess.run(workers_command(home, "one-shot"), capture_output=True, check=False)


def _retry(home: Home, store: Store, job: str) -> str:
    if job_status(store, job).failures:
        _run_jobs(home)
    if (status := job_status(store, job)).failures:
        raise HelixError(status.last_error)
    return "ran it again, and it finished"


def _rebuild(home: Home, store: Store, name: str) -> str:
    path = store.file(name)
    kept = ""
    if name == DATABASE:  # the history of use is nowhere else
        kept = f"; the old file is {keep_copy(store, path)}"
    files.remove(path, f"{path}-journal")
    _run_jobs(home)
    return f"built it anew{kept}"


def _has_sound_sections(magic: bytes, version: int, path: str) -> bool:
    return map_sections(path, magic, version) is not None or _is_older(path, version)


def _are_sound_vectors(path: str) -> bool:
    """Whether the file's header is sound. The embed job replaces a damaged slot by itself."""
    vectors = VectorFile(path).refresh()
    if vectors.newer_version:
        raise NewerFormatError(path, vectors.newer_version)
    return vectors.dimensions > 0 or _is_older(path, VECTORS_VERSION)


def _is_older(path: str, version: int) -> bool:
    """Whether a file has an earlier format, which the jobs replace when they next run."""
    with open(path, "rb") as file:
        return 0 < int.from_bytes(file.read(8)[4:], "little") < version


_TESTS: dict[Format, Callable[[str], bool]] = {
    "index": partial(_has_sound_sections, published.MAGIC, published.VERSION),
    "vectors": _are_sound_vectors,
    "database": is_sound_database,
    "table": partial(_has_sound_sections, table.MAGIC, table.VERSION),
}
