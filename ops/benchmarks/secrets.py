"""How many made-up secrets are masked, what is masked in real text, and how long that takes.

`python -m ops.benchmarks.secrets FILE` measures only the chat samples of a file.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from helix.clients.claude.transcript import read_transcript
from helix.entry.masking import Masking
from helix.index.reader import Reader, open_reader
from helix.text.chatter import without_own_text
from helix.text.secrets import MASK, mask_secrets
from ops.benchmarks.bench import Bench, scratch_bench
from ops.benchmarks.transcripts import PROJECTS, Turn, capture, conversations
from pipelines.capture.edited_files import EditedFiles
from pipelines.capture.episode import Composer
from tests.support.chat_samples import FOLDER, captured, read_chat_samples
from tests.support.secret_samples import read_samples, split

TIMED_RUNS = 5
LEAST_CONVERSATIONS = 2  # in which a word must occur, to be ordinary
SHOWN = 80

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")
# A UUID, a commit's hash, or the number of an issue or an entry.
_ID = re.compile(
    r"(?<![\w-])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{7,12}|[\da-f]{40}|#\d+"
    r"|#[\da-z]{8})(?![\w-])"
)


def run(bench: Bench) -> None:
    _samples()
    corpus = [note.text for note in bench.corpus()]
    talks = [talk for name in PROJECTS for talk in conversations(bench, name)]
    _touched("conversations, as notes", [turn.text for talk in talks for turn in talk])
    _touched("agent-notes", _agent_notes(bench))
    _touched("corpus", corpus)
    best = min(_seconds(corpus) for _ in range(TIMED_RUNS))
    print(f"{best / len(corpus) * 1e6:.0f} µs of CPU time for a note of the corpus")
    _real_turns(bench, talks)
    if (blind := FOLDER / "chat.jsonl").exists():
        _chat(bench, blind)


def _chat(bench: Bench, path: Path) -> None:
    """Print the share of chat samples of which capture keeps no part of a secret."""
    samples = read_chat_samples(path)
    masked: Counter[str] = Counter()
    for number, sample in enumerate(samples, 1):
        # Without masking the secrets must be stored, or the check could not fail.
        unmasked = captured(_reader(bench), sample, masks=False)
        if not set(sample.secrets) <= set(sample.kept_parts(unmasked)):
            print(f"  line {number} counts as a miss: a secret would not be stored anyway")
        elif kept := sample.kept_parts(stored := captured(_reader(bench), sample)):
            print(f"  line {number} keeps {kept}: {stored!r}")
        else:
            masked[sample.language] += 1
    languages = Counter(sample.language for sample in samples)
    each = ", ".join(f"{name} {masked[name]}/{count}" for name, count in languages.items())
    print(f"{path.name}: {masked.total()} of {len(samples)} masked (target: 95%); {each}")


def _real_turns(bench: Bench, talks: list[list[Turn]]) -> None:
    """Print what capture masks in real turns, which hold next to no secrets.

    An ordinary word is two or more letters, with no digit beside them, that occur in at least two
    conversations. Whole turns count, though an episode keeps only a part of most.
    """
    spread = Counter(word for talk in talks for word in _words(" ".join(t.text for t in talk)))
    turns: Counter[str] = Counter()
    losing: Counter[str] = Counter()
    ids: Counter[bool] = Counter()
    shown: dict[str, list[str]] = {"ordinary words": [], "ids": [], "other strings": []}
    for role, before, after in _cleaned(bench, talks):
        turns[role] += 1
        gone = _masked_spans(before, after)
        lost_ids = Counter(_ID.findall(before)) - Counter(_ID.findall(after))
        ids.update({True: len(_ID.findall(before)) - lost_ids.total(), False: lost_ids.total()})
        ordinary = [s for s in gone if any(spread[w] >= LEAST_CONVERSATIONS for w in _words(s))]
        losing[role] += bool(ordinary)
        shown["ordinary words"] += ordinary
        shown["ids"] += lost_ids
        shown["other strings"] += (span for span in gone if span not in ordinary)
    each = ", ".join(f"{role} {losing[role]} of {count:,}" for role, count in turns.items())
    share = losing.total() / turns.total()
    print(f"Captured turns that lose an ordinary word: {share:.2%} (target: under 1%); {each}")
    print(f"Hashes and ids that stay: {ids[True]:,} of {ids.total():,}")
    for name, spans in shown.items():
        common = [span[:60] for span, _ in Counter(spans).most_common(SHOWN)]
        print(f"  masked {name} ({len(spans)}, {len(set(spans))} different): {common}")


def _cleaned(bench: Bench, talks: list[list[Turn]]) -> Iterator[tuple[str, str, str]]:
    """Each turn's role and text, and the text as capture masks it in its conversation."""
    reader, folder = _reader(bench), bench.folder("transcripts")
    for talk in talks:
        capture(reader, folder, talk[0].conversation, talk)
        with open(folder / "transcript.jsonl", "rb") as file:
            exchanges = read_transcript(file).exchanges
        composer = Composer(EditedFiles(reader.project), Masking(captured=True), exchanges)
        said = [("user", str(remark)) for each in exchanges for remark in each.said]
        said += (("agent", turn.text) for turn in talk if turn.role != "user")
        for role, text in said:
            yield role, without_own_text(text).strip(), composer.clean(text)


def _masked_spans(before: str, after: str) -> list[str]:
    """What the masks of a text have replaced."""
    if MASK not in after:
        return []
    match = re.fullmatch("(.+?)".join(map(re.escape, after.split(MASK))), before, re.DOTALL)
    assert match, "masking only replaces"
    return list(match.groups())


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _reader(bench: Bench) -> Reader:
    return open_reader(str(bench.folder("home")), start=str(_project(bench)))


def _project(bench: Bench) -> Path:
    (project := bench.scratch / "shop").mkdir(exist_ok=True)
    return project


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


@click.command()
@click.argument("samples", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(samples: Path) -> None:
    """Measure how many of a file's chat samples are masked."""
    with scratch_bench(samples.parent) as bench:
        _chat(bench, samples)


if __name__ == "__main__":
    main()
