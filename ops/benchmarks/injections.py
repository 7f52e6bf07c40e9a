"""Replay real conversations in a clone after `helix init`, and write down all that is injected.

    python -m ops.benchmarks.injections REPOSITORY OUTPUT [HELIX]

REPOSITORY is a clone of a project that keeps its transcripts on the branch below. OUTPUT gets a
line of JSON for each injected entry, with its task, for a reader to judge. HELIX is another
version's program, to compare with.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from helix.git import Git
from ops.benchmarks.bench import scratch_bench
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.events import to_server
from ops.benchmarks.transcripts import Turn, conversations, tokens_in

TRANSCRIPTS = "origin/entire/checkpoints/v1"
PROJECT = "entire-cli"
CONVERSATIONS = 30
_ENTRY = re.compile(r"^(?:\S.*?: )?#[0-9a-z]{8} .*(?:\n  .*)*", re.MULTILINE)

Json = dict[str, Any]


def main(repository: str, output: str, helix: str = HELIX) -> None:
    with scratch_bench(Path(__file__).parents[3] / "shared/eval") as bench:
        edited = [c for c in conversations(bench, PROJECT) if any(turn.edited for turn in c)]
        raw = _transcripts(Git(repository), edited)
        chosen = [turns for turns in edited if turns[0].conversation in raw][-CONVERSATIONS:]
        clone = bench.scratch / "project"
        subprocess.run(["git", "clone", "--quiet", repository, clone], check=True)
        # From before the first of them, so that none is told how it ended.
        git = Git(str(clone))
        before = git.run("rev-list", "-1", "--first-parent", f"--before={chosen[0][0].at}", "HEAD")
        git.run("checkout", "--quiet", "-B", "main", before.strip())
        _run(clone, helix, "config", "llm.backend", "none")
        _run(clone, helix, "init")
        starts, total, given = [], 0, []
        for turns in chosen:
            _run(clone, f"{helix}-bg", "one-shot", "--skip", "enrich")
            rows = raw[turns[0].conversation]
            git.run("checkout", "--quiet", "-B", _branch(rows))
            with Server(helix, "serve", cwd=clone) as server:
                server.wait_for_model()
                for cause, task, said in _replay(server, clone, turns, rows):
                    starts += [tokens_in(said)] if cause == "start" else []
                    total += tokens_in(said)
                    about = {"conversation": turns[0].conversation, "task": task, "cause": cause}
                    given += [about | {"entry": entry} for entry in _ENTRY.findall(said)]
            (transcript := bench.scratch / "transcript.jsonl").write_text(rows)
            _run(clone, helix, "feed", "--conversations", str(transcript), check=False)
    Path(output).write_text("".join(f"{json.dumps(each)}\n" for each in given))
    print(
        f"{len(chosen)} conversations, {len(given)} entries, {total / len(chosen):.0f} tokens each"
    )
    print(f"the start: {fmean(starts):.0f} tokens, at most {max(starts)}")


def _run(clone: Path, *command: str, check: bool = True) -> None:
    subprocess.run(command, cwd=clone, check=check, capture_output=True)


def _transcripts(git: Git, wanted: list[list[Turn]]) -> dict[str, str]:
    """The longest copy of each of the latest conversations."""
    listed = git.run("ls-tree", "-r", "-l", TRANSCRIPTS).splitlines()
    columns = (line.split() for line in listed if line.endswith("full.jsonl"))
    files = sorted((int(size), blob) for _, _, blob, size, *_ in columns if size.isdecimal())
    names = {turns[0].conversation[-36:]: turns[0].conversation for turns in wanted}
    latest = set(list(names)[-2 * CONVERSATIONS :])
    found = {}
    for _, blob in files:
        text = git.run("cat-file", "blob", blob)
        if (session := re.search(r'"sessionId": ?"([^"]+)"', text)) and session[1] in latest:
            found[names[session[1]]] = text
    return found


def _branch(rows: str) -> str:
    """Where it began. Only the name is replayed: the code stays as it was before them all."""
    named = re.search(r'"gitBranch": ?"(?!HEAD")([^"]+)"', rows)
    return named[1] if named else "main"


def _replay(
    server: Server, clone: Path, turns: list[Turn], rows: str
) -> Iterator[tuple[str, list[str], str]]:
    """For each event: what it was, the first prompt and the latest two, and what was added."""

    def send(name: str, **fields: object) -> str:
        common = {"hook_event_name": name, "session_id": turns[0].conversation[-36:]}
        said = to_server(server, common | {"cwd": str(clone)} | fields)
        return said and str(json.loads(said)["hookSpecificOutput"].get("additionalContext", ""))

    typed = [turn for turn in turns if turn.role == "user" and turn.via == "prompt"]
    prompts = [(turn.at or "", "prompt", {"prompt": turn.text}) for turn in typed]
    seen = [turn.text[:600] for turn in typed[:1]]
    yield "start", seen[:], send("SessionStart", source="startup")
    for _, name, given in sorted([*prompts, *_calls(rows, clone)], key=lambda each: each[0]):
        if name == "prompt":
            seen.append(given["prompt"][:600])
            said = send("UserPromptSubmit", **given)
        else:
            said = send("PreToolUse", tool_name=name, tool_input=given)
            name += f" {os.path.relpath(given['file_path'], clone)} {given.get('old_string', '')}"
        yield name[:400], list(dict.fromkeys((*seen[:1], *seen[-2:]))), said


def _calls(rows: str, clone: Path) -> Iterator[tuple[str, str, Json]]:
    for line in rows.splitlines():
        if '"file_path"' in line and '"tool_use"' in line and line.endswith("}"):
            row = json.loads(line)
            content = row.get("message", {}).get("content", ())
            for call in (each for each in content if isinstance(each, dict)):
                if call.get("name") in ("Read", "Edit", "Write"):
                    path = clone / os.path.relpath(call["input"]["file_path"], row["cwd"])
                    yield row["timestamp"], call["name"], call["input"] | {"file_path": str(path)}


if __name__ == "__main__":
    main(*sys.argv[1:])
