"""The quick forms of `ops/faults`."""

import random
import sys
from pathlib import Path

import pytest

from helix.store import files
from helix.store.home import Home
from ops.proofs.kills import TARGETS
from ops.proofs.ledger import Ledger
from ops.proofs.power import lose_power
from pipelines.jobs import JOBS
from tests.support.processes import run


def faults(*arguments):
    checkout = Path(__file__).parents[2]
    output = run(sys.executable, "-m", "ops.proofs.faults", *arguments, cwd=checkout).stdout
    return dict(line.strip().rsplit(": ", 1) for line in output.splitlines())


def test_no_acknowledged_write_is_lost_when_servers_and_workers_are_killed():
    report = faults("kill", "--kills", 2 * len(TARGETS))
    assert int(report["faults injected"]) == 2 * len(TARGETS)
    assert {f"the {job} job" for job in JOBS} <= report.keys()
    assert int(report["notes acknowledged"]) > 20
    assert (report["notes lost"], report["errors"]) == ("0", "0")


def test_no_acknowledged_write_is_lost_with_the_power():
    report = faults("power", "--calls", 40)
    assert int(report["power cuts"]) > 100 and int(report["moves acknowledged"]) > 0
    assert (report["notes lost"], report["errors"]) == ("0", "0")


@pytest.mark.parametrize("left_out", ["sync", "sync_folder"])
def test_the_replay_notices_a_sync_that_is_left_out(monkeypatch, tmp_path, left_out):
    monkeypatch.setenv("HELIX_HOME", str(tmp_path / "new"))
    monkeypatch.setattr(files, left_out, lambda _: None)
    assert lose_power(Home(), seed=1, calls=3).lost


def test_a_servers_memory_is_flat_after_warm_up():
    sizes = faults("memory", "--rounds", 500)["resident MiB after each tenth"].split()
    assert float(sizes[-1]) - float(sizes[3]) < 8


def test_the_audit_notices_a_lost_note_and_a_doubled_one(call):
    ledger = Ledger(random.Random(1))
    lost, doubled = ledger.call("store"), ledger.call("store")
    for each in (lost, doubled):
        ledger.answered(each, None)
    for _ in range(2):
        call("store", **doubled.arguments, terse=True)
    ledger.audit()
    assert (ledger.lost, ledger.errors) == ({"n0"}, ["n1 is there 2 times"])
