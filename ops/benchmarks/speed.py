"""Helix beside the original, and beside the floors that it stands on, at three sizes."""

import contextlib
import re
import subprocess
import sys
import time
from pathlib import Path

from helix.index.embedding.model import Embedder
from helix.index.embedding.record import read_record
from helix.store.config import Embedding
from ops.benchmarks import empty_server
from ops.benchmarks.after_jobs import run_every_job
from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX, PeakMemory, Server
from ops.benchmarks.events import event, read_event, to_program, to_server
from ops.benchmarks.timing import Times, alternate, less, print_heading, print_row
from ops.benchmarks.workload import Workload, Workloads

SIZES = (1_000, 11_999, 100_000)
ROUNDS = 200
NEW_SERVERS = 5
# Where the original records what it has shown. With that in place, it soon falls silent.
ORIGINALS_CONVERSATION = Path("/tmp/helix-session.json")
EMPTY_SERVER = (sys.executable, "-P", empty_server.__file__)


class Race:
    """One workload, with both programs' servers running on it."""

    def __init__(self, load: Workload, original: Path | None, stack: contextlib.ExitStack) -> None:
        self.load, self.original, self.theirs = load, original, None
        if original:
            self._index(original, load.original_home)
            command = (original, "serve", load.original_home)
            self.theirs = stack.enter_context(Server(*command, cwd=load.project))
        self.ours = stack.enter_context(Server(HELIX, "serve", load.home, cwd=load.project))
        self._peaks = [each and PeakMemory(each.process.pid) for each in (self.ours, self.theirs)]
        self.empty = stack.enter_context(Server(*EMPTY_SERVER))
        self.model = Embedder(read_record(Embedding().model))
        self.ours.wait_for_model()

    def row(self, work: str, times: list[Times], *targets: float | None, unit: str = "ms") -> None:
        """`targets` are the ratios to reach at each of the sizes."""
        target = dict(zip(SIZES, targets, strict=False)).get(self.load.size)
        print_row(work, times[0], times[1], target, unit)

    def ambient(self, changed: bool = True) -> list[Times]:
        """The server remembers a file's symbols and notes, unless the file has `changed`."""
        command: list[str | Path] = [str(self.original), "hook", "ambient", self.load.original_home]

        def prepare_next(number: int) -> bool:
            if changed:
                file = self.load.files[(number + 1) % len(self.load.files)]
                added = f"int added_{number}(int total)\n{{\n  return total;\n}}\n"
                file.write_text(added + re.sub(r"\Aint added_[^}]*}\n", "", file.read_text()))
            if self.original:
                ORIGINALS_CONVERSATION.unlink(missing_ok=True)
            return True

        return alternate(
            ROUNDS,
            lambda n: to_server(self.ours, self._read(n)),
            self.theirs and (lambda n: to_program(command, self._read(n), shell=True)),
            prepare_next,
        )

    def ambient_unseen(self) -> list[Times]:
        """Each file is read once, by a new server that has answered only for an empty file."""
        load, times = self.load, [Times(), Times()]
        command: list[str | Path] = [str(self.original), "hook", "ambient", load.original_home]
        (empty := load.project / "empty.c").touch()

        def forget(number: int) -> bool:
            if self.original:
                ORIGINALS_CONVERSATION.unlink(missing_ok=True)
            return True

        for _ in range(NEW_SERVERS):
            with Server(HELIX, "serve", load.home, cwd=load.project) as server:
                server.wait_for_model()
                to_server(server, read_event(load.project, empty))
                ours, theirs, _ = alternate(
                    len(load.files),
                    lambda n, server=server: to_server(server, self._read(n)),
                    self.theirs and (lambda n: to_program(command, self._read(n), shell=True)),
                    forget,
                    warm_up=0,
                )
            times[0] += ours
            times[1] += theirs
        return times

    def keyword_search(self, words: list[str]) -> list[Times]:
        """Helix's, the original's, and then each one's empty call."""
        ours, theirs = self.ours, self.theirs
        return alternate(
            ROUNDS,
            lambda n: ours.call("search", query=words[n % len(words)], mode="and"),
            theirs and (lambda n: theirs.call("search", query=words[n % len(words)], limit="10")),
            lambda n: ours.empty_call(),
            theirs and (lambda n: theirs.empty_call()),
        )

    def meaning(self) -> list[Times]:
        """Hybrid search, the prompt hook, and their floor: an empty call and one embedding."""

        def question(number: int) -> str:
            return self.load.questions[number % len(self.load.questions)]

        def prompt(number: int) -> bool:
            # Not the question just searched for, whose vector the server still has.
            fields = event("UserPromptSubmit", self.load.project, prompt=question(number + 7))
            return to_server(self.ours, fields) is not None  # silence is an answer here

        return alternate(
            ROUNDS,
            lambda n: self.ours.call("search", query=question(n)),
            prompt,
            lambda n: self.empty.empty_call() and len(self.model.embed_query(question(n))),
        )

    def briefing(self) -> list[Times]:
        ours, theirs, topic = self.ours, self.theirs, self.load.topic
        ours.call("brief", query=topic)
        return alternate(
            10 if self.load.size < SIZES[-1] else 2,
            lambda n: ours.call("brief", query=topic),
            theirs and (lambda n: theirs.call("brief", query=topic)),
            warm_up=0,
        )

    def store_until_found(self) -> list[Times]:
        def until_found(server: Server, number: int) -> bool:
            word = "zq" + "".join(chr(ord("b") + int(digit)) * 2 for digit in f"{number:03}")
            server.call("store", topic="bench", text=f"The {word} flag retries twice", force="true")
            while f"{word} flag" not in server.call("search", query=word):
                time.sleep(0.001)
            return True

        ours, theirs = self.ours, self.theirs
        return alternate(
            12,
            lambda n: until_found(ours, n),
            theirs and (lambda n: until_found(theirs, n)),
            warm_up=1,
        )

    def index_builds(self) -> list[Times]:
        """Helix's and the original's from nothing, and Helix's after one more note."""
        load, original = self.load, self.original

        def from_nothing(program: str | Path, home: Path) -> bool:
            (home / "index.bin").unlink()
            return self._index(program, home)

        def one_more(number: int) -> bool:
            self.ours.call("store", topic="bench", text=f"One more, {number}", terse=True)
            return self._index(HELIX, load.home)

        return alternate(
            3,
            lambda n: from_nothing(HELIX, load.home),
            (lambda n: from_nothing(original, load.original_home)) if original else None,
            one_more,
            warm_up=0,
        )

    def start(self) -> list[Times]:
        def first_answer(*command: str | Path) -> bool:
            server = Server(*command, cwd=self.load.project)
            server.process.kill()
            return server.process.wait() is not None

        return alternate(
            7,
            lambda n: first_answer(HELIX, "serve", self.load.home),
            lambda n: first_answer(*EMPTY_SERVER),
            warm_up=1,
        )

    def peak_memory(self) -> list[Times]:
        return [[peak.megabytes] if peak else [] for peak in self._peaks]

    def _read(self, number: int) -> dict[str, object]:
        return read_event(self.load.project, self.load.files[number % len(self.load.files)])

    def _index(self, program: str | Path, home: Path) -> bool:
        command = [program, "index", home]
        return bool(subprocess.run(command, check=True, capture_output=True, cwd=self.load.project))


