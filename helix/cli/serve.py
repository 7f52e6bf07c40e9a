"""`helix serve` and `helix index`."""

import gc
import json

import click

from helix.cli.options import dir_argument, dir_option, json_option
from helix.index.view import View
from helix.store.home import Home
from helix.store.project import current_project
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
    gc.disable()  # it would walk the growing index again and again, and find no garbage
    counts = {}
    # Views alone, since loading the models' code and the console's would be a tenth of the time.
    for view in map(View, Home(place or folder).stores_for(current_project())):
        view.refresh()
        if view.log.size:
            view.publish()
            counts[view.store.path] = view.arrays.count
    gc.freeze()  # and once more at the exit
    if as_json:
        click.echo(json.dumps(counts, indent=2))
    else:
        lines = [f"indexed {plural(count, 'entry')} in {path}" for path, count in counts.items()]
        click.echo("\n".join(lines) or "nothing is stored yet")
