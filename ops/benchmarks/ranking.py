"""Each set's ranking, through the server's `search` with its defaults."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from ops.benchmarks.baselines import by_original, by_sqlite
from ops.benchmarks.bench import AGENT_NOTES, SETS, Bench, Note, Question
from ops.benchmarks.client import HELIX, Server

HIT = re.compile(r"^#([0-9a-z]{8}) ", re.MULTILINE)
Ranking = tuple[Question, list[str]]  # and the keys of its hits
Ranker = Callable[[Bench, list[Note], list[str]], Iterator[list[str]]]


def recall(question: Question, ranked: list[str]) -> float:
    return len(set(question.relevant) & set(ranked[:10])) / len(set(question.relevant))


def set_recalls(bench: Bench, name: str, prepare: Callable[[str], object] = str) -> list[float]:
    return [recall(*ranking) for ranking in _rankings(bench, name, prepare)]


def _rankings(bench: Bench, name: str, prepare: Callable[[str], object] = str) -> list[Ranking]:
    """`prepare` is given each store's home before it is searched."""
    notes, questions, rankings = bench.notes(name), bench.questions(name), []
    for group in dict.fromkeys(note.group for note in notes):
        reader, keys = bench.store([note for note in notes if note.group == group])
        prepare(reader.home.path)
        with Server(HELIX, "serve", reader.home.path, cwd=bench.scratch) as server:
            server.wait_for_model()
            for question in (each for each in questions if each.group == group):
                hits = HIT.findall(server.call("search", query=question.query))
                rankings.append((question, [keys[entry_id] for entry_id in hits]))
    return rankings


def _baseline(bench: Bench, name: str, rank: Ranker) -> str:
    notes, questions, recalls = bench.notes(name), bench.questions(name), list[float]()
    for group in dict.fromkeys(note.group for note in notes):
        asked = [each for each in questions if each.group == group]
        hits = rank(bench, [n for n in notes if n.group == group], [q.query for q in asked])
        recalls += map(recall, asked, list(hits))
    return f"{np.mean(recalls):.3f}"


def run(bench: Bench) -> None:
    print("| Set | Queries | Right first | Recall@10 | 95% interval | FTS5 | The original |")
    print("|---|---|---|---|---|---|---|")
    for name in (*AGENT_NOTES, *SETS):
        rankings = _rankings(bench, name)
        recalls = [recall(*ranking) for ranking in rankings]
        first = np.mean([not set(hits[:1]).isdisjoint(asked.relevant) for asked, hits in rankings])
        margin = 1.96 * np.std(recalls) / np.sqrt(len(recalls))
        figures = f"{first:.3f} | {np.mean(recalls):.3f} | ±{margin:.3f}"
        original = _baseline(bench, name, by_original) if bench.original else "not run"
        baselines = f"{_baseline(bench, name, by_sqlite)} | {original}"
        print(f"| {name} | {len(recalls)} | {figures} | {baselines} |", flush=True)
