import pytest

from tests.support.processes import run


@pytest.fixture
def write(project):
    def write_file(name, text="Some words.\n"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)

    return write_file


@pytest.fixture
def commit(write):
    """Commit a line added to each of these files."""

    def make(message, *names, author="Ada Example"):
        for name in names:
            write(name, f"def charge_card(): return {hash(message)}\n")
        run("git", "add", "-A")
        details = ("--author", f"{author} <a@example.com>", "--date", "2020-05-06T07:08:09Z")
        run("git", "commit", "-q", "--allow-empty", "-m", message, *details)

    return make
