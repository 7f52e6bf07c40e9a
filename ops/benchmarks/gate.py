"""From a judge's verdicts on a replay's items: how often the gate helps, and whether fitting would.

Each fit is tested on a project that it was not fitted on.
"""

from collections import Counter

import click
import msgspec
import numpy as np
from numpy.typing import NDArray

from helix.inject.gate import THRESHOLD, score_of
from ops.benchmarks.bench import Bench
from ops.benchmarks.items import Item

VERDICTS = ("helped", "useless", "misled")
PENALTY = 0.3  # on the squares of the fitted weights
NEWTON_STEPS = 25

Numbers = NDArray[np.float64]


def run(bench: Bench) -> None:
    if not bench.items:
        raise click.UsageError("give --items, a replay's file in which a judge has set verdicts")
    items = msgspec.json.Decoder(Item).decode_lines(bench.items.read_bytes())
    judged = [item for item in items if item.verdict in VERDICTS]
    for title, is_ask in (("Entries given", False), ("Asks", True)):
        counts = Counter(i.verdict for i in judged if i.is_given and i.is_ask == is_ask)
        shares = ", ".join(f"{verdict} {counts[verdict]}" for verdict in VERDICTS)
        print(f"{title}: {counts.total()}; {shares}")
    _compare([item for item in judged if item.features])


def _compare(items: list[Item]) -> None:
    """Each way of scoring picks as many items as the shipped weights let pass."""
    names = sorted({name for item in items for name in item.features})
    features = np.array([[1, *(item.features.get(name, 0) for name in names)] for item in items])
    helped = np.array([item.verdict == "helped" for item in items])
    shipped = np.array([score_of(item.features) for item in items])
    print("\n| Tested on | Items; helped | Picked | Shipped: helped; AUC | Fitted | Match alone |")
    print("|---|---|---|---|---|---|")
    for project in dict.fromkeys(item.project for item in items):
        held_out = np.array([item.project == project for item in items])
        fitted = features @ _fit(features[~held_out], helped[~held_out])
        match = features[:, 1 + names.index("match")]
        truth, count = helped[held_out], int((shipped[held_out] >= THRESHOLD).sum())
        cells = (
            f"{truth[np.argsort(-scores, kind='stable')[:count]].sum()}; {_auc(scores, truth):.2f}"
            for scores in (shipped[held_out], fitted[held_out], match[held_out])
        )
        print(f"| {project} | {len(truth)}; {truth.sum()} | {count} | {' | '.join(cells)} |")


def _fit(features: Numbers, helped: NDArray[np.bool_]) -> Numbers:
    """The weights of a logistic regression."""
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * chances * (1 - chances)) @ features
        slope = features.T @ (helped - chances) - PENALTY * weights
        weights += np.linalg.solve(curvature + PENALTY * np.eye(len(weights)), slope)
    return weights


def _auc(scores: Numbers, helped: NDArray[np.bool_]) -> float:
    """The chance that an item which helped scores above one which did not."""
    gaps = scores[helped][:, None] - scores[~helped]
    return float((np.sign(gaps).mean() + 1) / 2)
