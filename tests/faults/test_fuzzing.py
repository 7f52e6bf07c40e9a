import sys

import pytest

from ops.proofs.fuzz import FINDINGS, PARSERS
from ops.proofs.parsers import Parsers, seeds
from tests.support.processes import run


@pytest.mark.parametrize("name", PARSERS)
def test_each_parser_takes_its_seeds_and_all_that_once_broke_it(name, tmp_path):
    target = Parsers(tmp_path).target(name)
    for data in (*seeds()[name], *(path.read_bytes() for path in FINDINGS.glob(f"{name}-*"))):
        target(data)


def test_the_fuzzer_runs():
    pytest.importorskip("atheris")
    command = (sys.executable, "-m", "ops.proofs.fuzz", "log", "--runs=300")
    assert run(*command, cwd=FINDINGS.parents[2]).stdout == "log: 300 runs, no finding\n"
