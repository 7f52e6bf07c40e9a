"""Draw cost against store size, up to a million entries, as docs/scale.svg."""

import contextlib
import shutil

import matplotlib.pyplot as plt
from msgspec import structs

from ops.benchmarks.bench import CHECKOUT, Bench
from ops.benchmarks.speed import SIZES, Race
from ops.benchmarks.timing import median
from ops.benchmarks.workload import Workloads

CHART = CHECKOUT / "docs/scale.svg"
ALL_SIZES = (*SIZES, 1_000_000)


def _costs(race: Race) -> dict[str, float]:
    return {
        "Briefing": median(race.briefing()[0]),
        "Hybrid search": median(race.meaning()[0]),
        "Keyword search": median(race.keyword_search(race.load.common_words)[0]),
        "Ambient hook": median(race.ambient()[0]),
        "Store until found": median(race.store_until_found()[0]),
    }


def run(bench: Bench) -> None:
    workloads, costs = Workloads(structs.replace(bench, original=None)), []
    for size in ALL_SIZES:
        load = workloads.of_size(size)
        with contextlib.ExitStack() as stack:
            race = Race(load, None, stack)
            costs.append(_costs(race))
            figures = ", ".join(f"{work} {cost:.1f} ms" for work, cost in costs[-1].items())
            print(f"{size:,}: {figures}, peak {race.peak_memory()[0][0]:.0f} MB", flush=True)
        shutil.rmtree(load.home)
    _draw(costs)


def _draw(costs: list[dict[str, float]]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "helix"})
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    for work in costs[0]:
        line = [found[work] for found in costs]
        axes.loglog(ALL_SIZES, line, marker="o", label=f"{work}: {line[-1]:.3g} ms at a million")
    axes.set_xticks(ALL_SIZES, [f"{size:,}" for size in ALL_SIZES])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="Entries in the store", ylabel="Median through the server, ms")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})
