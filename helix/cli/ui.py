"""`helix ui`."""

import threading
import webbrowser

import click

from helix.cli.options import dir_option
from helix.cli.output import errors
from helix.index.reader import open_reader


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="By default, its usual one or any free one.",
)
@dir_option
def ui(no_browser: bool, port: int, folder: str | None) -> None:
    """Open a local page that shows what Helix knows."""
    from helix.ui.server import serve_page  # `helix --help` need not wait for the web server

    def announce(address: str) -> None:
        click.echo(address)
        errors.print("Press Ctrl-C to stop.", style="dim")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve_page(open_reader(folder, catch_up=False), port, announce)
