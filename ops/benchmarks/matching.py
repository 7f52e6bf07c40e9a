"""Which rules come at the shell calls of real conversations, for a judge, and what they cost."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import click
import msgspec

from helix.agent.tools.calls import call_tool
from helix.index.reader import Reader
from helix.inject.shell.programs import PROGRAMS, UNKNOWN
from helix.inject.shell.trace import trace
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from ops.benchmarks.player import conversations_of, transcript_of
from ops.benchmarks.recorded import events_of
from ops.benchmarks.replay import PROJECTS
from ops.benchmarks.rules import MANY_RULES, NOTES, answer_to, bash, time_of, with_many_rules

RULED_PROGRAMS, RULED_FOLDERS, SAMPLE = 30, 10, 200
ROOT = "/project"
# Most calls are plain. A second sample is drawn from those that may write, or start a program.
_INTRICATE = re.compile(
    r"(?<![2=-])>(?!&| ?/dev/null)|<<(?!.?EOF.?\n.*\nEOF\n\))|\s-(?:c|i|o|w|exec|delete)\s"
    r"|\b(?:rm|mv|cp|tee|touch|xargs|npx|bunx|doppler|bash|sh|timeout|env|restore|checkout)\b",
    re.DOTALL,
)


def run(bench: Bench) -> None:
    if not bench.repositories:
        raise click.UsageError(f"give --repositories, a folder with {', '.join(PROJECTS)}")
    commands = list(_commands(bench.data, bench.repositories))
    moments = _commonest(commands)
    print(f"{len(commands):,} shell calls; rules for {', '.join(moments)}")
    reader = bench.store([])[0]
    entries = [{"text": f"Rule {n}", "when": [moment]} for n, moment in enumerate(moments)]
    stored = call_tool(Writer(reader), "batch", {"entries": entries}).entries
    ids = {found.entry.id: moment for found, moment in zip(stored, moments, strict=True)}
    chance = random.Random(1)
    samples = {"any": chance.sample(commands, SAMPLE)}
    intricate = sorted(set(filter(_INTRICATE.search, commands)) - {*samples["any"]})
    samples["intricate"] = chance.sample(intricate, min(SAMPLE, len(intricate)))
    items = [
        {"sample": name, "command": command, "came": _came(reader, command, ids)}
        for name, sample in samples.items()
        for command in sample
    ]
    if bench.items:
        bench.items.write_bytes(msgspec.json.Encoder().encode_lines([{"rules": moments}, *items]))
    _speed(bench, commands)


def _commands(data: Path, repositories: Path) -> Iterator[str]:
    """Every shell call, with its project's folder as `ROOT`."""
    for project in PROJECTS:
        for conversation in conversations_of(data, project):
            for event in events_of(transcript_of(repositories / project, conversation, ROOT)):
                if event.name == "PreToolUse" and event.fields["tool_name"] == "Bash":
                    yield event.fields["tool_input"].get("command", "")


def _commonest(commands: list[str]) -> list[str]:
    """A moment for each of the commonest programs, and of the folders that calls write most."""
    programs, folders = Counter[str](), Counter[str]()
    for followed in (trace(command, ROOT, ROOT) for command in commands):
        # After `bun run`, a name is more often a script's than a program's.
        calls = (
            call for call in followed.calls if not PROGRAMS.get(call.launcher, UNKNOWN).implied
        )
        programs.update(sorted({call.name for call in calls}))
        inside = (path for path in followed.written if path.startswith(f"{ROOT}/"))
        names = {os.path.dirname(path.removeprefix(f"{ROOT}/")) for path in inside}
        folders.update(sorted(name for name in names if re.fullmatch(r"[\w./-]+", name)))
    runs = [f"run:{name}" for name, _ in programs.most_common(RULED_PROGRAMS)]
    return runs + [f"edit:{name}/**" for name, _ in folders.most_common(RULED_FOLDERS)]


def _came(reader: Reader, command: str, ids: dict[str, str]) -> list[str]:
    said = answer_to(reader, bash(command.replace(ROOT, reader.project.root)))
    return [moment for name, moment in ids.items() if f"#{name}" in said]


def _speed(bench: Bench, commands: list[str]) -> None:
    plain, ruled = bench.store(bench.corpus()[:NOTES])[0], with_many_rules(bench)
    pairs = [(time_of(ruled, command), time_of(plain, command)) for command in commands]
    ours, theirs = zip(*pairs, strict=True)
    print(f"The handler alone, with {MANY_RULES} rules that do not match; with none")
    for name, measure in (("median", median), ("total", sum)):
        more, less = measure(ours), measure(theirs)
        print(f"{name:7} {more:.3f} ms; {less:.3f} ms; {more / less:.2f}×")
