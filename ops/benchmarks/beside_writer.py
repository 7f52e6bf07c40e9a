"""The hooks' times while the `learn` job works, and while it is stopped, by turns."""

import json
import multiprocessing
import signal
import subprocess
import time
from functools import partial
from itertools import takewhile

from helix.index.reader import Reader, open_reader
from helix.store.config_file import change_setting
from helix.store.writer_state import writer_state
from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.endpoint import StandIn
from ops.benchmarks.events import event, to_server
from ops.benchmarks.hooks import events_on
from ops.benchmarks.timing import Times, print_heading, print_row
from ops.benchmarks.transcripts import capture, conversations
from ops.benchmarks.workload import Workload, Workloads
from pipelines.jobs import JOBS
from workers.daemon import NICENESS

HOOKS = ("session", "prompt", "ambient", "error-context")
ROUNDS_IN_A_ROW = 10
MOST_TURNS = 60
ANSWER_SECONDS = (1.0, 0.0)  # a very quick model, and one that leaves the job no pause


def run(bench: Bench) -> None:
    load = Workloads(bench).of_size(len(bench.corpus()))
    reader = open_reader(str(load.home), start=str(load.project))
    with StandIn(str) as endpoint:
        _prepare(bench, reader, endpoint)
        for seconds in ANSWER_SECONDS:
            endpoint.answer = partial(_lesson_after, seconds)
            # In a process of its own, or it would take this one's time while a hook is timed.
            serving = multiprocessing.get_context("fork").Process(target=endpoint.serve_forever)
            serving.start()
            try:
                working, stopped = _time_hooks(load)
            finally:
                serving.kill()
            print(f"\nThe writer has used {writer_state(reader.home).bill_since(0)}.")
            print_heading(f"Answers take {seconds:g} s; the baseline is with the job stopped")
            for hook in HOOKS:
                print_row(hook, working[hook], stopped[hook], None)


def _lesson_after(seconds: float, prompt: str) -> str:
    time.sleep(seconds)
    words = " ".join(prompt.partition("<digest>\n")[2].split()[1:9])
    lesson = {"kind": "cause", "text": f"Mind this: {words}", "quote": words}
    return json.dumps({"lessons": [lesson]})


def _prepare(bench: Bench, reader: Reader, endpoint: StandIn) -> None:
    for key, value in endpoint.settings.items():
        change_setting(reader.home, key, value)
    state = writer_state(reader.home)
    state.trial_of(reader.config).has_passed = True
    state.save(reader.home)
    for number, turns in enumerate(conversations(bench, "entire-cli")):
        capture(reader.refresh(), bench.folder("transcript"), f"session-{number}", turns)
    reader.refresh().view().publish()


def _time_hooks(load: Workload) -> tuple[dict[str, Times], dict[str, Times]]:
    skipped = [f"--skip={name}" for name in JOBS if name != "learn"]
    command = ["nice", "-n", str(NICENESS), f"{HELIX}-bg", "one-shot", str(load.home), *skipped]
    working, stopped = ({hook: Times() for hook in HOOKS} for _ in range(2))
    with Server(HELIX, "serve", load.home, cwd=load.project) as server:
        server.wait_for_model()
        with subprocess.Popen(command, cwd=load.project, stderr=subprocess.DEVNULL) as job:
            for _ in takewhile(lambda _: job.poll() is None, range(MOST_TURNS)):
                for state, times in ((signal.SIGSTOP, stopped), (signal.SIGCONT, working)):
                    job.send_signal(state)
                    _time_rounds(server, load, times)
            job.kill()
    return working, stopped


def _time_rounds(server: Server, load: Workload, times: dict[str, Times]) -> None:
    for turn in range(ROUNDS_IN_A_ROW):
        for hook in HOOKS:
            name, fields = events_on(load, turn)[hook]
            start = time.perf_counter()
            to_server(server, event(name, load.project, **fields))
            times[hook].append((time.perf_counter() - start) * 1000)
