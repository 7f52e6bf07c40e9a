"""Other ways to rank the same notes: the original, and SQLite's full-text search."""

import contextlib
import re
import sqlite3
import subprocess
from collections.abc import Iterator

from msgspec import structs

from helix.store import files
from ops.benchmarks.bench import Bench, Note
from ops.benchmarks.client import Server
from ops.benchmarks.workload import original_log


def by_original(bench: Bench, notes: list[Note], queries: list[str]) -> Iterator[list[str]]:
    """Its replies have no ids, so each note's source ends in its number."""
    home = bench.folder("original")
    numbered = (structs.replace(n, source=f"{n.source}:{i}") for i, n in enumerate(notes))
    files.replace(f"{home}/data.log", original_log(numbered))
    subprocess.run([str(bench.original), "index", home], check=True, capture_output=True)
    with Server(str(bench.original), "serve", home, cwd=bench.scratch) as server:
        for query in queries:
            reply = server.call("search", query=query, limit="10", detail="full")
            yield [notes[int(i)].key for i in re.findall(r"(?m)^\[source: .*:(\d+)\]$", reply)]


def by_sqlite(_: Bench, notes: list[Note], queries: list[str]) -> Iterator[list[str]]:
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE t USING fts5(key UNINDEXED, text, tokenize=porter)")
        database.executemany("INSERT INTO t VALUES (?, ?)", ((n.key, n.text) for n in notes))
        for query in queries:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
            best = "SELECT key FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10"
            yield [key for (key,) in database.execute(best, (words,))]
