"""What a language model adds to the summaries: `python -m ops.benchmarks.language DATA MODEL`.

It prints each summary that the model changed, for a reader to judge.
"""

import sys
from pathlib import Path

from helix.index import hub
from helix.retrieval.spiral.summaries import summaries
from helix.store.config import Config, Llm
from ops.benchmarks.bench import Bench, scratch_bench
from pipelines.compress import job
from pipelines.compress.extract import allowance, candidates
from pipelines.runtime.compute import Models
from pipelines.runtime.runner import Runner

GROUPS = 16


def run(bench: Bench, model: str) -> None:
    hub.download_language_model(model)
    memory = bench.store(bench.corpus()[:3_000])[0]
    Runner(memory.home).run_all([job.JOB], [memory.view().store])
    view, models = memory.refresh().view(), Models(lambda: Config(llm=Llm("mlx", model)))
    plain = [each for each in summaries(view) if len(each.originals) > 2]
    headlines = reworded = 0
    for summary in plain[:: len(plain) // GROUPS][:GROUPS]:
        entries = list(view.entries(view.rows_of(summary.originals)))
        ranked = candidates(entries)
        crowded = sum(len(each.line) + 1 for each in ranked) > allowance(entries)
        shown = [each.text for each in ranked[: job.SHOWN_CANDIDATES]]
        advice = job.compute(models, job.Draft(model, summary.originals, shown, crowded))
        advised = job.summarise(entries, advice) or summary
        picked = job.summarise(entries, job.Advice(model, advice.picks, "")) or summary
        headlines += bool(advised.headline)
        reworded += picked.text != summary.text
        print(
            f"\nsaid: {advice.headline!r} {advice.picks}\nkept: {advised.headline!r}\n{summary.text}",
            flush=True,
        )
    print(f"\n{headlines} of {GROUPS} summaries got a headline; picks changed {reworded}")


if __name__ == "__main__":
    with scratch_bench(Path(sys.argv[1])) as scratch:
        run(scratch, sys.argv[2])
