"""`helix config`."""

import os
from typing import Any

import click
import tomlkit
from click.shell_completion import CompletionItem
from rich.text import Text

from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.errors import HelixError
from helix.store.config import config_keys
from helix.store.config_file import change_setting, setting_values
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL, Home, Store
from helix.store.project import current_project
from helix.text.formatting import printable


def _keys(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    return [CompletionItem(key) for key, _ in config_keys() if key.startswith(start)]


@click.command()
@click.argument("key", required=False, shell_complete=_keys)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Remove KEY from the file, so that its default holds.")
@click.option("--project", is_flag=True, help="For this project alone: capture and hooks.")
@dir_option
@json_option
def config(
    key: str | None,
    value: str | None,
    unset: bool,
    project: bool,
    folder: str | None,
    as_json: bool,
) -> None:
    """Show the settings or one of them, or set one in config.toml.

    \b
    helix config llm.backend none
    helix config hooks.disabled stop,prompt
    helix config --project capture.enabled false
    helix config web.sites.numpy https://numpy.org/doc/stable/
    """
    home = Home(folder)
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE")
    changes = unset or value is not None
    store = _own_store(folder, changes) if project else None
    if key and changes:
        if key == "sync.folder" and value:
            value = os.path.abspath(os.path.expanduser(value))
        values = change_setting(home, key, value, store)
        if key == "sync.folder" and value:
            _start_syncing(folder)
    else:
        values = setting_values(home, key, store or home.stores_for(current_project())[0])
    if as_json:
        print_json(values)
    elif key and key in values and not changes:
        bare = values[key]  # for `$(helix config KEY)`
        click.echo(printable(bare if isinstance(bare, str) else as_toml(bare)))
    else:
        for name, shown in values.items():
            console.print(Text.assemble((name, "bold"), " = ", printable(as_toml(shown))))


def _start_syncing(folder: str | None) -> None:
    from helix.index.reader import open_reader
    from helix.transfer.sync.status import enlist
    from helix.transfer.sync.syncer import EPISODES_NOTICE

    enlist(reader := open_reader(folder, catch_up=False))
    if reader.config.sync.episodes:
        notice(EPISODES_NOTICE)
    ensure_daemon(reader.home)


def _own_store(folder: str | None, will_change: bool) -> Store:
    home, project = Home(folder), current_project()
    if (store := home.stores_for(project)[0]).scope == GLOBAL:
        raise HelixError("your home folder is no project; run this in one, or without --project")
    if will_change:
        home.bind(store, project)
    return store


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return str(tomlkit.item(value).as_string())
