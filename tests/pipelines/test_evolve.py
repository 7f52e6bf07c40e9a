import os
import subprocess
import sys

import pytest

from helix.search.spiral.levels import level_of
from helix.store.files import append
from helix.store.layout import DATABASE, USAGE, USES
from pipelines import evolve
from tests.support.spiral import Jobs

READER = """
import sys
from helix.store.files import append
for _ in range(5_000):
    append(sys.argv[1], sys.argv[2].encode())
"""
KILLED = """
import os, signal, sys
from helix.store.home import Home
from pipelines import evolve
from pipelines.runtime.runner import Runner
owner = evolve if sys.argv[1] == "_usage" else type(evolve.USAGE)
setattr(owner, sys.argv[1], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
for store in Home().all_stores():
    Runner(Home()).run(evolve.JOB, store, force=True)
"""


@pytest.fixture
def old(call):
    return call("store", text="Refunds round down", date="2024-01-05").entries[0].entry.id


@pytest.fixture
def uses(reader, old):
    """Runs the job, and gives the entry's number of uses."""
    jobs = Jobs(reader)
    return lambda: jobs("evolve") or reader.view().derived.usage(old).uses


@pytest.fixture
def journal(reader):
    return reader.view().store.file(USES)


def test_uses_all_count_but_lift_once_an_hour(reader, call, clock, old, uses):
    for _ in range(3):
        call("read", id=old)
    assert (uses(), level_of(reader.find(old), clock())) == (3, 4)
    clock.advance(hours=1)
    call("read", id=old)
    assert (uses(), level_of(reader.find(old), clock())) == (4, 3)


def test_no_use_is_lost_while_readers_append(clock, old, uses, journal):
    append(journal, f"{old} {clock()}\n".encode() * 14_000)  # the readers take it past its limit
    command = [sys.executable, "-c", READER, journal, f"{old} {clock()}\n"]
    readers = [subprocess.Popen(command) for _ in range(2)]
    while any(reader.poll() is None for reader in readers):
        uses()
    assert uses() == 24_000
    assert os.path.exists(f"{journal}.old")


def test_a_reader_that_opened_the_journal_before_it_was_set_aside_loses_nothing(
    clock, old, uses, journal
):
    use = f"{old} {clock()}\n".encode()
    count = evolve.LONGEST_JOURNAL // len(use) + 1
    with open(journal, "ab", buffering=0) as reader:
        reader.write(use * count)
        assert uses() == count
        assert not os.path.exists(journal)
        reader.write(use)
    append(journal, use)
    assert uses() == count + 2


@pytest.mark.parametrize("step", ["_usage", "publish"], ids=["before", "after"])
def test_a_kill_on_either_side_of_the_commit_counts_nothing_twice(call, old, uses, step):
    call("read", id=old)
    assert uses() == 1
    call("read", id=old)
    assert subprocess.run([sys.executable, "-c", KILLED, step]).returncode == -9
    assert uses() == 2


def test_junk_and_torn_lines_cost_no_other_use(reader, clock, old, uses, journal):
    use = f"{old} {clock()}\n".encode()
    append(journal, use + b"\xff\0junk\nzzzzzzzz 5\n" + use[:11] + use + use[:11])
    assert uses() == 2
    append(journal, use[11:])
    assert uses() == 3


def test_a_use_from_the_future_counts_as_now(reader, clock, old, uses, journal):
    append(journal, f"{old} 999999999\n".encode())
    uses()
    assert reader.view().derived.usage(old).since == clock()


def test_a_restored_entry_has_its_uses_again(reader, call, old, uses):
    call("read", id=old)
    call("edit", action="delete", id=old)
    Jobs(reader)("evolve")
    assert reader.view().derived.usage(old) is None
    call("edit", action="restore", id=old)
    assert uses() >= 1


@pytest.mark.parametrize("lost", [DATABASE, USAGE, USES])
def test_any_one_file_can_be_lost(reader, call, old, uses, lost):
    call("read", id=old)
    uses()
    os.remove(reader.view().store.file(lost))
    assert uses() == 1
