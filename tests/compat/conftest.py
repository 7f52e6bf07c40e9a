import pytest

from tests.support.processes import run
from tests.support.release import unpack_release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def old(release):
    """`old("store", …)` runs a command of Helix 0.2.0."""
    return lambda *words, **options: run(release / "old-helix", *words, **options)
