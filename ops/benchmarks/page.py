"""How long each view of the page takes to open in Chromium, in a large store and a small one."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

from playwright.sync_api import Page, sync_playwright

from helix.agent.tools.calls import call_tool
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.writer.writer import Writer
from ops.benchmarks.after_jobs import run_every_job
from ops.benchmarks.bench import Bench, fill_vectors
from ops.benchmarks.client import HELIX
from ops.benchmarks.events import answer_in_process
from ops.benchmarks.timing import median
from ops.benchmarks.transcripts import PROJECTS, capture, conversations

NOTES, EPISODES, LESSONS, RULES, DELETED, STARTS = 10_000, 600, 300, 200, 320, 200
SMALL_SHARE = 100  # the small store has this much less of each
ROUNDS = 5
VIEWS = "lessons rules memory conversations insights shared deleted writer activity drafts problems"
PLACES = {view.title(): f"view={view}" for view in VIEWS.split()}
PLACES["Memory, with a query"] = "view=memory&query=fix a memory leak"
IS_DRAWN = "document.querySelector('main > *') && !document.querySelector('[aria-busy]')"


def run(bench: Bench) -> None:
    if not (chromium := shutil.which("chromium")):
        raise HelixError("this benchmark needs Chromium on the PATH")
    large, small = stocked(bench, 1), stocked(bench, SMALL_SHARE)
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright, _serving(large) as one, _serving(small) as other:
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        print("From a blank tab until every list of the view is drawn, in ms")
        print("| View | Large: median | Large: slowest | Small: median | Ratio |")
        print("|---|---|---|---|---|")
        for name, place in PLACES.items():
            rounds = [[_open(page, f"{at}#{place}") for at in (one, other)] for _ in range(ROUNDS)]
            ours, base = map(list, zip(*rounds, strict=True))
            figures = f"{median(ours):.0f} | {max(ours):.0f} | {median(base):.0f}"
            print(f"| {name} | {figures} | {median(ours) / median(base):.1f}× |", flush=True)
        for view, name in (("memory", "#hits"), ("conversations", "main"), ("deleted", "main")):
            _open(page, f"{one}#view={view}")
            print(f"{view}: paging reached {len(_walk(page, name)):,} different entries")
        searchable = int(large.refresh().view().arrays.searchable.sum())
        episodes = len(large.view().rows(keys.EPISODES))
        print(f"The large store has {searchable:,} entries, {episodes:,} of them episodes")


def stocked(bench: Bench, share: int) -> Reader:
    """A store with a share of everything that the views list, after every job has run."""
    corpus = bench.corpus()
    reader, ids = bench.store(corpus[: (NOTES + DELETED) // share])
    writer = Writer(reader)
    for entry_id in list(ids)[: DELETED // share]:
        call_tool(writer, "edit", {"action": "delete", "id": entry_id})
    texts = (note.text[:250] for note in reversed(corpus))
    lessons = [{"text": next(texts), "lesson": "trap"} for _ in range(LESSONS // share)]
    rules = [{"text": next(texts), "when": f"run:task{n}"} for n in range(RULES // share)]
    call_tool(writer, "batch", {"entries": lessons + rules})
    folder = bench.folder("transcripts")
    for number, turns in enumerate(cycle(conversations(bench, PROJECTS[0]))):
        capture(reader, folder, f"conversation-{number}", turns)
        if reader.view().frequency(keys.EPISODES) >= EPISODES // share:
            break
    fill_vectors(reader.refresh())
    run_every_job(reader.home.path)
    for number in range(STARTS // share):
        start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": f"s{number}"}
        answer_in_process(reader.refresh(), start)
    return reader.refresh()


@contextmanager
def _serving(reader: Reader) -> Iterator[str]:
    command = [HELIX, "ui", "--no-browser", "--dir", reader.home.path]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "cwd": reader.project.root}
    with subprocess.Popen(command, text=True, **options) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _open(page: Page, address: str) -> float:
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function(f"() => {IS_DRAWN}")
    return (time.perf_counter() - started) * 1000


def _walk(page: Page, region: str) -> set[str]:
    """The ids on every page of a list, reached by its Next button."""
    within, ids = page.locator(region), set()
    following = within.get_by_role("button", name="Next").first
    while True:
        shown = within.locator(".card").evaluate_all("cards => cards.map(card => card.name)")
        ids.update(shown)
        if following.get_attribute("aria-disabled") == "true":
            return ids
        following.click()
        within.locator(f".card[name='{shown[0]}']").wait_for(state="detached")
