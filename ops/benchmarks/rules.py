"""Whether rules are noticed and given at their moment, and what they cost a Bash call."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from statistics import median

from helix import clock
from helix.agent.tools.calls import call_tool
from helix.index.reader import Reader
from helix.text.requests import correction_in, instruction_in
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from ops.benchmarks.events import answer_in_process
from ops.benchmarks.transcripts import PROJECTS, conversations

RUNNING = ("{}", "cd x && {} y", "FOO=1 {}", "sudo {}", "true | {}", "{} | tail -1")
QUOTING = ('echo "{}"', "echo {}", "cat <<E\n{}\nE", "echo 'a && {}'", "true # {}")
UNRULED = ("git status --short", "ls -la src", "make build 2>&1 | tail -5", "git log --grep task0")
UNRULED += ("uv run bash -c 'npm test'", "make > src/build.log")
NOTES, MANY_RULES = 900, 200
_sessions = count()


def run(bench: Bench) -> None:
    _noticing(bench)
    print("\nCalls at which the rule came; calls that only quote it, at which it came")
    for name in PROJECTS:
        print(f"{name:18} {_moments(bench, name)}")
    _speed(bench)


def _noticing(bench: Bench) -> None:
    """Count the prompts whose wording alone makes the hook ask. A repeated request does too."""
    noticed: dict[tuple[str, str], bool] = defaultdict(bool)
    alarms = []
    for name in PROJECTS:
        for turn in (t for turns in conversations(bench, name) for t in turns if t.role == "user"):
            is_flagged = bool(instruction_in(turn.text) or correction_in(turn.text))
            alarms += [] if turn.labels else [is_flagged]
            for label in turn.rules:
                noticed[name, label.id] |= is_flagged
    print(
        f"{sum(noticed.values())} of {len(noticed)} rules are noticed by their wording, "
        f"and {sum(alarms) / len(alarms):.1%} of other prompts"
    )


def _moments(bench: Bench, name: str) -> str:
    reader = bench.store(bench.corpus()[:NOTES])[0]
    rules = json.loads((bench.data / f"conversations/{name}.rules.json").read_text()).values()
    ids, date = [], clock.stamp(reader.now() - 90 * clock.DAY)
    for rule in rules:
        when = [*(f"run:{c}" for c in rule["commands"]), *(f"edit:{p}" for p in rule["paths"])]
        given = {"text": rule["text"], "when": when or ["always"], "date": date}
        ids.append(call_tool(Writer(reader), "store", given).entries[0].entry.id)
    came, wrongly = [], []
    for rule, entry_id in zip(rules, ids, strict=True):
        came += [entry_id in answer_to(reader, event) for event in _moments_of(rule)]
        quoting = (form.format(command) for form in QUOTING for command in rule["commands"])
        wrongly += [entry_id in answer_to(reader, bash(command)) for command in quoting]
    return f"{sum(came)} of {len(came)}; {sum(wrongly)} of {len(wrongly)}"


def _moments_of(rule: dict[str, list[str]]) -> Iterator[dict[str, object]]:
    if not (rule["commands"] or rule["paths"]):
        yield from ({"hook_event_name": event} for event in ("SessionStart", "SubagentStart"))
    for command in rule["commands"]:
        yield from (bash(form.format(command)) for form in RUNNING)
        if command.startswith("git "):
            yield bash(command.replace("git", "git -C x", 1))
    for glob in rule["paths"]:
        given = {"file_path": glob.replace("**", "a/b").replace("*", "c")}
        yield {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given}


def with_many_rules(bench: Bench) -> Reader:
    """A store with rules on common programs and folders, which no real call matches."""
    reader = bench.store(bench.corpus()[:NOTES])[0]
    programs = ("git", "npm", "make", "docker")
    entries = [
        {"text": f"Rule {n}", "when": [f"run:{programs[n % 4]} task{n}", f"edit:src/{n}/**"]}
        for n in range(MANY_RULES)
    ]
    call_tool(Writer(reader), "batch", {"entries": entries})
    reader.view().publish()
    return reader


def _speed(bench: Bench) -> None:
    plain, ruled = bench.store(bench.corpus()[:NOTES])[0], with_many_rules(bench)
    print(
        f"\nThe handler alone, with {MANY_RULES} rules that do not match; with none (target: 1.1×)"
    )
    for command in UNRULED:
        times = [(time_of(ruled, command), time_of(plain, command)) for _ in range(500)]
        ours, theirs = map(median, zip(*times, strict=True))
        print(f"{command:26} {ours:.3f} ms; {theirs:.3f} ms; {ours / theirs:.2f}×")


def bash(command: str) -> dict[str, object]:
    given = {"command": command}
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": given}


def answer_to(reader: Reader, event: dict[str, object], session: str = "") -> str:
    return answer_in_process(reader, event | {"session_id": session or f"s{next(_sessions)}"})


def time_of(reader: Reader, command: str) -> float:
    event = bash(command)
    started = time.perf_counter()
    answer_to(reader, event, "timed")
    return (time.perf_counter() - started) * 1000
