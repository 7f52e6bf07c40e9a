"""A search of every project beside a search of one: its time, and what it costs the ranking."""

import os
import re
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from ops.benchmarks.bench import AGENT_NOTES, Bench, Note, fill
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.ranking import HIT, recall
from ops.benchmarks.timing import Times, Work, alternate, print_heading, print_row
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner

PROJECTS, ENTRIES = 30, 1_000
TARGET = 5
SCOPES = ("everywhere", "all")
SERVER_ROUNDS, PROCESS_ROUNDS = 200, 9
MODEL_SECONDS = 3  # a search that asked whether the model has loaded would be the first
RANKED_SETS = (AGENT_NOTES[0], "fixes", "cosqa")
_SENTENCE_BREAK = re.compile(r"\n\s*\n|(?<=\.)\s+(?=[A-Z])")


def run(bench: Bench) -> None:
    try:
        measure_speed(bench)
        measure_ranking(bench)
    finally:
        os.environ.pop("HELIX_HOME", None)


def measure_speed(bench: Bench) -> None:
    notes = _sentences(bench)
    folders, _ = _home(bench, [notes[n : n + ENTRIES] for n in range(0, len(notes), ENTRIES)])
    _record_uses(folders)
    here = folders[0]
    # Both sides get queries that this project answers, so that neither is spared any work.
    queries = [" ".join(note.text.split()[:8]) for note in notes[: ENTRIES : ENTRIES // 250]]

    def command(scope: str) -> Work:
        start = [HELIX, "search", "--scope", scope, "--"]
        return lambda n: subprocess.run([*start, queries[n]], cwd=here, capture_output=True).stdout

    print_heading(f"{PROJECTS} projects of {ENTRIES:,} entries, beside one")
    with Server(HELIX, "serve", cwd=here) as server:
        server.wait_for_model()

        def searching(scope: str, mode: str) -> Work:
            # The model's last vector is remembered, so the two sides are a query apart.
            turn = SCOPES.index(scope) * 2
            return lambda n: server.call("search", query=queries[n + turn], scope=scope, mode=mode)

        for work, mode in (("A running server", "hybrid"), ("By keywords alone", "and")):
            wide, one = alternate(SERVER_ROUNDS, *(searching(scope, mode) for scope in SCOPES))
            print_row(work, wide, one, TARGET)
    firsts: list[Times] = [[], []]
    for query in queries[:PROCESS_ROUNDS]:
        for scope, times in zip(SCOPES, firsts, strict=True):
            times.append(_first_search(here, query, scope))
    print_row("A server's first search", firsts[0], firsts[1], TARGET)
    wide, one = alternate(PROCESS_ROUNDS, *map(command, SCOPES), warm_up=1)
    print_row("`helix search`", wide, one, TARGET)


def measure_ranking(bench: Bench) -> None:
    """Each set in one store, and in projects whose sizes range from one entry to a tenth of it."""
    print(f"\n| Set | Right first: one store; {PROJECTS} projects | Recall@10 |\n|---|---|---|")
    for name in RANKED_SETS:
        notes = bench.notes(name)
        ends = [n + (len(notes) - PROJECTS) * n**3 // PROJECTS**3 for n in range(PROJECTS + 1)]
        parts = [notes[start:end] for start, end in pairwise(ends)]
        whole, split = (_quality(bench, name, groups) for groups in ([notes], parts))
        cells = (f"{one:.3f}; {many:.3f}" for one, many in zip(whole, split, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _quality(bench: Bench, name: str, groups: list[list[Note]]) -> tuple[float, float]:
    folders, keys = _home(bench, groups)
    firsts, recalls = [], []
    with Server(HELIX, "serve", cwd=folders[0]) as server:
        server.wait_for_model()
        for question in bench.questions(name):
            reply = server.call("search", query=question.query, scope="everywhere")
            ranked = [keys[entry_id] for entry_id in HIT.findall(reply)]
            firsts.append(not set(ranked[:1]).isdisjoint(question.relevant))
            recalls.append(recall(question, ranked))
    return float(np.mean(firsts)), float(np.mean(recalls))


def _first_search(folder: Path, query: str, scope: str) -> float:
    """The milliseconds of a new server's first search, once it has loaded the model."""
    with Server(HELIX, "serve", cwd=folder) as server:
        time.sleep(MODEL_SECONDS)
        start = time.perf_counter()
        reply = server.call("search", query=query, scope=scope)
        taken = (time.perf_counter() - start) * 1000
    if "keyword only" in reply:
        raise RuntimeError(reply)
    return taken


def _sentences(bench: Bench) -> list[Note]:
    """The corpus has too few messages for every entry to differ, so each sentence is one."""
    notes = {
        text.strip(): Note("", text.strip(), note.topic, note.date)
        for note in bench.corpus()
        for text in _SENTENCE_BREAK.split(note.text)
        if len(text.split()) >= 4
    }
    return list(notes.values())[: PROJECTS * ENTRIES]


def _home(bench: Bench, groups: list[list[Note]]) -> tuple[list[Path], dict[str, str]]:
    """Change to a new home with a repository for each group. Give those, and each id's key."""
    os.environ["HELIX_HOME"] = str(home := bench.folder("home"))
    (home / "config.toml").write_text('[llm]\nbackend = "none"\n')
    folders, keys = [bench.folder("project") for _ in groups], dict[str, str]()
    for folder, notes in zip(folders, groups, strict=True):
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        keys |= fill(open_reader(start=str(folder)), notes)
    return folders, keys


def _record_uses(folders: list[Path]) -> None:
    """Give each project a history of use, which a search then has to weigh."""
    for folder in folders:
        reader = open_reader(start=str(folder))
        used = [reader.view().id_at(row) for row in range(0, ENTRIES, 10)]
        call_tool(Writer(reader), "read", {"id": used})
        Runner(reader.home).run_all([JOBS["evolve"]], [reader.view().store])
