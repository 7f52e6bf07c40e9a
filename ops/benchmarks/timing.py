"""Time pieces of work in turns, so that the machine's moods fall on all of them alike."""

import time
from collections.abc import Callable

import numpy as np

Work = Callable[[int], object]  # given the round's number; a false result means it gave no answer
Times = list[float]  # in milliseconds


def alternate(rounds: int, *works: Work | None, warm_up: int = 3) -> list[Times]:
    times: list[Times] = [[] for _ in works]
    for number in range(warm_up + rounds):
        for work, taken in zip(works, times, strict=True):
            if work is None:
                continue
            start = time.perf_counter()
            answer = work(number)
            taken.append((time.perf_counter() - start) * 1000)
            if not answer:
                raise RuntimeError(f"{work.__qualname__} gave no answer in round {number}")
    return [taken[warm_up:] for taken in times]


def median(times: Times) -> float:
    return float(np.median(times))


def slowest(times: Times) -> float:
    """The 99th percentile."""
    return float(np.percentile(times, 99))


def less(times: Times, overhead: Times) -> Times:
    return [taken - median(overhead) for taken in times] if times else []


def print_heading(first: str) -> None:
    print(f"\n| {first} | Helix: median / p99 | Baseline: median / p99 | Ratio | Target |")
    print("|---|---|---|---|---|")


def print_row(work: str, ours: Times, base: Times, target: float | None, unit: str = "ms") -> None:
    def shown(times: Times) -> str:
        figures = [median(times), slowest(times)] if len(times) > 1 else times
        digits = [
            f"{f:,.0f}" if f >= 100 else f"{f:.1f}" if f >= 10 else f"{f:.2f}" for f in figures
        ]
        return f"{' / '.join(digits)} {unit}" if times else "not run"

    ratio = median(ours) / median(base) if base else None
    verdict = f"≤ {target:g}×" if target else ""
    if ratio and target and ratio > target:
        verdict += ", **missed**"
    cells = (work, shown(ours), shown(base), f"{ratio:.2g}×" if ratio else "", verdict)
    print(f"| {' | '.join(cells)} |", flush=True)
