"""Measure Helix's ranking and speed, on scratch stores."""

import os
import platform
from importlib import import_module
from pathlib import Path

import click

from ops.benchmarks.bench import CHECKOUT, scratch_bench

USUAL = ("ranking", "silence", "speed", "hooks", "server")
LONG = (
    "decisions",
    "replay",
    "episodes",
    "rules",
    "playbook",
    "workers",
    "idle",
    "scale",
    "after_jobs",
    "autotag",
    "anchors",
    "web",
    "secrets",
    "syncing",
    "metal",
    "mixing",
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
def main(chosen: tuple[str, ...], original: Path | None, data: Path) -> None:
    """Run ranking, silence, speed, hooks and server, or the benchmarks named.

    These run only when named: decisions, replay, episodes, rules, playbook, workers, idle,
    scale, after_jobs, autotag, anchors, web, secrets, syncing, metal and mixing.
    """
    if chosen and chosen[0] not in USUAL + LONG and os.path.isfile(chosen[0]):
        original, chosen = Path(chosen[0]).resolve(), chosen[1:]
    if unknown := [name for name in chosen if name not in USUAL + LONG]:
        raise click.UsageError(f"{unknown[0]} is neither a program nor a benchmark")
    if chosen != ("metal",) and not data.is_dir():
        raise click.UsageError(f"there is no data in {data}; give its folder with --data")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with scratch_bench(data, original) as bench:
        for name in chosen or USUAL:
            print(f"\n# {name}", flush=True)
            import_module(f"ops.benchmarks.{name}").run(bench)


main(prog_name="ops/bench")
