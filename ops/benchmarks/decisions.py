"""Whether a bug report brings back the chat that settled it, among decoys."""

import gzip
import json
import re
from statistics import mean

import msgspec
from msgspec import Struct, structs

from helix.index.reader import Found, Reader
from ops.benchmarks.bench import Bench, fill_vectors
from ops.benchmarks.transcripts import Turn, capture, prompt_hook, tokens_in


class Task(Struct):
    task: str
    report: str
    chats: list[list[Turn]]


def run(bench: Bench) -> None:
    lines = (bench.data / "decisions/tasks.jsonl").read_bytes()
    tasks = msgspec.json.Decoder(Task).decode_lines(lines)
    lines = gzip.decompress((bench.data / "decisions/decoys.jsonl.gz").read_bytes())
    decoys = msgspec.json.Decoder(list[Turn]).decode_lines(lines)
    reader, folder = bench.store([])[0], bench.folder("transcripts")
    # The decoys are the latest, so that recency speaks for them.
    chats = [
        (f"{task.task}-{n}", n + 1, chat) for task in tasks for n, chat in enumerate(task.chats)
    ]
    for name, month, chat in (*chats, *((f"decoy-{n}", 6, chat) for n, chat in enumerate(decoys))):
        at = f"2026-{month:02}-15T10:00:00Z"
        capture(reader, folder, name, [structs.replace(turn, at=at) for turn in chat])
    fill_vectors(reader)
    answers = [prompt_hook(reader, task.task, task.report) for task in tasks]
    settled = [_has_ending(said, task.chats[-1]) for task, said in zip(tasks, answers, strict=True)]
    outdated = sum(
        not has_last and any(_has_ending(said, chat) for chat in task.chats[:-1])
        for task, said, has_last in zip(tasks, answers, settled, strict=True)
    )
    foreign = sum(
        any(not found.entry.conversation.startswith(f"{task.task}-") for found in given)
        for task, given in zip(tasks, (_entries(reader, said) for said in answers), strict=True)
    )
    print(f"{sum(settled)} of {len(tasks)} reports bring the settling message (target: 14)")
    print(f"{foreign} bring another task's (target: 0)")
    print(f"{outdated} bring only an amended one (target: 0)")
    print(f"{mean(map(tokens_in, answers)):.0f} tokens on average (target: 550)")
    print(f"{sum('Helix: ' in said for said in answers)} ask the agent to store (target: 1)")
    print("missed:", json.dumps([t.task for t, has in zip(tasks, settled, strict=True) if not has]))


def _entries(reader: Reader, said: str) -> list[Found]:
    return list(filter(None, map(reader.find, re.findall(r"^#(\w{8}) ", said, re.MULTILINE))))


def _has_ending(said: str, chat: list[Turn]) -> bool:
    """The agent's last message, whole."""
    last = next(turn.text for turn in reversed(chat) if turn.role == "assistant")
    return " ".join(last.split()) in " ".join(said.split())
