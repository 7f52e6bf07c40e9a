import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Document
from helix.inject.errorlog import recent_errors
from helix.writer.writer import Writer
from tests.support.agent import Agent


@pytest.fixture
def agent(reader):
    """A conversation. A hook that fails is silent, so the test fails if one logged an error."""
    yield Agent(reader)
    assert recent_errors(reader.home) == []


@pytest.fixture
def note(call):
    """`note(text, source=…)` stores an entry, and gives its id."""
    return lambda text, **more: call("store", text=text, terse=True, **more).entries[0].entry.id


@pytest.fixture
def fed(reader, project):
    """`fed(text, source)` adds a piece of that file, or with `commit` a commit on it."""

    def feed(text, source, commit=False):
        (project / source).touch()
        kind = Commit(f"{len(text):040x}") if commit else Document(source)
        entry = Entry("fed", text, reader.now(), source=source, kind=kind)
        with Writer(reader).changing(reader.view()) as change:
            return change.add(entry).id

    return feed


@pytest.fixture
def write(project):
    def write_file(path, text="pass\n"):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)

    return write_file
