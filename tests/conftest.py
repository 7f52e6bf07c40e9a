"""Every test gets a scratch HOME, no daemon unless it asks, and the real embedding model."""

import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from helix.agent.tools.calls import call_tool
from helix.index.embedding.model import Embedder
from helix.index.hub import model_files
from helix.index.reader import open_reader
from helix.store.config import Embedding
from helix.store.daemon import stop_daemon
from helix.store.home import Home, cache_folder
from helix.writer.writer import Writer
from tests.support.clock import FakeClock
from tests.support.release import unpack_release
from tests.support.writers import writer_server

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Downloads are kept beside the checkout, so that no test touches the user's home.
DOWNLOADS = Path(os.environ.get("HELIX_TEST_CACHE") or Path(__file__).parents[1] / ".tools/cache")
SHARED = Path(os.environ.get("HELIX_SHARED") or Path(__file__).parents[2] / "shared")

settings.register_profile("helix", derandomize=True, deadline=None, database=None)
settings.load_profile("helix")


def pytest_collection_modifyitems(items):
    """Start with the installs, which take longest, so that no worker ends alone on one."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/ops/"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("HELIX_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def downloaded_models():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(DOWNLOADS))
        patch.setenv("HF_HOME", str(DOWNLOADS / "huggingface"))
        model_files(Embedding().model)
        return Path(cache_folder())


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch, downloaded_models):
    """The scratch HOME. Its model cache leads to the downloaded models."""
    folder = tmp_path.resolve() / "home"
    (folder / ".cache").mkdir(parents=True)
    (folder / ".cache/helix").symlink_to(downloaded_models)
    for name in [name for name in os.environ if name.startswith(("XDG_", "CLAUDE", "GIT_DIR"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("HELIX_HOME", raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("HF_HOME", str(DOWNLOADS / "huggingface"))
    monkeypatch.setenv("HELIX_AUTOSTART", "0")
    # Where mlx-lm is installed, the default would download a language model.
    (folder / ".helix-kb").mkdir(mode=0o700)
    (folder / ".helix-kb/config.toml").write_text('[llm]\nbackend = "none"\n')
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    home = Home()
    yield folder
    stop_daemon(home)


@pytest.fixture(scope="session")
def loaded_models():
    return {}


@pytest.fixture(autouse=True)
def load_each_model_once(user_home, loaded_models, monkeypatch):
    """In this process, the tests share a downloaded model. A test's own is loaded each time."""
    cache = user_home / ".cache/helix"

    def load(*arguments, **options):
        described = repr((arguments, options))
        if str(cache) not in described or not cache.is_symlink():
            return Embedder(*arguments, **options)
        key = described.replace(str(user_home), "~")
        if key not in loaded_models:
            loaded_models[key] = Embedder(*arguments, **options)
        return loaded_models[key]

    monkeypatch.setattr("helix.index.embedding.loader.Embedder", load)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, user_home):
    """An empty git repository, which is the current folder."""
    folder = tmp_path.resolve() / "shop"
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def reader(clock):
    """The project's memory, in this process, on the fake clock."""
    return open_reader(now=clock)


@pytest.fixture
def call(reader):
    """`call("store", text=…)` runs a tool in this process, and gives its `Reply`."""
    stored = []

    def run(tool, **arguments):
        reply = call_tool(Writer(reader), tool, arguments, stored=stored)
        stored.extend(reply.stored)
        return reply

    return run


@pytest.fixture
def endpoint(reader):
    """A writer on loopback, which the home has chosen."""
    with writer_server(reader.home) as server:
        yield server


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The folder of Helix 0.2.0, which is unpacked and compiled only once."""
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def old(release):
    """`old("store", …)` runs a command of Helix 0.2.0."""
    from tests.support.processes import run  # it loads the MCP client, which most tests do without

    return lambda *words, **options: run(release / "old-helix", *words, **options)


@pytest.fixture
def shared():
    """The folder of outside data, which is not part of the project."""
    if not (SHARED / "eval").is_dir():
        pytest.skip(f"needs the evaluation data in {SHARED}")
    return SHARED
