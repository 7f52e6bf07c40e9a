"""Fit the weights of `inject/rules/classifier.py`. As a program, it fits on all and saves them."""

from collections import Counter
from functools import cache

import msgspec
import numpy as np
from msgspec import structs

from helix.index.embedding.model import Vectors
from helix.inject.evidence import as_query
from helix.inject.rules.classifier import WEIGHTS_FILE, Coefficients
from helix.store.config import Embedding
from helix.text.instructions import FEATURES, features, sayings_in
from ops.benchmarks.bench import CHECKOUT, Bench, default_model, scratch_bench
from ops.benchmarks.transcripts import PROJECTS, Turn, conversations

FALSE_ALARMS = 0.057  # among the turns that it is fitted on
RULE_WEIGHT = 8
NEWTON_STEPS = 8


def typed_turns(bench: Bench, name: str) -> list[Turn]:
    return [turn for turns in conversations(bench, name) for turn in turns if turn.role == "user"]


@cache
def embed(text: str) -> Vectors:
    return default_model().embed_query(text)


def fit(projects: list[list[Turn]]) -> Coefficients:
    """A rule that was pasted a hundred times counts little more than one that was said once."""
    rows, wanted, weights = [], [], []
    for turns in projects:
        times = Counter(label.id for turn in turns for label in turn.rules)
        for turn in turns:
            for saying in (sayings := sayings_in(turn.text)):
                counts = [times[label.id] for label in turn.rules if label.is_in(saying)]
                if counts or not turn.labels:
                    rows.append([*features(saying, len(turn.text)), *embed(as_query(turn.text))])
                    wanted.append(bool(counts))
                    weights.append(
                        RULE_WEIGHT / min(counts) ** 0.7 if counts else len(sayings) ** -0.5
                    )
    x, y, w = np.array(rows, float), np.array(wanted), np.array(weights)
    b = np.zeros(x.shape[1])
    for _ in range(NEWTON_STEPS):
        p = 1 / (1 + np.exp(-x @ b))
        b += np.linalg.solve(
            (x.T * (w * p * (1 - p))) @ x + np.eye(len(b)), x.T @ (w * (y - p)) - b
        )
    b, count = b.round(3), len(FEATURES)
    usual = round(float((x[:, count:] @ b[count:]).mean()), 3)
    cues = dict(zip(FEATURES, b[:count].tolist(), strict=True))
    plain = [turn.text for turns in projects for turn in turns if not turn.labels]
    return _calibrated(Coefficients(cues, Embedding().model, b[count:].tolist(), usual), plain)


def _calibrated(weights: Coefficients, plain: list[str]) -> Coefficients:
    for _ in range(3):  # the bias decides which prompts are close enough for meaning to count
        scores = [max(weights.of_prompt(text, embed)[0], -99) for text in plain]
        bias = round(weights.cues["bias"] - float(np.quantile(scores, 1 - FALSE_ALARMS)), 3)
        weights = structs.replace(weights, cues=weights.cues | {"bias": bias})
    return weights


if __name__ == "__main__":
    with scratch_bench(CHECKOUT.parent / "shared/eval") as scratch:
        fitted = fit([typed_turns(scratch, name) for name in PROJECTS])
    (CHECKOUT / "helix/inject/rules" / WEIGHTS_FILE).write_bytes(
        msgspec.json.encode(fitted) + b"\n"
    )
