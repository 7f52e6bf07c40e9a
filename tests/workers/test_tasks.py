"""The sweep and a real queue, with this test as the worker."""

import contextlib
import threading
from datetime import timedelta

import msgspec
import pytest
from huey.storage import SqliteStorage
from huey.utils import utcnow

from helix.store.layout import QUEUE
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import wait_for
from workers.tasks import Tasks

FIRST_JOBS = ["reindex", "team", "upkeep"]  # the others wait for the index


@pytest.fixture
def tasks(call, reader, clock):
    call("store", text="Prices are cents.", terse=True)
    tasks = Tasks(Runner(reader.home, clock))
    tasks.huey.connect()
    return tasks


def sweep(tasks):
    """The names of the tasks that then wait in the queues."""
    tasks.sweep(tasks.runner.has_work)
    return [task.name for task in tasks.huey.pending()]


def run_pending(tasks):
    waiting = tasks.huey.pending()
    tasks.huey.connect(anew=True)
    for task in waiting:
        tasks.huey.execute(task)


def test_a_job_is_enqueued_once_and_again_if_its_message_is_lost(tasks):
    assert sweep(tasks) == sweep(tasks) == FIRST_JOBS
    tasks.huey.connect(anew=True)
    assert tasks.huey.pending() == []
    assert sweep(tasks) == FIRST_JOBS


def test_anchors_wait_neither_for_embedding_nor_in_the_language_models_queue(tasks):
    sweep(tasks)
    run_pending(tasks)
    assert sweep(tasks) == [
        "capture",
        "traps",
        "embed",
        "sync",
        "refeed",
        "anchor",
        "coupling",
        "evolve",
        "snapshot",
    ]
    slow = {JOBS[name].queue for name in ("embed", "autotag", "compress", "enrich")}
    assert JOBS["anchor"].queue not in slow


def test_of_two_jobs_in_a_queue_the_earlier_one_goes_first(tasks, reader):
    for name in ("snapshot", "relate", "evolve"):
        tasks.jobs[name](reader.view().store.path)
    assert [task.name for task in tasks.huey.pending()] == ["evolve", "relate", "snapshot"]


def test_a_job_that_has_just_run_is_delayed_by_huey(tasks, call):
    for _ in range(3):
        sweep(tasks)
        run_pending(tasks)
    call("store", text="Refunds round down.", terse=True)
    for _ in range(3):
        assert "insights" not in sweep(tasks)
        run_pending(tasks)
    sweep(tasks)
    assert "insights" in [
        task.name for task in tasks.huey.read_schedule(utcnow() + timedelta(minutes=1))
    ]


def test_hueys_periodic_task_makes_up_for_the_time_asleep(tasks, clock, reader):
    tasks.runner.run_all(JOBS.values(), reader.home.all_stores())
    tasks.runner.run_all(JOBS.values(), reader.home.all_stores())
    clock.advance(hours=9)
    assert sweep(tasks) == []
    [tick] = tasks.huey.read_periodic(utcnow())
    tasks.huey.execute(tick)
    assert {task.name for task in tasks.huey.pending()} == {
        j.name for j in JOBS.values() if j.every
    }


def test_the_sweep_outlives_a_message_that_cannot_be_read(tasks):
    SqliteStorage("index", filename=tasks.home.file(QUEUE)).enqueue(b"junk")
    stop = threading.Event()
    sweeper = threading.Thread(target=tasks.keep_sweeping, args=(stop,))
    sweeper.start()

    def is_enqueued():
        tasks.wakeup.set()
        with contextlib.suppress(msgspec.DecodeError):
            return tasks.huey.pending()

    try:
        assert wait_for(is_enqueued)[0].name == "reindex"
    finally:
        stop.set()
        tasks.wakeup.set()
        sweeper.join()
