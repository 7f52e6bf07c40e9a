"""No test here can reach, or even look up, anything but the servers that it starts."""

from pathlib import Path

import pytest
import tomlkit

from helix.store.home import Home
from helix.store.layout import CONFIG
from pipelines.enrich import fetcher
from tests.support.fence import FENCE, LOOPBACK
from tests.support.websites import Website

PYTHON_DOCS = Path("/usr/share/doc/python3/html")


@pytest.fixture(autouse=True)
def website(monkeypatch, project):
    """Starts a server, and lets it through the fence."""
    monkeypatch.setattr(fetcher, "GAP_SECONDS", 0.001)
    started = []

    def start(*arguments, **options):
        started.append(Website(*arguments, **options))
        FENCE.ports.add(started[-1].server_port)
        return started[-1]

    FENCE.ports, FENCE.breaches = set(), []
    yield start
    FENCE.ports = None
    for site in started:
        site.close()
    assert not FENCE.breaches


@pytest.fixture
def site(website):
    return website()


@pytest.fixture
def python_docs(website):
    if not PYTHON_DOCS.is_dir():
        pytest.skip("needs Debian's python3-doc")
    return website(PYTHON_DOCS)


@pytest.fixture
def configure():
    def write(enabled=True, allow_hosts=(LOOPBACK,), **sites):
        web = {"enabled": enabled, "allow_hosts": list(allow_hosts), "sites": sites}
        Path(Home().file(CONFIG)).write_text(
            tomlkit.dumps({"llm": {"backend": "none"}, "web": web})
        )

    return write
