"""`helix config`."""

from typing import Any

import click
import tomlkit
from click.shell_completion import CompletionItem
from rich.text import Text

from helix.cli.config_file import change_setting, setting_values
from helix.cli.options import dir_option, json_option
from helix.cli.output import console, print_json
from helix.store.config import config_keys
from helix.store.home import Home
from helix.text.formatting import printable


def _keys(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    return [CompletionItem(key) for key, _ in config_keys() if key.startswith(start)]


@click.command()
@click.argument("key", required=False, shell_complete=_keys)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Remove KEY from the file, so that its default holds.")
@dir_option
@json_option
def config(
    key: str | None, value: str | None, unset: bool, folder: str | None, as_json: bool
) -> None:
    """Show the settings or one of them, or set one in config.toml.

    \b
    helix config llm.backend none
    helix config hooks.disabled stop,prompt
    helix config web.sites.numpy https://numpy.org/doc/stable/
    """
    home = Home(folder)
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE")
    changes = unset or value is not None
    values = change_setting(home, key, value) if key and changes else setting_values(home, key)
    if as_json:
        print_json(values)
    elif key and key in values and not changes:
        bare = values[key]  # for `$(helix config KEY)`
        click.echo(printable(bare if isinstance(bare, str) else as_toml(bare)))
    else:
        for name, shown in values.items():
            console.print(Text.assemble((name, "bold"), " = ", printable(as_toml(shown))))


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return str(tomlkit.item(value).as_string())
