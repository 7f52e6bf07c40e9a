"""`helix completion`."""

import os

import click
from click.shell_completion import get_completion_class

from helix.cli.options import dir_option

SHELLS = ("bash", "zsh", "fish")
# Click's own needs bash 4.4, and a Mac has 3.2.
BASH = r"""_helix_completion() {
    local IFS=$'\n' offer
    COMPREPLY=()
    for offer in $(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" \
            _HELIX_COMPLETE=bash_complete "$1"); do
        case $offer in plain,*) COMPREPLY+=("${offer#plain,}") ;; esac
    done
}
complete -o default -F _helix_completion helix"""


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
    script = completer(context.find_root().command, {}, "helix", "_HELIX_COMPLETE")
    click.echo(BASH if script.name == "bash" else script.source())
