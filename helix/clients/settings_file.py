"""Read a client's JSON settings, which may be missing, unreadable, or of any shape."""

import json
import re
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

# Strings are matched too, so that the slashes of an address are not taken for a comment.
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


class SettingsFile(Struct, frozen=True):
    """One file of settings. A value that is missing or of another type reads as empty."""

    path: Path
    values: Any = None

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file of JSON, which may have comments."""
        try:
            text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
            return cls(path, json.loads(_STRING_OR_COMMENT.sub(r"\1", text)))
        except (OSError, ValueError, RecursionError):
            return cls(path)

    def get(self, *keys: str) -> Any:
        """The value under these nested keys, or None."""
        value = self.values
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, *keys: str) -> dict[str, Any]:
        return value if isinstance(value := self.get(*keys), dict) else {}

    def items(self, *keys: str) -> list[Any]:
        return value if isinstance(value := self.get(*keys), list) else []


def first_with(files: list[SettingsFile], *keys: str) -> SettingsFile | None:
    """The first of the files that sets this value."""
    return next((file for file in files if file.get(*keys) is not None), None)
