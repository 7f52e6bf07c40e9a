"""Run the configured language model once, and print what ran it and how fast, as JSON."""

import contextlib
import sys

import click
import msgspec

from helix.cli.options import dir_option
from helix.errors import HelixError
from helix.store.config import Llm, load_config
from helix.store.home import Home
from pipelines.models.backend import Prompt
from pipelines.models.configured import LanguageModel, backend_name

PROBE = Prompt("Count from one to twenty.", most_tokens=16)


def probe(settings: Llm) -> dict[str, object]:
    backend = backend_name(settings)
    if backend == "none":
        return {"backend": backend, "model": "", "device": "", "tokens_per_second": 0}
    # Someone is waiting for just this, so a first download may take as long as it does.
    with contextlib.closing(LanguageModel(lambda: settings, load_seconds=None)) as model:
        completion = model.complete(PROBE)
    return {
        "backend": backend,
        "model": settings.model,
        "device": completion.device,
        "tokens_per_second": round(completion.tokens_per_second, 1),
    }


@click.command(help=__doc__)
@dir_option
def main(folder: str | None) -> None:
    try:
        click.echo(msgspec.json.encode(probe(load_config(Home(folder)).llm)))
    except HelixError as error:
        click.echo(msgspec.json.encode({"error": str(error)}))
        sys.exit(1)


if __name__ == "__main__":
    main()
