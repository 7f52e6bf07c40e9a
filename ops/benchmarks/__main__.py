"""Measure Helix's ranking and speed, on scratch stores."""

import os
import platform
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from helix.store.config import Embedding
from ops.benchmarks.bench import CHECKOUT, scratch_bench
from ops.benchmarks.client import HELIX

USUAL = ("ranking", "silence", "speed", "hooks", "server")
LONG = (
    "decisions",
    "replay",
    "gate",
    "writer",
    "episodes",
    "rules",
    "playbook",
    "workers",
    "beside_writer",
    "idle",
    "scale",
    "everywhere",
    "after_jobs",
    "autotag",
    "anchors",
    "web",
    "secrets",
    "syncing",
    "metal",
    "mixing",
    "translated",
    "matching",
    "page",
)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("chosen", nargs=-1, metavar="[ORIGINAL] [BENCHMARK]...")
@click.option(
    "--original",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="The Rust program to compare with. It may be given as the first argument too.",
)
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=CHECKOUT.parent / "shared/eval",
    help="The folder with the retrieval sets and the corpus.",
)
@click.option(
    "--repositories",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="For replay and matching: a folder with clones named chkit, cc-backend and entire-cli.",
)
@click.option("--helix", default=HELIX, help="For replay: another release's program.")
@click.option("--no-lessons", is_flag=True, help="For replay: only the runs with no stored lesson.")
@click.option(
    "--items",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="Where replay and matching write what a judge is shown, and gate reads the verdicts.",
)
@click.option(
    "--answers",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="For writer: the folder where it leaves each question, and waits for the answer.",
)
@click.option("--project", "projects", multiple=True, help="For writer: only this one.")
@click.option(
    "--model",
    default=Embedding().model,
    help="For ranking, silence and translated: an embedding model's hub name or absolute folder.",
)
@click.option(
    "--translations",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="For translated: the file with queries in other languages.",
)
def main(
    chosen: tuple[str, ...], original: Path | None, data: Path, no_lessons: bool, **more: Any
) -> None:
    """Run ranking, silence, speed, hooks and server, or the benchmarks named.

    These run only when named: decisions, replay, gate, writer, episodes, rules, playbook,
    workers, beside_writer, idle, scale, after_jobs, autotag, anchors, web, secrets,
    syncing, metal, mixing, everywhere, translated, matching and page.
    """
    if chosen and chosen[0] not in USUAL + LONG and os.path.isfile(chosen[0]):
        original, chosen = Path(chosen[0]).resolve(), chosen[1:]
    if unknown := [name for name in chosen if name not in USUAL + LONG]:
        raise click.UsageError(f"{unknown[0]} is neither a program nor a benchmark")
    if chosen != ("metal",) and not data.is_dir():
        raise click.UsageError(f"there is no data in {data}; give its folder with --data")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with scratch_bench(data, original) as scratch:
        modes = (False,) if no_lessons else scratch.lesson_modes
        bench = structs.replace(scratch, lesson_modes=modes, **more)
        for name in chosen or USUAL:
            print(f"\n# {name}", flush=True)
            import_module(f"ops.benchmarks.{name}").run(bench)


if __name__ == "__main__":  # a pool's processes may import this anew
    main(prog_name="ops/bench")
