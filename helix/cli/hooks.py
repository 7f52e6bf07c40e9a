"""`helix hooks install|uninstall|status`, and `helix hook`."""

import os
import sys

import click

from helix.agent import claude_code
from helix.agent.hooks.errorlog import recent_errors
from helix.cli.options import Commands, dir_argument, dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.hook_list import HOOKS
from helix.index.memory import open_memory
from helix.text.formatting import printable

SHOWN_ERRORS = 5


@click.group(cls=Commands)
def hooks() -> None:
    """Connect Claude Code to Helix, or disconnect it."""


@hooks.command()
@click.option(
    "--command", "command_only", is_flag=True, help="Use command hooks only, for older clients."
)
@dir_option
def install(command_only: bool, folder: str | None) -> None:
    """Write the plugin folder, with the server, the hooks and the slash commands."""
    target = claude_code.install(command_only, folder)
    console.print(f"installed the plugin in {target}; it loads when Claude Code next starts")
    if setup := claude_code.installed_setup():
        console.print(printable(_mode(setup)))
    for leftover in claude_code.original_leftovers():
        notice(leftover)


@hooks.command()
@dir_option
def uninstall(folder: str | None) -> None:
    """Remove the plugin folder. Your notes stay."""
    done = "removed the plugin from" if claude_code.uninstall() else "there is no plugin in"
    console.print(f"{done} {claude_code.plugin_folder()}")


@hooks.command()
@dir_option
@json_option
def status(folder: str | None, as_json: bool) -> None:
    """Say whether the plugin is installed and current, and what hooks failed on lately."""
    setup, problems = claude_code.installed_setup(), claude_code.problems()
    memory = open_memory(folder or (setup.folder if setup else None))
    disabled, errors = memory.config.hooks.disabled, recent_errors(memory.home)
    leftovers = claude_code.original_leftovers()
    name, plugin = claude_code.plugin_in_use()
    is_enabled = setup is not None and not claude_code.turned_off_in(name)
    mode = "" if setup is None else "command" if setup.command_only else "server"
    if as_json:
        state = {"installed": setup is not None, "enabled": is_enabled, "folder": str(plugin)}
        lists = {"problems": problems, "disabled": disabled, "errors": errors}
        print_json({**state, "mode": mode, **lists, "leftovers": leftovers})
        return
    lines: list[str] = []
    if setup:
        lines += (f"installed in {plugin}{'' if is_enabled else ', but disabled'}", _mode(setup))
        lines.append(f"hooks: {', '.join(name for name in HOOKS if name not in disabled)}")
    lines += [f"disabled: {', '.join(disabled)}"] if disabled else []
    lines += (*problems, *leftovers, *(f"error at {error}" for error in errors[:SHOWN_ERRORS]))
    console.print(printable("\n".join(lines)))


def _mode(setup: claude_code.Setup) -> str:
    how = "the server answers every hook but session, which runs as a command"
    if setup.command_only:
        how = "every hook runs as a command (--command)"
    store = f"the one in {setup.folder} (--dir)" if setup.folder else "one for each project"
    return f"mode: {how}\nstore: {store}"


@click.command(epilog=f"TYPE is one of {', '.join(HOOKS)}.")
@click.argument("name", metavar="TYPE", type=click.Choice(list(HOOKS)))
@dir_argument
@dir_option
def hook(name: str, place: str | None, folder: str | None) -> None:
    """Answer the Claude Code event on stdin. It always exits 0.

    The project's server answers if one is running, and else this process does.
    """
    # `__main__` takes the usual spelling before the CLI is imported.
    words = ("-P", "-m", "helix", "hook", name, *filter(None, [place or folder]))
    os.execl(sys.executable, sys.executable, *words)
