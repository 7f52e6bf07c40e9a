"""Recall@10 on each set, through the server's `search` with its defaults."""

import re
from collections.abc import Callable

import numpy as np

from ops.benchmarks.bench import SETS, Bench, Question
from ops.benchmarks.client import HELIX, Server

HIT = re.compile(r"^#([0-9a-z]{8}) ", re.MULTILINE)


def recall(question: Question, ranked: list[str]) -> float:
    return len(set(question.relevant) & set(ranked[:10])) / len(set(question.relevant))


def set_recalls(bench: Bench, name: str, prepare: Callable[[str], object] = str) -> list[float]:
    """Each query's recall. `prepare` is given each store's home before it is searched."""
    notes, questions, recalls = bench.notes(name), bench.questions(name), []
    for group in dict.fromkeys(note.group for note in notes):
        memory, keys = bench.store([note for note in notes if note.group == group])
        prepare(memory.home.path)
        with Server(HELIX, "serve", memory.home.path, cwd=bench.scratch) as server:
            while "keyword only" in (reply := server.call("search", query="ready")):
                if "is still" not in reply:
                    raise RuntimeError(reply)
            for question in (each for each in questions if each.group == group):
                hits = HIT.findall(server.call("search", query=question.query))
                recalls.append(recall(question, [keys[entry_id] for entry_id in hits]))
    return recalls


def run(bench: Bench) -> None:
    print("| Set | Queries | Recall@10 | 95% interval |\n|---|---|---|---|")
    for name in SETS:
        recalls = set_recalls(bench, name)
        margin = 1.96 * np.std(recalls) / np.sqrt(len(recalls))
        print(f"| {name} | {len(recalls)} | {np.mean(recalls):.3f} | ±{margin:.3f} |", flush=True)
