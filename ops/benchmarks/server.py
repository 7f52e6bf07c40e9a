"""What a running server costs and spares: hook processes, memory, and hooks during slow calls."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.events import event, read_event, to_program, to_server
from ops.benchmarks.timing import Times, alternate, median, print_heading, print_row
from ops.benchmarks.workload import Workload, Workloads

ROUNDS = 60
ROUNDS_ALONE = 10
HEAD_START_SECONDS = 0.02
SETTLING_SECONDS = 2.0  # a server gives freed memory back after a second without a call


def run(bench: Bench) -> None:
    corpus = bench.corpus()
    load = Workloads(bench).of_size(len(corpus))
    print_heading(f"{len(corpus):,} entries")
    _processes(load, ROUNDS_ALONE, "with no server", None, None)
    with _warm_server(load) as first:
        _processes(load, ROUNDS, "beside a server", 2, 2.5)
        _other_agents(load)
        with _warm_server(load) as second:
            time.sleep(SETTLING_SECONDS)
            private = psutil.Process(second.process.pid).memory_full_info().uss / 2**20
        print(f"\nA further conversation has {private:.0f} MB of private memory (target: 85)\n")
        print(
            "| Slow call | It takes | Hooks meanwhile | Their median / slowest |\n|---|---|---|---|"
        )
        text = "\n".join(note.text for note in corpus)[:1_000_000]
        _hooks_during(first, load, "an export", "topics", action="export")
        _hooks_during(first, load, "a compaction", "topics", action="compact", log=True)
        _hooks_during(first, load, "a 1 MB store", "store", text=text)


def _other_agents(load: Workload) -> None:
    path = str(load.files[0])
    shell, ran = {"command": f"cat {path}"}, {"tool_input": {"command": "make"}}
    asked = {"prompt": load.questions[0]}
    events: dict[tuple[str, str], dict[str, object]] = {
        ("codex", "session"): {"source": "startup"},
        ("codex", "prompt"): asked,
        ("codex", "ambient"): {"tool_name": "Bash", "tool_input": shell},
        ("codex", "post-build"): {"tool_name": "Bash", "tool_response": "ok", **ran},
        ("codex", "subagent"): {"agent_id": "one"},
        ("gemini", "session"): {"source": "startup"},
        ("gemini", "prompt"): asked,
        ("gemini", "ambient"): {"tool_name": "run_shell_command", **ran},
        ("gemini", "post-build"): {"tool_name": "read_file", "tool_input": {"file_path": path}},
    }
    for (agent, hook), fields in events.items():
        command: list[str | Path] = [HELIX, "hook", hook, load.home, "--agent", agent]

        def sent(number: int, command=command, fields=fields) -> bool:
            new = {"prompt": load.questions[number]} if "prompt" in fields else {}
            return to_program(command, event("", load.project, **fields | new)) is not None

        bare = [sys.executable, "-c", "pass"]
        times = alternate(ROUNDS, sent, lambda _, bare=bare: subprocess.run(bare))
        print_row(f"{agent}: {hook}, beside a server; `python -c pass`", *times, 2.5)


def _warm_server(load: Workload) -> Server:
    """One that has done what a conversation does: searches, a briefing, and each kind of hook."""
    server = Server(HELIX, "serve", load.home, cwd=load.project)
    server.wait_for_model()
    for question, file in zip(load.questions, load.files, strict=False):
        server.call("search", query=question)
        to_server(server, event("UserPromptSubmit", load.project, prompt=question))
        to_server(server, read_event(load.project, file))
    server.call("brief", query=load.topic)
    server.call("store", text="The warm-up stores one note", force=True)
    return server


def _processes(load: Workload, rounds: int, where: str, *targets: float | None) -> None:
    def prompt(number: int) -> dict[str, object]:
        question = load.questions[number % len(load.questions)]
        return event("UserPromptSubmit", load.project, prompt=question)

    def read(number: int) -> dict[str, object]:
        return read_event(load.project, load.files[number % len(load.files)])

    def started(hook: str, fields: Callable[[int], dict[str, object]]) -> Callable[[int], bytes]:
        command: list[str | Path] = [HELIX, "hook", hook, load.home]
        return lambda number: to_program(command, fields(number))

    *hooks, floor = alternate(
        rounds,
        started("ambient", read),
        lambda n: started("prompt", prompt)(n) is not None,  # silence is an answer here
        lambda n: to_program([sys.executable, "-c", "pass"], read(n)) == b"",
    )
    for name, times, target in zip(("ambient", "prompt"), hooks, targets, strict=True):
        print_row(f"`helix hook {name}` {where}; `python -c pass`", times, floor, target, "ms")


def _hooks_during(server: Server, load: Workload, work: str, tool: str, **given: object) -> None:
    started, times = time.perf_counter(), Times()
    slow = server.begin("tools/call", name=tool, arguments=given)
    time.sleep(HEAD_START_SECONDS)
    while not times or not server.has_answered(slow):
        fields, asked = (
            read_event(load.project, load.files[len(times) % len(load.files)]),
            time.perf_counter(),
        )
        if not json.loads(to_server(server, fields)):
            raise RuntimeError("a hook gave no answer")
        times.append((time.perf_counter() - asked) * 1000)
        time.sleep(HEAD_START_SECONDS)
    took = time.perf_counter() - started
    print(f"| {work} | {took:.1f} s | {len(times)} | {median(times):.0f} / {max(times):.0f} ms |")
