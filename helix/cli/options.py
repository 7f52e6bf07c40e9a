"""What all commands share: `--dir`, `--json`, and errors as one line."""

from typing import Any

import click

from helix.errors import HelixError
from helix.render import printable

dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False),
    help="Use this folder as a home with one store.",
)
dir_argument = click.argument(
    "place", metavar="[DIR]", required=False, type=click.Path(file_okay=False)
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Commands(click.Group):
    """A group whose commands end with one line and exit code 1 when they are refused."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (HelixError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
