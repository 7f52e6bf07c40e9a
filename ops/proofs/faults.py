"""The `ops/faults` program."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import click

from ops.proofs import soak as long_runs
from ops.proofs.histories import run_history
from ops.proofs.kills import KillRun
from ops.proofs.ledger import Ledger
from ops.proofs.power import lose_power
from ops.proofs.scale import costs
from ops.proofs.scratch import scratch_home

seed_option = click.option("--seed", default=1, help="Fixes the calls and the faults, not timing.")


@click.group()
def faults() -> None:
    """Each run uses a scratch home, and exits with 1 if a note is lost or anything fails."""


@faults.command()
@click.option("--kills", "count", default=3_000, show_default=True)
@seed_option
def kill(count: int, seed: int) -> None:
    """Kill servers and workers during every kind of write, adoption and every job."""
    with scratch_home() as home:
        run = KillRun(home, seed)
        run.run(count)
    print(f"faults injected: {run.kills.total()}")
    for target, kills in sorted(run.kills.items()):
        print(f"  {target}: {kills}")
    _report(run.ledger)


@faults.command()
@click.option("--calls", default=300, show_default=True)
@seed_option
def power(calls: int, seed: int) -> None:
    """Replay a run up to each sync, without what had not been synced."""
    with scratch_home() as home:
        ledger = lose_power(home, seed, calls)
    _report(ledger)


@faults.command()
@click.option("--servers", default=8, show_default=True)
@click.option("--seconds", default=600, show_default=True)
@seed_option
def soak(servers: int, seconds: int, seed: int) -> None:
    """Run several servers and the daemon together."""
    with scratch_home() as home:
        ledger = long_runs.soak(home, seed, servers, seconds)
    _report(ledger)


@faults.command()
@click.option("--rounds", default=10_000, show_default=True)
@seed_option
def memory(rounds: int, seed: int) -> None:
    """Store and search in one server, and watch its memory."""
    with scratch_home() as home:
        ledger, sizes = long_runs.rounds(home, seed, rounds)
    print(f"resident MiB after each tenth: {' '.join(f'{size:.1f}' for size in sizes)}")
    _report(ledger)


@faults.command()
@click.option("--histories", default=2_000, show_default=True)
@click.option("--seed", default=1, help="That of the first history.")
def forget(histories: int, seed: int) -> None:
    """Run three homes and a sync folder through random histories, and audit every file."""
    found: list[str] = []
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor() as pool:
        for its_faults, its_counts in pool.map(run_history, range(seed, seed + histories)):
            found += its_faults
            counts += its_counts
    print(
        f"histories: {histories}", *(f"{name}: {counts[name]}" for name in sorted(counts)), sep="\n"
    )
    print(f"faults: {len(found)}", *found[:20], sep="\n")
    sys.exit(bool(found))


@faults.command()
@click.argument("log", type=click.Path(exists=True, dir_okay=False))
def scale(log: str) -> None:
    """Run the commands on a log's entries, and on ten times as many."""
    small, large = costs(log, 1), costs(log, 10)
    for name, (seconds, size) in small.items():
        print(
            f"{name}: {seconds:.2f} to {large[name][0]:.2f} CPU-s, {size} to {large[name][1]} MiB"
        )
    pairs = [pair for name in small for pair in zip(small[name], large[name], strict=True)]
    sys.exit(any(after > 10 * before for before, after in pairs))


def _report(ledger: Ledger) -> None:
    for name, count in sorted(ledger.counts.items()):
        print(f"{name}: {count}")
    errors = list(dict.fromkeys(ledger.errors))
    print(f"notes lost: {len(ledger.lost)}", f"errors: {len(errors)}", *errors[:20], sep="\n")
    sys.exit(bool(ledger.lost or errors))


if __name__ == "__main__":
    faults(prog_name="ops/faults")
