from pathlib import Path

import pytest

from helix.errors import HelixError
from helix.store.layout import CONFIG
from helix.store.lock import hold
from helix.store.status import job_lock, job_status
from pipelines.runtime.job import SOON, Job
from pipelines.runtime.runner import Runner


@pytest.fixture
def store(call, reader):
    call("store", text="Prices are cents.", terse=True)
    return reader.view().store


@pytest.fixture
def runner(reader, clock):
    return Runner(reader.home, clock)


def test_a_job_is_due_again_when_its_input_its_output_or_the_settings_change(runner, store, call):
    output = Path(store.file("out"))
    job = Job("job", lambda _: output.touch() or 0, writes=("out",))
    changes = (
        lambda: call("store", text="Another.", terse=True),
        output.unlink,
        lambda: Path(runner.home.file(CONFIG)).write_text(""),
        lambda: Path(store.file("jobs/job.json")).write_bytes(b"\xff"),
    )
    for change in changes:
        runner.run(job, store)
        assert not runner.is_due(job, store)
        change()
        assert runner.is_due(job, store)


def test_a_write_during_a_run_makes_the_job_due_again(runner, store, call):
    job = Job("job", lambda _: call("store", text="Meanwhile.", terse=True) and 0)
    runner.run(job, store)
    assert runner.is_due(job, store)


@pytest.mark.parametrize("minutes", [60, -60])
def test_time_alone_makes_a_job_due_but_keeps_no_daemon_alive(runner, store, clock, minutes):
    job = Job("job", lambda _: 0, every=60)
    runner.run(job, store)
    clock.advance(minutes=minutes)
    assert runner.is_due(job, store) and not runner.has_work(job, store)


def test_a_job_that_fails_records_why_and_is_tried_again_later(runner, store, clock):
    def fail(_):
        raise HelixError("the disk is full")

    job = Job("job", fail, backoff=SOON)
    for failures in range(1, 10):
        runner.run(job, store)
        status = job_status(store, "job")
        assert (status.failures, status.last_error) == (failures, "the disk is full")
        assert not runner.is_due(job, store)
        clock.advance(minutes=SOON.longest)
    runner.run(Job("job", lambda _: 0, backoff=SOON), store)
    assert job_status(store, "job").last_error == ""


def test_a_job_never_runs_twice_at_once(runner, store):
    with hold(job_lock(store, "job")):
        assert not runner.run(Job("job", lambda _: 0), store)
    assert job_status(store, "job").last_run is None
