"""Recall@10 on each set, before and after every job has run: tidying must not cost recall."""

from statistics import fmean

from helix.errors import HelixError
from helix.store.home import Home
from ops.benchmarks.bench import SETS, Bench
from ops.benchmarks.ranking import set_recalls
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner

LARGEST_LOSS = 0.01


def run_every_job(folder: str) -> None:
    home = Home(folder)
    if failed := Runner(home).run_all(JOBS.values(), home.all_stores(), force=True):
        raise HelixError(f"jobs failed: {failed}")


def run(bench: Bench) -> None:
    print("| Set | Queries | Before | After | Change | Within 0.01 |\n|---|---|---|---|---|---|")
    for name in SETS:
        before, after = set_recalls(bench, name), set_recalls(bench, name, run_every_job)
        change = fmean(after) - fmean(before)
        figures = f"{fmean(before):.3f} | {fmean(after):.3f} | {change:+.3f}"
        held = "yes" if change >= -LARGEST_LOSS else "NO"
        print(f"| {name} | {len(before)} | {figures} | {held} |", flush=True)
