"""Send each real conversation's prompts to the hook, then capture it: what is recalled, and why?"""

import re
from collections import Counter
from statistics import mean

from ops.benchmarks.bench import Bench, fill_vectors
from ops.benchmarks.transcripts import capture, conversations, prompt_hook, tokens_in

PROJECTS = ("entire-cli", "skill-forge")
COMMON_FILE = 0.15  # of the conversations edit it, so that it relates none of them


def run(bench: Bench) -> None:
    print(f"{'':12}{'related':>9}{'served':>9}{'tokens':>9}")
    rows = {name: _replay(bench, name) for name in PROJECTS}
    rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    for name, (related, served, tokens) in rows.items():
        print(f"{name:12}{related:9.2f}{served:9.2f}{tokens:9.0f}")


def _replay(bench: Bench, name: str) -> list[float]:
    whole = conversations(bench, name)
    edited = {turns[0].conversation: {p for t in turns for p in t.edited} for turns in whole}
    editors = Counter(path for paths in edited.values() for path in paths)
    common = {path for path, count in editors.items() if count > COMMON_FILE * len(whole)}
    reader, folder = bench.store([])[0], bench.folder("transcripts")
    earlier: list[str] = []
    counts: Counter[str] = Counter()
    for turns in whole:
        session = turns[0].conversation
        prompts = (turn.text for turn in turns if turn.role == "user" and turn.via == "prompt")
        said = "\n".join(filter(None, (prompt_hook(reader, session, text) for text in prompts)))
        given = filter(None, map(reader.find, re.findall(r"#([0-9a-z]{8}) ", said)))
        recalled = {found.entry.conversation for found in given}
        related = {other for other in earlier if edited[other] & edited[session] - common}
        counts.update(
            recalled=len(recalled), related=len(recalled & related), tokens=tokens_in(said)
        )
        counts.update(servable=bool(related), served=bool(recalled & related))
        capture(reader, folder, session, turns)
        fill_vectors(reader)
        earlier.append(session)
    return [
        counts["related"] / max(1, counts["recalled"]),
        counts["served"] / counts["servable"],
        counts["tokens"] / len(whole),
    ]
