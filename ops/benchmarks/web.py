"""Does enrichment find the right passage of Python's documentation, served on loopback?

The notes, and the phrase that marks a right passage for each, are model-labelled.
"""

import contextlib
from pathlib import Path

from helix.agent.tools.calls import call_tool
from helix.index import keys
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from pipelines.enrich.job import JOB
from pipelines.runtime.runner import Runner
from tests.support.fence import FENCE
from tests.support.websites import Website

DOCUMENTATION = Path("/usr/share/doc/python3/html")

ANSWERABLE = {
    'sqlite3 raises "database is locked" when two workers write': "if the database is locked",
    "our sqlite3 connection failed when it was used from a second thread": "thread other than",
    "sqlite3 rows are tuples, and the report wants columns by name": "by name",
    "subprocess hung on wait() because nobody read the stdout pipe": "deadlock",
    "never pass a user's file name to subprocess with shell=True": "shell injection",
    "an asyncio task vanished mid-run: we kept no reference to it": "weak references",
    "dataclasses refuse a list as a default value; use a factory": "mutable default",
    "tarfile extraction of uploads can write outside the target folder": "untrusted",
    "multiprocessing with fork crashes on macOS, so we use spawn": "On macOS",
    "functools lru_cache fails on our list argument": "hashable",
    "zoneinfo finds no time zone data on Windows": "tzdata",
    "argparse type=bool turns the text False into True": "not recommended",
    "Python's csv writer leaves blank lines unless the file is opened with newline": "newline=''",
    "Python's json turned the integer keys of our dict into strings": "coerced",
    "Python's random module must not make our password reset tokens": "secrets",
    "Python logging prints each message twice, through the root logger": "multiple times",
}
UNANSWERABLE = (
    "the finance team wants the sqlite3 report by Friday",
    "we chose Python because the team already knew it",
    "the invoice importer lives in shop/billing and uses pathlib",
    "customers in Norway pay VAT at 25 percent; the rates are in dataclasses",
    "asyncio was discussed at the offsite, with no decision",
    "the Python service is deployed to Frankfurt every Tuesday",
)


def run(bench: Bench) -> None:
    if not DOCUMENTATION.is_dir():
        print("web: needs Debian's python3-doc")
        return
    passages, requests = _enriched(bench, [*ANSWERABLE, *UNANSWERABLE])
    right = [any(phrase in text for text in passages[note]) for note, phrase in ANSWERABLE.items()]
    quiet = [not passages[note] for note in UNANSWERABLE]
    print(f"notes that got the right passage: {sum(right)} of {len(right)}")
    print(f"notes with no answer there that got none: {sum(quiet)} of {len(quiet)}")
    print(f"requests: {requests}")


def _enriched(bench: Bench, notes: list[str]) -> tuple[dict[str, list[str]], int]:
    """The texts that were linked to each note, and the number of requests that it took."""
    reader = open_reader(str(bench.folder("web")), start=str(bench.scratch))
    stored = call_tool(
        Writer(reader), "batch", {"entries": [{"text": note} for note in notes]}
    ).entries
    view, runner = reader.view(), Runner(reader.home)
    runner.models.embedding.require()
    with contextlib.closing(Website(DOCUMENTATION)) as site:
        Path(reader.home.file("config.toml")).write_text(
            f'[web]\nenabled = true\nallow_hosts = ["{site.host}"]\nsites.python = "{site.url}"\n'
        )
        FENCE.ports = {site.server_port}
        while runner.is_due(JOB, view.store):
            runner.run(JOB, view.store)
        FENCE.ports = None
    view.refresh()
    linked = (view.entries(view.labelled(keys.LINKS_TO + found.entry.id)) for found in stored)
    texts = ([entry.text for entry in entries] for entries in linked)
    return dict(zip(notes, texts, strict=True)), len(site.requests)
