"""`helix serve` and `helix index`."""

import click

from helix.cli.options import dir_argument, dir_option, json_option
from helix.cli.output import console, print_json
from helix.index.memory import open_memory
from helix.text.formatting import plural


@click.command()
@dir_argument
@dir_option
def serve(place: str | None, folder: str | None) -> None:
    """Run the MCP server on stdin and stdout."""
    from helix.agent.server.serve import serve as run_server

    run_server(place or folder)


@click.command()
@dir_argument
@dir_option
@json_option
def index(place: str | None, folder: str | None, as_json: bool) -> None:
    """Bring the keyword index up to date now, without the workers."""
    counts = {}
    for view in open_memory(place or folder).refresh().views:
        if view.log.size:
            view.publish()
            counts[view.store.path] = view.arrays.count
    if as_json:
        print_json(counts)
    else:
        lines = [f"indexed {plural(count, 'entry')} in {path}" for path, count in counts.items()]
        console.print("\n".join(lines) or "nothing is stored yet")
