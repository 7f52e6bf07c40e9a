"""Run the real jobs on a test's stores, and see which files they change."""

from pathlib import Path

from helix.daemon.status import JOBS_FOLDER, job_status
from helix.writing.change import changing
from pipelines.jobs import JOBS
from pipelines.runner import Runner


class Jobs:
    """`jobs("embed", "relate")` runs those jobs to the end, due or not; `jobs()` runs all."""

    def __init__(self, memory):
        self.memory = memory
        self.runner = Runner(memory.home, now=memory.now)

    def __call__(self, *names):
        for name in names or JOBS:
            for store in self.memory.home.all_stores():
                while True:
                    assert self.runner.run(JOBS[name], store, force=True)
                    status = job_status(store, name)
                    assert not status.failures, status.last_error
                    if not status.backlog:
                        break
        self.memory.refresh()


def put(memory, entries):
    """Write entries as `feed` and the jobs do, with origins that no tool can give. Gives ids."""
    with changing(memory, memory.view()) as change:
        return [change.add(entry).id for entry in entries]


def stamps(store):
    """The state of each of a store's files, but for the jobs' statuses."""
    paths = (path for path in Path(store.path).rglob("*") if JOBS_FOLDER not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths if path.is_file()}
