"""What a language model adds to the summaries: `python -m ops.benchmarks.language DATA MODEL`.

It prints each summary with its headline, for a reader to judge.
"""

import sys
from pathlib import Path

from helix.index import hub
from helix.search.spiral.summaries import summaries
from helix.store.config import Config, Llm
from ops.benchmarks.bench import Bench, scratch_bench
from pipelines.compress import job
from pipelines.runtime.compute import Models
from pipelines.runtime.runner import Runner

GROUPS = 16


def run(bench: Bench, model: str) -> None:
    hub.download_language_model(model)
    reader = bench.store(bench.corpus()[:3_000])[0]
    Runner(reader.home).run_all([job.JOB], [reader.view().store])
    view, models = reader.refresh().view(), Models(lambda: Config(llm=Llm("mlx", model)))
    plain = [each for each in summaries(view) if len(each.originals) > 2]
    headlines = 0
    for summary in plain[:: len(plain) // GROUPS][:GROUPS]:
        entries = list(view.entries(view.rows_of(summary.originals)))
        advice = job.compute(models, job.draft_for(model, entries))
        kept = (job.summarise(entries, advice) or summary).headline
        headlines += bool(kept)
        print(f"\nsaid: {advice.headline!r}\nkept: {kept!r}\n{summary.text}", flush=True)
    print(f"\n{headlines} of {GROUPS} summaries got a headline")


if __name__ == "__main__":
    with scratch_bench(Path(sys.argv[1])) as scratch:
        run(scratch, sys.argv[2])