def run(bench: Bench) -> None:
    workloads = Workloads(bench)
    for size in SIZES:
        with contextlib.ExitStack() as stack:
            load = workloads.of_size(size)
            run_every_job(str(load.home))
            race = Race(load, bench.original, stack)
            print_heading(f"{size:,} entries")
            _against_floors(race)
            _against_original(race)


def _against_floors(race: Race) -> None:
    search, prompt, floor = race.meaning()
    race.row("Hybrid search; an empty call and an embedding", [search, floor], 1.3, 1.3, 1.3)
    race.row("Prompt hook; the same", [prompt, floor], None, None, 1.5)
    race.row("Start to first answer; an empty SDK server", race.start(), 1.2, 1.2, 1.2)


def _against_original(race: Race) -> None:
    race.row("Ambient hook, a changed file; the original", race.ambient(), 1, 0.5, 0.1)
    race.row("Ambient hook, a known file; the original", race.ambient(changed=False), 1, 0.5, 0.1)
    race.row("Ambient hook, a file never seen; the original", race.ambient_unseen())
    for kind, words in (("rare", race.load.rare_words), ("common", race.load.common_words)):
        ours, theirs, our_empty, their_empty = race.keyword_search(words)
        own_work = [less(ours, our_empty), less(theirs, their_empty)]
        race.row(f"Keywords, {kind}, less the empty call; the original", own_work, None, None, 1.2)
        race.row(f"Keywords, {kind}, the whole call; the original", [ours, theirs])
    race.row("Briefing; the original", race.briefing(), 1, 0.05, 0.01)
    race.row("Store until found; the original", race.store_until_found(), None, 0.1, 0.1)
    race.row("Peak memory; the original", race.peak_memory(), None, None, 0.35, unit="MB")
    full, their_full, one_more = race.index_builds()
    race.row("Index from nothing; the original", [full, their_full], None, 5, 3)
    race.row("Index after one more note; Helix from nothing", [one_more, full], None, None, 0.25)
