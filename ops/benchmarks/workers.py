"""The daemon on a fresh import of the corpus: its rate, its memory, and what it costs a search."""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from mcp import Client, StdioServerParameters

from helix.index.embedding.vectors import VectorFile
from helix.index.hub import model_files
from helix.store.config import Embedding
from helix.store.home import Home
from helix.store.layout import VECTORS
from ops.benchmarks import bare_embedding
from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX, HELIX_BG, PeakMemory
from ops.benchmarks.timing import Times, print_heading, print_row, slowest
from pipelines.jobs import JOBS
from pipelines.runtime.compute import EMBEDDING_THREADS
from pipelines.runtime.runner import Runner

RATED_TEXTS = 1_500
SEARCH_PAUSE_SECONDS = 0.1
IDLE_SEARCHES = 300


def run(bench: Bench) -> None:
    home, corpus = bench.folder("backlog"), bench.corpus()
    (home / "config.toml").write_text('[llm]\nbackend = "none"\n')
    command = [HELIX, "import", bench.data / "corpus.jsonl.gz", "--dir", home]
    subprocess.run(command, check=True, capture_output=True, cwd=bench.scratch)
    queries = [note.text.partition("\n")[0] for note in corpus[::40]]
    vectors = VectorFile(f"{home}/{VECTORS}")

    def embedded() -> int:
        return int(np.count_nonzero(vectors.refresh().keys))

    daemon = psutil.Popen([HELIX_BG, "daemon", home], cwd=home)
    reader = PeakMemory(daemon.pid)
    try:
        started, first = _reached(embedded, 1)
        ended, last = _reached(embedded, first + RATED_TEXTS)
        busy = asyncio.run(_searches(home, queries, lambda _: embedded() >= len(corpus)))
        finished, peak = time.perf_counter(), reader.megabytes
        wait_until_idle(Home(str(home)))
        settled, peak_of_all = time.perf_counter(), reader.megabytes
        idle = asyncio.run(_searches(home, queries, lambda done: done >= IDLE_SEARCHES))
    finally:
        daemon.terminate()
    # The daemon embeds the newest first, so these are the very texts that it was timed on.
    bare_seconds, bare_peak = _bare_loop([note.text for note in corpus[::-1][first:last]])
    print(f"{len(corpus):,} entries embedded in {finished - started:.0f} s; {len(busy):,} searches")
    print(f"the other jobs took {settled - finished:.0f} s more, and {peak_of_all:.0f} MB at most")
    print_heading("Workers")
    rated = f"Embedding {last - first:,} entries; a bare loop"
    print_row(rated, [ended - started], [bare_seconds], round(1 / 0.9, 2), "s")
    print_row("Peak memory while embedding; that loop", [peak], [bare_peak], 2, "MB")
    print_row("Search while embedding, p99; when idle", [slowest(busy)], [slowest(idle)], 2)


def _reached(progress: Callable[[], int], wanted: int) -> tuple[float, int]:
    while (done := progress()) < wanted:
        time.sleep(0.05)
    return time.perf_counter(), done


def wait_until_idle(home: Home) -> None:
    runner = Runner(home)
    while any(runner.is_due(job, store) for store in home.all_stores() for job in JOBS.values()):
        time.sleep(1)


async def _searches(home: Path, queries: list[str], enough: Callable[[int], bool]) -> Times:
    """Search through the official client, at an agent's pace."""
    command = StdioServerParameters(command=HELIX, args=["serve", str(home)], env=dict(os.environ))
    times: Times = []
    async with Client(command) as client:
        await client.call_tool("search", {"query": "ready"})
        while not enough(len(times)):
            start = time.perf_counter()
            result = await client.call_tool("search", {"query": queries[len(times) % len(queries)]})
            times.append((time.perf_counter() - start) * 1000)
            if result.is_error or "#" not in str(result.content):
                raise RuntimeError(f"a search got no answer: {result.content}")
            await asyncio.sleep(SEARCH_PAUSE_SECONDS)
    return times


def _bare_loop(texts: list[str]) -> tuple[float, float]:
    model = model_files(Embedding().model)
    command = [sys.executable, "-P", bare_embedding.__file__, *model, str(EMBEDDING_THREADS)]
    printed = subprocess.check_output(command, input=json.dumps(texts), text=True)
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes
