"""Another embedding model beside the default: on translated queries, and in the prompt hook.

Each line of the translations is `{"query": …, "translations": {"Spanish": …, …}}`, for one of
`warren`'s queries. The notes stay in English.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import click
import msgspec
from msgspec import Struct, structs

from helix.agent.tools.calls import call_tool
from helix.store.config import Embedding
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench, Question
from ops.benchmarks.silence import SMALL_TALK, foreign_prompts, injected_ids

SET = "agent-notes/warren"


class Translated(Struct, frozen=True):
    query: str
    translations: dict[str, str]  # by language


def run(bench: Bench) -> None:
    languages = _by_language(bench)
    models = (Embedding().model, bench.model)
    default, other = (dict(_measures(structs.replace(bench, model=m), languages)) for m in models)
    print(f"| Measure | Of | {' | '.join(map(os.path.basename, models))} | Ratio |")
    print("|---|---|---|---|---|")
    for name, outcomes in default.items():
        cells = [f"{sum(each)} ({fmean(each):.1%})" for each in (outcomes, other[name])]
        ratio = f"{sum(other[name]) / sum(outcomes):.2f}" if any(outcomes) else ""
        print(f"| {name} | {len(outcomes)} | {' | '.join(cells)} | {ratio} |")


def _by_language(bench: Bench) -> dict[str, list[Question]]:
    """The chosen queries in English and in each other language."""
    if not bench.translations:
        raise click.UsageError("translated needs --translations")
    originals = {question.query: question for question in bench.questions(SET)}
    languages = defaultdict(list)
    for line in msgspec.json.Decoder(Translated).decode_lines(bench.translations.read_bytes()):
        if line.query not in originals:
            raise click.UsageError(f"{SET} has no query {line.query!r}")
        for language, text in ({"English": line.query} | line.translations).items():
            languages[language].append(structs.replace(originals[line.query], query=text))
    return languages


def _measures(
    bench: Bench, languages: dict[str, list[Question]]
) -> Iterator[tuple[str, list[bool]]]:
    reader, keys = bench.store(bench.notes(SET))

    def is_first(question: Question) -> bool:
        hits = call_tool(Writer(reader), "search", {"query": question.query}).entries
        return bool(hits) and keys[hits[0].entry.id] in question.relevant

    for language, questions in languages.items():
        yield f"Search has the note first: {language}", list(map(is_first, questions))
    for kind, prompts in (("foreign", foreign_prompts(bench, SET)), ("small talk", SMALL_TALK)):
        yield f"The hook speaks: {kind}", [bool(injected_ids(reader, text)) for text in prompts]
    for language, questions in (languages | {"English": bench.questions(SET)}).items():
        given = [{keys[each] for each in injected_ids(reader, q.query)} for q in questions]
        right = [not ids.isdisjoint(q.relevant) for ids, q in zip(given, questions, strict=True)]
        yield f"The hook speaks: own, {language}", list(map(bool, given))
        yield f"The hook gives the note: {language}", right
