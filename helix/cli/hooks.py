"""`helix hooks install|uninstall|status`, and `helix hook`."""

import os
import sys
from functools import partial

import click

from helix.cli.options import Commands, dir_argument, dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.clients import NAMES, client_named
from helix.clients.claude import plugin as claude_code
from helix.clients.client import Client
from helix.hook_list import HOOKS
from helix.index.reader import open_reader
from helix.inject.errorlog import recent_errors
from helix.store.home import Home
from helix.text.formatting import printable

SHOWN_ERRORS = 5
CLAUDE = NAMES[0]

agent_option = click.option(
    "--agent", type=click.Choice(NAMES), default=CLAUDE, help="The client. By default, claude."
)


@click.group(cls=Commands)
def hooks() -> None:
    """Connect Claude Code, Codex or Gemini CLI to Helix, or disconnect it."""


@hooks.command()
@click.option(
    "--command", "command_only", is_flag=True, help="Use command hooks only, for older clients."
)
@agent_option
@dir_option
def install(command_only: bool, agent: str, folder: str | None) -> None:
    """Connect the server and the hooks, and for Claude Code the slash commands."""
    if agent != CLAUDE:
        client = client_named(agent)
        place = client.install(os.path.abspath(os.path.expanduser(folder)) if folder else "")
        console.print(f"connected {client.title} in {place}; it loads Helix when it next starts")
        for problem in client.problems():
            notice(problem)
        return
    target = claude_code.install(command_only, folder)
    console.print(f"installed the plugin in {target}; it loads when Claude Code next starts")
    if setup := claude_code.installed_setup():
        console.print(printable(_mode(setup)))
    for leftover in claude_code.original_leftovers():
        notice(leftover)


@hooks.command()
@agent_option
@dir_option
def uninstall(agent: str, folder: str | None) -> None:
    """Undo what install did. Your notes stay."""
    if agent != CLAUDE:
        client = client_named(agent)
        console.print(
            f"{client.title} {'is' if client.uninstall() else 'was already'} disconnected"
        )
        return
    done = "removed the plugin from" if claude_code.uninstall() else "there is no plugin in"
    console.print(f"{done} {claude_code.plugin_folder()}")


@hooks.command()
@agent_option
@dir_option
@json_option
def status(agent: str, folder: str | None, as_json: bool) -> None:
    """Say whether the connection is there and current, and what hooks failed on lately."""
    (_claudes_status if agent == CLAUDE else partial(_status, client_named(agent)))(folder, as_json)


def _status(client: Client, folder: str | None, as_json: bool) -> None:
    problems, errors = client.problems(), recent_errors(Home(folder))
    if as_json:
        print_json({"installed": client.is_installed(), "problems": problems, "errors": errors})
        return
    lines = [f"{client.title} is connected"] * client.is_installed() + problems
    console.print(printable("\n".join((*lines, *(f"error at {e}" for e in errors[:SHOWN_ERRORS])))))


def _claudes_status(folder: str | None, as_json: bool) -> None:
    setup, problems = claude_code.installed_setup(), claude_code.problems()
    reader = open_reader(folder or (setup.folder if setup else None), catch_up=False)
    disabled, errors = reader.config.hooks.disabled, recent_errors(reader.home)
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
@agent_option
@dir_option
def hook(name: str, place: str | None, agent: str, folder: str | None) -> None:
    """Answer the client's event on stdin. It always exits 0.

    The project's server answers if one is running, and else this process does.
    """
    # `__main__` takes the usual spelling before the CLI is imported.
    words = ("-P", "-m", "helix", "hook", name, *filter(None, [place or folder]), "--agent", agent)
    os.execl(sys.executable, sys.executable, *words)
