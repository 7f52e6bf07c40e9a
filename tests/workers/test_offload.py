"""Compute steps through a real Redis server, to real workers that have no way to the store."""

import contextlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import redis
from msgspec import structs

from helix.errors import HelixError
from helix.index.embedding.embedded import Embedded
from helix.store.home import Home
from helix.store.layout import CONFIG
from helix.store.status import job_status
from helix.store.writer_state import writer_state
from pipelines import embed
from pipelines.autotag import job as autotag
from pipelines.compress import job as compress
from pipelines.jobs import JOBS
from pipelines.learn import meter
from pipelines.models.backend import Prompt
from tests.support.processes import BIN, free_port, run, wait_for
from tests.support.websites import Website, answer
from tests.support.writers import choose, corrected, learned_in, writer_server
from workers import in_flight
from workers.broker import WORKER, RemoteHuey
from workers.offload import make_runner

PASSWORD = "s3cret-of-the-test"
CONSUMER = [str(BIN / "huey_consumer"), "workers.remote.huey"]


class Cluster:
    """A broker with a password, and the workers that are started for it."""

    def __init__(self, folder, cache):
        self.folder, self._cache, self.processes = folder, cache, []
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self.storage = RemoteHuey(self.url).storage
        self.broker = self.start_broker()

    def start_broker(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {PASSWORD} --save".split()
        broker = self._start(["redis-server", *options, ""], self.folder, os.environ)
        wait_for(self._answers)
        return broker

    def start_workers(self, count, config='[llm]\nbackend = "none"\n'):
        workers = []
        for number in range(count):
            home = self.folder / f"worker-{number}"
            (home / ".helix-kb").mkdir(parents=True)
            (home / ".helix-kb" / CONFIG).write_text(config)
            (home / ".cache").symlink_to(self._cache)
            environment = {"HOME": str(home), "HELIX_REMOTE_URL": self.url, "PATH": str(BIN)}
            workers.append(self._start(CONSUMER, home, environment))
        wait_for(lambda: len(self.storage.workers()) == count)
        return workers

    def _start(self, command, folder, environment):
        with open(folder / "output", "ab") as output:
            self.processes.append(
                subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
            )
        return self.processes[-1]

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()


class Watched:
    """A runner's compute, which notes the steps that were done here, and acts after each result."""

    def __init__(self, home):
        self.runner = make_runner(home)
        self._compute, self.runner.compute = self.runner.compute, self
        self.here, self.results = 0, 0
        self.after_each = lambda: None

    def map(self, step, inputs):
        def compute_here(models, given):
            self.here += 1
            return step.compute(models, given)

        for pair in self._compute.map(structs.replace(step, compute=compute_here), inputs):
            self.results += 1
            self.after_each()
            yield pair


@pytest.fixture
def cluster(tmp_path, user_home):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    cluster = Cluster(tmp_path, user_home / ".cache")
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


@pytest.fixture
def compute(reader):
    return Watched(reader.home)


@pytest.fixture
def embed_more(call, reader, compute, monkeypatch):
    """Stores notes enough for so many steps, and checks that the job gives each its vector."""
    monkeypatch.setattr(embed, "TEXTS_PER_STEP", 4)
    view = reader.view()

    def store_and_embed(steps):
        numbers = range(view.size, view.size + 4 * steps)
        call("batch", entries=[{"text": f"invoice {number} is overdue"} for number in numbers])
        compute.here = compute.results = 0
        while compute.runner.is_due(embed.JOB, view.store):
            compute.runner.run(embed.JOB, view.store)
            assert not job_status(view.store, "embed").last_error
        embedded, model = Embedded(view).refresh(), compute.runner.models.embedding.require()
        assert (len(embedded.waiting), compute.results) == (0, steps)
        expected = [model.embed_passages(view.entry(row).text)[0] for row in numbers]
        assert np.allclose(embedded.first_vectors(np.array(numbers)), expected, atol=0.01)

    return store_and_embed


def point_at(reader, url):
    Path(reader.home.file(CONFIG)).write_text(f'[llm]\nbackend = "none"\n[remote]\nurl = "{url}"\n')


def test_every_vector_arrives_though_a_worker_and_then_the_broker_is_killed(
    cluster, reader, compute, embed_more, caplog
):
    first, _ = cluster.start_workers(2)
    point_at(reader, cluster.url)
    embed_more(steps=12)
    assert compute.here == 0
    outputs = [path.read_text() for path in cluster.folder.glob("worker-*/output")]
    assert all("executed in" in output for output in outputs)
    assert not any(PASSWORD in output or "invoice" in output for output in outputs)
    assert all(0 < cluster.client.ttl(key) <= 60 for key in cluster.client.scan_iter())

    compute.after_each = lambda: compute.results == 3 and first.kill()
    embed_more(steps=12)
    assert compute.here <= 1  # the step that it had in hand

    compute.after_each = lambda: compute.results == 3 and cluster.broker.kill()
    embed_more(steps=12)
    assert compute.here >= 8
    assert "the broker cannot be reached" in caplog.text
    assert PASSWORD not in caplog.text
    assert not list(cluster.folder.glob("worker-*/.helix-kb/**/data.log"))

    cluster.broker.wait()
    cluster.start_broker()
    wait_for(cluster.storage.workers)  # the other worker is back by itself


def test_the_language_models_steps_travel_and_a_wrong_model_is_refused(
    cluster, reader, compute, caplog, tmp_path
):
    choice = {"message": {"content": "billing"}, "finish_reason": "stop"}
    with contextlib.closing(Website()) as endpoint:
        endpoint.routes["*"] = answer(json.dumps({"choices": [choice]}), kind="application/json")
        cluster.start_workers(1, f'[llm]\nurl = "{endpoint.url}/v1"\nmodel = "big"\n')
        point_at(reader, cluster.url)
        trap = type("Trap", (), {"__reduce__": lambda _: (os.mkdir, (str(tmp_path / "sprung"),))})
        cluster.client.rpush(cluster.storage.queue_key, pickle.dumps(trap()))
        question = autotag.TagQuestion("big", "00000000", "invoices are late", ("mail", "billing"))
        draft = compress.HeadlineRequest("big", ("00000000",), ["invoices are late"])
        [(_, tagged)] = compute.map(autotag.STEP, [question])
        [(_, advice)] = compute.map(compress.STEP, [draft])
        assert (tagged.tag, advice.headline.lower(), compute.here) == ("billing", "billing", 0)
        assert not (tmp_path / "sprung").exists()

        ours = structs.replace(autotag.STEP, compute=lambda *_: autotag.TagAnswer("small", "mail"))
        answers = list(compute.map(ours, [structs.replace(question, model="small")] * 6))
        assert [each.model for _, each in answers] == ["small"] * 6
        assert "does not fit" in caplog.text


def test_the_step_that_a_worker_died_of_is_done_here(cluster, reader, compute, caplog):
    with contextlib.closing(Website()) as endpoint:
        [worker] = cluster.start_workers(1, f'[llm]\nurl = "{endpoint.url}/v1"\n')
        endpoint.routes["*"] = lambda _: (worker.kill(), worker.wait())
        point_at(reader, cluster.url)
        ours = structs.replace(autotag.STEP, compute=lambda *_: autotag.TagAnswer("small", "mail"))
        questions = [autotag.TagQuestion("small", "00000000", text, ("mail",)) for text in "abc"]
        assert sorted(given.text for given, _ in compute.map(ours, questions)) == list("abc")
    assert (compute.here, cluster.client.llen(cluster.storage.queue_key)) == (3, 0)
    assert "runs on this machine" not in caplog.text  # another worker would be used at once


def test_with_no_worker_nothing_is_sent(cluster, reader, compute, embed_more):
    point_at(reader, cluster.url)
    embed_more(steps=2)
    assert compute.here == 2
    assert "cmdstat_lpush" not in cluster.client.info("commandstats")


def test_steps_that_no_worker_takes_are_withdrawn(
    cluster, reader, compute, embed_more, monkeypatch
):
    monkeypatch.setattr(in_flight, "PICKUP_SECONDS", 0.1)
    point_at(reader, cluster.url)
    compute.runner.models.embedding.require()
    compute.after_each = lambda: cluster.storage.beat(f"{WORKER}busy")
    compute.after_each()
    embed_more(steps=6)
    assert "cmdstat_lpush" in cluster.client.info("commandstats")
    assert (compute.here, cluster.client.llen(cluster.storage.queue_key)) == (6, 0)


def test_a_frozen_broker_is_waited_for_once(cluster, reader, embed_more, caplog):
    point_at(reader, cluster.url)
    cluster.broker.send_signal(signal.SIGSTOP)
    embed_more(steps=2)
    embed_more(steps=2)
    assert caplog.text.count("the broker does not answer") == 1


def test_a_bad_address_costs_no_vector_and_shows_no_password(cluster, reader, embed_more, caplog):
    place = f"127.0.0.1:{cluster.port}"
    for url, cause in (
        (f"redis://:wrong-{PASSWORD}@{place}", "refuses the password"),
        (f"redis://{place}/{PASSWORD}@{place}", "percent-encoded"),
        (f"redis://{place}?{PASSWORD}=1", "not usable"),
        (f"{PASSWORD}@{place}", "not usable"),
    ):
        caplog.clear()
        point_at(reader, url)
        embed_more(steps=1)
        assert cause in caplog.text
        assert PASSWORD not in caplog.text


def test_jobs_load_neither_redis_nor_the_web_libraries_unless_they_are_used(call):
    call("store", text="invoices are numbered by year")
    script = (
        "import sys, workers.cli as cli; cli.app(['one-shot'], standalone_mode=False);"
        "print(*{'redis', 'protego', 'trafilatura', 'lxml'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", script).stdout.strip() == ""


def writers_config(endpoint, writer="endpoint"):
    return f'[llm]\nbackend = "none"\nurl = "{endpoint.url}"\n[learn]\nwriter = "{writer}"\n'


def learn_with_workers(reader):
    corrected(reader).feed()
    assert not make_runner(reader.home).run_all([JOBS["learn"]], [reader.refresh().view().store])


def test_a_digest_goes_to_a_worker_only_if_the_user_agreed_to_that_too(cluster, reader, tmp_path):
    with (
        writer_server(Home(str(tmp_path / "unused"))) as theirs,
        writer_server(reader.home) as ours,
    ):
        cluster.start_workers(1, writers_config(theirs))
        choose(reader.home, remote_url=cluster.url)
        learn_with_workers(reader)
        assert (len(ours.digests), len(theirs.requests)) == (1, 0)
        choose(reader.home, learn_remote="true")
        learn_with_workers(reader)
        assert (len(ours.digests), len(theirs.digests)) == (1, 1)
    assert [each.lesson.times for each in learned_in(reader)] == [2]
    assert writer_state(reader.home).bill_since(0).unreported == 0


def test_a_worker_with_another_writer_is_done_without_and_both_tries_are_charged(
    cluster, reader, endpoint
):
    learn_with_workers(reader)
    cluster.start_workers(1, writers_config(endpoint, "claude"))
    choose(reader.home, remote_url=cluster.url, learn_remote="true")
    learn_with_workers(reader)
    assert len(endpoint.digests) == 2 and writer_state(reader.home).bill_since(0).unreported > 0
    assert "writer is not" in (cluster.folder / "worker-0/output").read_text()


def test_claude_is_never_run_for_or_by_another_machine(cluster, reader, endpoint, monkeypatch):
    cluster.start_workers(1, writers_config(endpoint, "claude"))
    choose(reader.home, remote_url=cluster.url, learn_remote="true", learn_writer="claude")
    (programs := cluster.folder / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    learn_with_workers(reader)
    assert "no `claude` program" in writer_state(reader.home).outage.error
    assert "step learn" not in (cluster.folder / "worker-0/output").read_text()
    request = meter.Request(str(reader.refresh().config.writer), Prompt("Hi", 1))
    with pytest.raises(HelixError, match="writer is not"):
        meter.STEP.compute(make_runner(reader.home).models, request)
