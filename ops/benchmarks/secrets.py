"""How many made-up secrets are masked, what is masked in real text, and how long that takes."""

import gzip
import time

import msgspec
from msgspec import Struct

from helix.text.secrets import MASK, mask_secrets
from ops.benchmarks.bench import Bench
from tests.support.secret_samples import read_samples, split

TIMED_RUNS = 5


class Turn(Struct, frozen=True):
    text: str


def run(bench: Bench) -> None:
    _samples()
    corpus = [note.text for note in bench.corpus()]
    _touched("conversations", _turns(bench))
    _touched("agent-notes", _agent_notes(bench))
    _touched("corpus", corpus)
    best = min(_seconds(corpus) for _ in range(TIMED_RUNS))
    print(f"{best / len(corpus) * 1e6:.0f} µs of CPU time for a note of the corpus")


def _samples() -> None:
    print("Samples (targets: at least 90% masked, at most 5% touched)")
    parts = (split(read_samples("secrets")), split(read_samples("near_misses")))
    for part, secrets, near_misses in zip(("two thirds", "last third"), *parts, strict=True):
        masked = sum(sample.is_hidden_in(mask_secrets(sample.text)[0]) for sample in secrets)
        touched = sum(bool(mask_secrets(sample.text)[1]) for sample in near_misses)
        print(
            f"  {part}: {masked} of {len(secrets)} secrets masked, "
            f"{touched} of {len(near_misses)} near misses touched"
        )


def _turns(bench: Bench) -> list[str]:
    files = sorted(bench.data.glob("conversations/*.jsonl.gz"))
    decode = msgspec.json.Decoder(Turn).decode_lines
    return [turn.text for file in files for turn in decode(gzip.decompress(file.read_bytes()))]


def _agent_notes(bench: Bench) -> list[str]:
    folders = sorted(bench.data.glob("agent-notes/*"))
    return [note.text for folder in folders for note in bench.notes(f"agent-notes/{folder.name}")]


def _touched(name: str, texts: list[str]) -> None:
    """Print what leads up to each mask, to be read and judged."""
    touched = [masked for masked, kinds in map(mask_secrets, texts) if kinds]
    print(f"{name}: {len(touched)} of {len(texts):,} texts touched")
    for masked in touched:
        for before in masked.split(MASK)[:-1]:
            print(f"  {before[-60:] + MASK!r}")


def _seconds(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        mask_secrets(text)
    return time.process_time() - start
