"""`helix hooks install|uninstall|status`, and `helix hook`."""

import os
import sys
from functools import partial

import click

from helix import clock
from helix.cli.options import Commands, dir_argument, dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.clients import NAMES, client_named
from helix.clients.activity import Activity, activity_of
from helix.clients.claude import plugin as claude_code
from helix.clients.claude import policy
from helix.clients.claude.plugin_files import Setup
from helix.clients.claude.settings import read_settings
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
    copy = claude_code.copy_in_use()
    if copy.folder == target:
        console.print(f"installed the plugin in {target}; it loads when Claude Code next starts")
    else:
        console.print(f"installed the plugin in {target}; {copy.name} is used in its place")
    if copy.setup:
        console.print(printable(_mode(copy.setup)))
    for problem in (*claude_code.problems(), *claude_code.original_leftovers()):
        notice(problem)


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
    for copy in claude_code.marketplace_copies():
        notice(f"a marketplace's copy stays; to remove it: claude plugin uninstall {copy.name}")


@hooks.command()
@agent_option
@dir_option
@json_option
def status(agent: str, folder: str | None, as_json: bool) -> None:
    """Say whether the connection is there and current, when each hook last ran, and any errors."""
    (_claudes_status if agent == CLAUDE else partial(_status, client_named(agent)))(folder, as_json)


def _status(client: Client, folder: str | None, as_json: bool) -> None:
    activity = activity_of(client)
    problems = client.problems() + (activity.problems() if activity else [])
    errors = recent_errors(Home(folder))
    if as_json:
        state = {"installed": client.is_installed(), "last_ran": _last_ran(activity)}
        print_json({**state, "problems": problems, "errors": errors})
        return
    lines = [f"{client.title} is connected", activity.summary()] if activity else []
    lines += (*problems, *(f"error at {error}" for error in errors[:SHOWN_ERRORS]))
    console.print(printable("\n".join(lines)))


def _claudes_status(folder: str | None, as_json: bool) -> None:
    copy, activity = claude_code.copy_in_use(), activity_of(client_named(CLAUDE))
    setup = copy.setup
    problems = claude_code.problems() + (activity.problems() if activity else [])
    reader = open_reader(folder or (setup.folder if setup else None), catch_up=False)
    disabled, errors = reader.config.hooks.disabled, recent_errors(reader.home)
    leftovers = claude_code.original_leftovers()
    is_enabled = setup is not None and policy.is_enabled(read_settings(), copy.name)
    mode = "" if setup is None else "command" if setup.command_only else "server"
    if as_json:
        state = {"installed": setup is not None, "enabled": is_enabled, "folder": str(copy.folder)}
        lists = {"problems": problems, "disabled": disabled, "errors": errors}
        lists["from_marketplaces"] = [each.name for each in claude_code.marketplace_copies()]
        last_ran = _last_ran(activity)
        print_json({**state, "mode": mode, "last_ran": last_ran, **lists, "leftovers": leftovers})
        return
    lines: list[str] = []
    if setup and activity:
        lines.append(f"installed in {copy.folder}{'' if is_enabled else ', but disabled'}")
        lines.append(_mode(setup))
        lines.append(f"hooks: {', '.join(name for name in HOOKS if name not in disabled)}")
        lines.append(activity.summary())
    lines += [f"disabled: {', '.join(disabled)}"] if disabled else []
    lines += (*problems, *leftovers, *(f"error at {error}" for error in errors[:SHOWN_ERRORS]))
    console.print(printable("\n".join(lines)))


def _last_ran(activity: Activity | None) -> dict[str, str]:
    """The time of each hook that has run, as ISO 8601."""
    runs = activity.runs if activity else {}
    return {name: clock.iso(clock.stamp(clock.from_unix(at))) for name, at in runs.items()}


def _mode(setup: Setup) -> str:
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
