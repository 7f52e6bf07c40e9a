import pytest

from helix.hooks.errorlog import recent_errors
from tests.support.agent import Agent


@pytest.fixture
def agent(memory):
    """A conversation. A hook that fails is silent, so the test fails if one logged an error."""
    yield Agent(memory)
    assert recent_errors(memory.home) == []


@pytest.fixture
def note(call):
    """`note(text, source=…)` stores an entry, and gives its id."""
    return lambda text, **more: call("store", text=text, terse=True, **more).entries[0].entry.id


@pytest.fixture
def write(project):
    def write_file(path, text="pass\n"):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)

    return write_file
