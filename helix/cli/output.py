"""Print results on stdout, and notices on stderr."""

import io
import sys
from typing import Any

import msgspec
from rich.console import Console

from helix.text.formatting import printable

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")  # not every terminal's encoding has every letter

# Entries are data: brackets in them are not markup, nor colons emoji.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(data: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(data)) + b"\n")


def notice(text: str) -> None:
    errors.print(printable(text), style="yellow")
