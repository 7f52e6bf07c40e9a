"""What all commands share: `--dir`, `--json`, and errors as one line."""

import contextlib
import difflib
import os
from collections.abc import Iterator
from typing import Any

import click

from helix.entry.kinds import Author
from helix.errors import HelixError
from helix.text.formatting import printable
from helix.text.secrets import mask_secrets, quoted


def _settled(context: click.Context, parameter: click.Parameter, folder: str | None) -> str | None:
    """Part any clones first, so that a command right after a change of remote sees the result."""
    from helix.store.clones import unsettled_stores
    from helix.store.home import Home
    from helix.store.project import current_project

    with contextlib.suppress(HelixError, OSError):  # `helix doctor` tries again, and says why not
        if not context.resilient_parsing and unsettled_stores(home := Home(folder)):
            from helix.writer.parting import settle_clones

            settle_clones(home, current_project())
    return folder


dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False),
    callback=_settled,
    help="Use this folder as a home with one store.",
)
dir_argument = click.argument(
    "place", metavar="[DIR]", required=False, type=click.Path(file_okay=False)
)
mask_option = click.option(
    "--no-mask", "unmasked", is_flag=True, help="Leave what looks like a secret as it is."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        b"    ".decode(name or "ascii", "replace")
    except (LookupError, ValueError):
        raise click.BadParameter(
            f"{quoted(name)} is no encoding; give one such as cp1250"
        ) from None
    return name


encoding_option = click.option(
    "--encoding",
    default="",
    metavar="NAME",
    callback=_known_encoding,
    help="The files' encoding, such as cp1250. By default it is detected.",
)


class Commands(click.Group):
    """A group whose commands end with one line: exit code 1 if refused, and 2 if misspelt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors():
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if not (args[0] in names or args[0].startswith("-") or ctx.resilient_parsing):
            near = difflib.get_close_matches(args[0][:40], names, n=1, cutoff=0.65)
            hint = f'; the nearest is "{near[0]}"' if near else ""
            ctx.fail(f"there is no command {quoted(args[0])}{hint}")
        return super().resolve_command(ctx, args)


class _Misuse(click.ClickException):
    exit_code = 2


@contextlib.contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        cause = " ".join(error.format_message().split())
        hint = f" (see `{error.ctx.command_path} --help`)" if error.ctx else ""
        raise _Misuse(printable(mask_secrets(cause)[0]) + hint) from error
    except (HelixError, OSError) as error:
        raise click.ClickException(printable(str(error))) from error


def caller() -> Author:
    """Who runs this command: the user, unless a coding agent has marked the shell as its own."""
    marks = ("CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI")
    return Author.AGENT if any(map(os.environ.get, marks)) else Author.USER
