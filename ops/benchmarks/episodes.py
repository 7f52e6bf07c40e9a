"""What 2,000 episodes cost the notes beside them: in recall, and in the hooks' time."""

import re
import time
from collections.abc import Mapping
from itertools import count, cycle
from statistics import mean, median

from helix.agent.tools.calls import call_tool
from helix.index import keys
from helix.index.reader import Reader
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench, Question, fill_vectors
from ops.benchmarks.events import answer_in_process
from ops.benchmarks.transcripts import PROJECTS, capture, conversations, prompt_hook

EPISODES = 2_000
NOTE_SETS = ("warren", "ctrld-sync", "f1predictor")
_sessions = count()


def run(bench: Bench) -> None:
    print("Each cell: the notes alone → with the episodes (target: at most 0.02 less)")
    print(f"{'':14}{'first in search':>18}{'recall@10':>18}{'the hook gives it':>20}")
    for name in NOTE_SETS:
        notes, questions = (
            bench.notes(f"agent-notes/{name}"),
            bench.questions(f"agent-notes/{name}"),
        )
        reader, ids = bench.store(notes)
        before = _recall(reader, ids, questions)
        _add_episodes(bench, reader)
        cells = zip(before, _recall(reader, ids, questions), strict=True)
        print(f"{name:14}" + "".join(f"{f'{old:.3f} → {new:.3f}':>18}" for old, new in cells))
    peer = bench.store([*notes, *bench.corpus()[:EPISODES]])[0]
    events = {
        "prompt": [{"hook_event_name": "UserPromptSubmit", "prompt": q.query} for q in questions],
        "ambient": [_edit(note.source.partition(":")[0] or "a.py") for note in notes],
        "session": [{"hook_event_name": "SessionStart", "source": "startup"}] * 30,
    }
    print("\nEach hook's median, against a store with as many further notes")
    for hook, sent in events.items():
        times = [(_time(reader, event), _time(peer, event)) for event in sent]
        ours, theirs = map(median, zip(*times, strict=True))
        print(f"{hook:8} {ours:5.1f} ms; {theirs:5.1f} ms; {ours / theirs:.2f}×")


def _add_episodes(bench: Bench, reader: Reader) -> None:
    """The real conversations give about 1,200, so some come twice."""
    folder = bench.folder("transcripts")
    for number, turns in enumerate(
        cycle(t for name in PROJECTS for t in conversations(bench, name))
    ):
        capture(reader, folder, f"conversation-{number}", turns)
        if reader.view().frequency(keys.EPISODES) >= EPISODES:
            break
    reader.view().publish()
    fill_vectors(reader)


def _recall(reader: Reader, ids: dict[str, str], questions: list[Question]) -> list[float]:
    rows = []
    for question in questions:
        hits = call_tool(Writer(reader), "search", {"query": question.query}, is_use=False).entries
        found = [ids.get(hit.entry.id) for hit in hits]
        said = prompt_hook(reader, f"s{next(_sessions)}", question.query)
        given = {ids.get(each) for each in re.findall(r"#([0-9a-z]{8}) ", said)}
        wanted = set(question.relevant)
        first = bool(wanted.intersection(found[:1]))
        rows.append((first, len(wanted.intersection(found)) / len(wanted), bool(wanted & given)))
    return [mean(column) for column in zip(*rows, strict=True)]


def _edit(path: str) -> dict[str, object]:
    given = {"file_path": path, "old_string": "old", "new_string": "new"}
    return {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given}


def _time(reader: Reader, event: Mapping[str, object]) -> float:
    started = time.perf_counter()
    answer_in_process(reader, {**event, "session_id": f"s{next(_sessions)}"})
    return (time.perf_counter() - started) * 1000
