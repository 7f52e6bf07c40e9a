"""The `ops/fuzz` program. Each parser gets a process, as libFuzzer ends the one that it runs in."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

PARSERS = ("log", "index", "metadata", "queries", "hooks", "importers", "transcripts")
FINDINGS = Path(__file__).parents[2] / "tests/faults/findings"


@click.command()
@click.argument("parsers", nargs=-1, type=click.Choice(PARSERS))
@click.option("--runs", default=20_000, show_default=True, help="Inputs for each parser.")
@click.option("--seed", default=1, show_default=True)
@click.option("--scratch", hidden=True)
def fuzz(parsers: tuple[str, ...], runs: int, seed: int, scratch: str | None) -> None:
    """Fuzz the parsers, by default all. A finding is saved where the tests replay it."""
    if scratch:
        _fuzz_one(parsers[0], Path(scratch), runs, seed)
    failed = False
    for name in parsers or PARSERS:
        with tempfile.TemporaryDirectory(prefix="helix-fuzz-") as folder:
            options = [f"--runs={runs}", f"--seed={seed}", f"--scratch={folder}"]
            command = [sys.executable, "-m", "ops.proofs.fuzz", name, *options]
            done = subprocess.run(command, capture_output=True, cwd=FINDINGS.parents[2])
        failed |= bool(done.returncode)
        report = (done.stderr[-1500:] + done.stdout).decode("utf-8", "replace")
        print(f"{name}: {report if done.returncode else f'{runs} runs, no finding'}", flush=True)
    sys.exit(failed)


def _fuzz_one(name: str, folder: Path, runs: int, seed: int) -> None:
    import atheris

    os.environ["HELIX_AUTOSTART"] = "0"
    (corpus := folder / "corpus").mkdir()
    with atheris.instrument_imports(include=["helix"]):
        from ops.proofs.parsers import Parsers, seeds

        target = Parsers(folder).target(name)
        for number, data in enumerate(seeds()[name]):
            (corpus / str(number)).write_bytes(data)
            target(data)  # here, so that what it imports on first use is instrumented too
    flags = [f"-runs={runs}", f"-seed={seed}", f"-artifact_prefix={FINDINGS}/{name}-"]
    atheris.Setup([name, str(corpus), *flags, "-timeout=30", "-verbosity=0"], target)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(prog_name="ops/fuzz")
