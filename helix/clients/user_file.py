"""Change one of the user's own files, and later undo exactly that."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from helix.errors import HelixError
from helix.store import files

Rewrite = Callable[[str], str]  # raises ValueError if the text cannot be parsed


class _Undo(Struct, frozen=True):
    before: str | None = None  # None if there was no file
    after: str = ""


class UserFile:
    """A file of the user's. Its earlier text is kept beside it for as long as Helix is in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))  # it may be a link into the user's dotfiles
        self._undo = str(path.with_name(f".{path.name}.before-helix"))

    def text(self) -> str:
        try:
            return files.read_or_empty(str(self._real)).decode()
        except UnicodeDecodeError:
            raise HelixError(f"{self.path} is not UTF-8, and was left alone") from None

    def rewritten(self, rewrite: Rewrite) -> str:
        try:
            return rewrite(self.text())
        except (ValueError, RecursionError) as error:
            raise HelixError(f"{self.path} cannot be parsed, and was left alone: {error}") from None

    def add(self, text: str, remove: Rewrite) -> None:
        files.write_json(self._undo, _Undo(self._without_helix(remove), text))
        self._write(text)

    def restore(self, remove: Rewrite) -> None:
        if (before := self._without_helix(remove)) is None:
            files.remove(str(self._real))
        elif before != self.text():
            self._write(before)
        files.remove(self._undo)

    def _without_helix(self, remove: Rewrite) -> str | None:
        """The text from before Helix or, if the file has changed since, all but Helix's part."""
        undo = files.read_json(self._undo, _Undo)
        if not self._real.exists():
            return None
        return undo.before if undo.after and undo.after == self.text() else self.rewritten(remove)

    def _write(self, text: str) -> None:
        mode = stat.S_IMODE(self._real.stat().st_mode) if self._real.exists() else 0o600
        files.replace(str(self._real), [text.encode()], durable=True)
        self._real.chmod(mode)
