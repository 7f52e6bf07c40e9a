"""The quick form of `ops/faults forget`."""

import pytest

from helix.index.forgotten import Forgotten
from ops.proofs.histories import run_history

SEEDS = range(1, 25)


def test_no_file_keeps_a_forgotten_or_private_word_and_nothing_else_is_lost():
    results = [run_history(seed) for seed in SEEDS]
    assert [fault for faults, _ in results for fault in faults] == []
    for counted in ("forgotten words that had been stored", "other words that had to stay"):
        assert sum(counts[counted] for _, counts in results) > len(SEEDS)


@pytest.mark.parametrize(("covers", "fault"), [(False, "holds"), (True, "has lost")])
def test_the_audit_notices_too_little_erased_and_too_much(monkeypatch, covers, fault):
    monkeypatch.setattr(Forgotten, "covers", lambda _, entry: covers and entry.is_captured)
    assert any(fault in each for seed in SEEDS for each in run_history(seed)[0])
