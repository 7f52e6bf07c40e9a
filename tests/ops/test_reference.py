import sys
from pathlib import Path

from tests.support.processes import run


def test_the_reference_and_the_marketplaces_plugin_are_current():
    done = run(sys.executable, Path(__file__).parents[2] / "ops/reference", "--check", check=False)
    assert (done.returncode, done.stderr) == (0, "")
