"""The real mlx-lm, in real processes."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec

import httpx2
import pytest
from huggingface_hub import snapshot_download

from helix.index.embedding.embedded import Embedded
from helix.index.hub import LANGUAGE_MODEL_FILES
from helix.search.spiral.summaries import summaries
from helix.store.config import Llm, ModelChoice
from helix.store.writer_state import writer_state
from pipelines.models.backend import ModelError, Prompt
from pipelines.models.configured import LanguageModel
from pipelines.models.local import LocalModel
from tests.conftest import DOWNLOADS
from tests.support.chat import use_model
from tests.support.old_notes import FONTS, store_old
from tests.support.processes import HELIX_BG, free_port, helix_bg, run, wait_for
from tests.support.tiny_qwen import write_tiny_qwen
from tests.support.writers import choose, corrected, learned_in

pytestmark = pytest.mark.skipif(not find_spec("mlx_lm"), reason="needs mlx-lm")

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOL_KIB = 260_000
PROMPT = Prompt("Hi", most_tokens=3)


@pytest.fixture(scope="module")
def smol():
    hub = DOWNLOADS / "huggingface/hub"
    return snapshot_download(SMOL, allow_patterns=LANGUAGE_MODEL_FILES, cache_dir=hub)


@pytest.fixture
def tiny(tmp_path):
    return write_tiny_qwen(tmp_path / "tiny")


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def probe(home):
    done = run(sys.executable, "-P", "-m", "pipelines.models", "--dir", home.path, check=False)
    return json.loads(done.stdout)


def loaded_child(parent):
    """The id of this process's child, once that holds the model's weights."""
    rows = run("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss=").stdout.splitlines()
    sizes = {pid: kib for pid, ppid, kib in (map(int, r.split()) for r in rows) if ppid == parent}
    return next((pid for pid, kib in sizes.items() if kib > SMOL_KIB), None)


def is_gone(pid):
    return run("ps", "-o", "stat=", "-p", pid, check=False).stdout.strip()[:1] in ("", "Z")


def test_smollm_runs_through_the_queue_while_a_new_note_is_indexed_and_embedded(call, reader, smol):
    def is_up_to_date():
        view.refresh()
        return view.published == view.log.size and not len(Embedded(view).refresh().waiting)

    view = reader.view()
    use_model(reader.home, model=SMOL)
    ids = store_old(call, [". ".join((text.split(". ")[0], "…" * 150)) for text in FONTS])
    with running(HELIX_BG, "daemon") as daemon:
        child = wait_for(lambda: loaded_child(daemon.pid), 120)
        os.kill(child, signal.SIGSTOP)  # so that it is still at work, however fast the machine
        try:
            call("store", text="The mail timeout is 30 seconds.")
            wait_for(is_up_to_date)
            assert [summary.read_by for summary in summaries(view)] == [""]
        finally:
            os.kill(child, signal.SIGCONT)
        wait_for(lambda: summaries(reader.refresh().view())[0].read_by == SMOL, 150)
        assert summaries(view)[0].originals == ids
        assert not is_gone(child)
    wait_for(lambda: is_gone(child), 20)  # the daemon was killed, long before the idle time


def test_default_settings_run_qwen3_from_the_hubs_cache(reader, tmp_path, monkeypatch):
    cached = tmp_path / "hf/hub" / f"models--{Llm().model.replace('/', '--')}"
    write_tiny_qwen(cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("0" * 40)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    use_model(reader.home)
    report = probe(reader.home)
    assert report.pop("tokens_per_second") > 0
    assert report.pop("device") == ("metal" if sys.platform == "darwin" else "cpu")
    assert report == {"backend": "mlx", "model": "Qwen/Qwen3-0.6B"}


def test_endpoint_back_end_talks_to_mlx_lms_server(smol):
    def is_up():
        assert server.poll() is None
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(f"{address}/health", trust_env=False).is_success

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    options = ("--model", smol, "--host", "127.0.0.1", "--port", port)
    with running(sys.executable, "-m", "mlx_lm", "server", *options) as server:
        wait_for(is_up, 120)
        model = LanguageModel(lambda: ModelChoice("endpoint", smol, f"{address}/v1"))
        answer = model.complete(Prompt("What is the capital of France?", most_tokens=10))
    assert "Paris" in answer.text
    assert answer.tokens_per_second > 0


def test_child_leaves_when_idle_comes_back_when_asked_and_is_ended_when_stuck(tiny):
    with contextlib.closing(LocalModel(str(tiny), idle_seconds=1, answer_seconds=5)) as model:
        assert model.child is None
        first = model.complete(PROMPT)
        assert model.child.process.wait(60) == 0
        assert model.complete(PROMPT).text == first.text
        stuck = model.child.process
        stuck.send_signal(signal.SIGSTOP)
        with pytest.raises(ModelError, match="no answer in 5 seconds"):
            model.complete(PROMPT)
        assert stuck.returncode == -signal.SIGKILL


def test_slow_load_is_left_to_finish_and_damaged_weights_are_named(tiny):
    (tiny / "model.safetensors").write_bytes(b"cut short")
    with contextlib.closing(LocalModel(str(tiny), load_seconds=0)) as model:
        with pytest.raises(ModelError, match="still loading"):
            model.complete(PROMPT)
        assert model.child.process.wait(60) == 0
        with pytest.raises(ModelError, match=r"cannot be loaded: .*safetensors"):
            model.complete(PROMPT)


@pytest.mark.parametrize("model", ["/no/such/folder", Llm().model])
def test_every_job_completes_with_a_model_that_cannot_be_had(
    call, reader, tmp_path, monkeypatch, model
):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    use_model(reader.home, model=model, backend="mlx")
    store_old(call, FONTS)
    assert "does without the language model" in helix_bg("one-shot").stderr
    assert len(summaries(reader.refresh().view())) == 1
    assert probe(reader.home)["error"].startswith(f"the model {model} ")


def test_a_writer_on_mlx_that_talks_nonsense_fails_its_trial_and_has_no_daily_limit(reader, tiny):
    choose(reader.home, learn_writer="mlx", learn_model=tiny, learn_daily_tokens=1)
    corrected(reader).feed()
    helix_bg("one-shot")
    state = writer_state(reader.home)
    assert state.trial_of(reader.refresh().config).has_passed is False
    assert state.bill_since(0).tokens > 1_000 and not state.charged and not learned_in(reader)
