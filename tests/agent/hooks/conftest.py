import pytest

from helix.agent.hooks.errorlog import recent_errors
from helix.store.log.entry import Entry
from helix.writing.change import changing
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
def fed(memory):
    """`fed(text, source)` adds a piece of that file, or with `commit` a commit on it."""

    def feed(text, source, commit=False):
        origin = f"git:{len(text):040x}" if commit else f"feed:{source}"
        entry = Entry("fed", text, memory.now(), source=source, origin=origin)
        with changing(memory, memory.view()) as change:
            return change.add(entry).id

    return feed


@pytest.fixture
def write(project):
    def write_file(path, text="pass\n"):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)

    return write_file
