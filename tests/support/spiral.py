"""Run the real jobs on a test's stores, and see which files they change."""

from pathlib import Path

from helix.search.spiral.summaries import SUMMARIES, Summary
from helix.store.layout import JOB_FILES
from helix.store.status import job_status
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner


class Jobs:
    """`jobs("embed", "relate")` runs those jobs to the end, due or not; `jobs()` runs all."""

    def __init__(self, reader):
        self.reader = reader
        self.runner = Runner(reader.home, now=reader.now)

    def __call__(self, *names):
        for name in names or JOBS:
            for store in self.reader.home.all_stores():
                while True:
                    assert self.runner.run(JOBS[name], store, force=True)
                    status = job_status(store, name)
                    assert not status.failures, status.last_error
                    if not status.backlog:
                        break
        self.reader.refresh()


def put(reader, entries):
    """Write entries as `feed` and the jobs do, with origins that no tool can give. Gives ids."""
    with Writer(reader).changing(reader.view()) as change:
        return [change.add(entry).id for entry in entries]


def stamps(store):
    """The state of each of a store's files, but for the jobs' statuses."""
    paths = (path for path in Path(store.path).rglob("*") if JOB_FILES not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths if path.is_file()}


def publish_summary(view, originals, topic, text):
    summary = Summary(
        tuple(originals), topic, text, content=view.content_hash(view.rows_of(originals))
    )
    SUMMARIES.publish(view.store, {originals[0]: summary})
