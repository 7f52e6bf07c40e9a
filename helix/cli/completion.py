"""`helix completion`."""

import os

import click
from click.shell_completion import get_completion_class

from helix.cli.options import dir_option

SHELLS = ("bash", "zsh", "fish")


@click.command()
@click.argument("shell", required=False, type=click.Choice(SHELLS))
@dir_option
@click.pass_context
def completion(context: click.Context, shell: str | None, folder: str | None) -> None:
    """Print a shell's completion script.

    It completes commands, options, topics and tags.

    \b
    eval "$(helix completion bash)"     in ~/.bashrc
    eval "$(helix completion zsh)"      in ~/.zshrc, after compinit
    helix completion fish | source      in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell or os.path.basename(os.environ.get("SHELL", "")))
    if completer is None:
        raise click.UsageError(f"name the shell: {', '.join(SHELLS)}")
    click.echo(completer(context.find_root().command, {}, "helix", "_HELIX_COMPLETE").source())
