"""Read a transcript's lines of JSON, and the exchanges that every client's reader makes of them."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO, Generic, TypeVar

import msgspec
from msgspec import Struct

from helix.limits import TRANSCRIPT_LINE_BYTES
from helix.text.secrets import well_formed

LONGEST_TEXT = 50_000  # of one message, far more than an episode takes
WRITTEN_CHARACTERS = 400
_ASKED = " (asked: "  # between the user's answer and the agent's question
_COMMITTED = re.compile(r"^\[\S+ (?:\(root-commit\) |HEAD )?([0-9a-f]{7,40})\] ", re.MULTILINE)

NULL = msgspec.Raw(b"null")  # the default of a field that is decoded only if it is wanted

Row = TypeVar("Row")


class Edit(Struct, frozen=True):
    """A change that the agent made to a file."""

    path: str
    written: str = ""  # the start of the new text, by which its place in the file is found


class Exchange(Struct):
    """One prompt, and all that happened until the next."""

    key: str  # the same in every transcript that repeats it
    prompt: str
    offset: int = 0  # of its first row
    session: str = ""
    folder: str = ""
    branch: str = ""
    began: float = 0.0  # in seconds since 1970, if it is known
    ended: float = 0.0
    steering: list[str] = []  # what the user typed meanwhile: queued, in a rejection, as an answer
    rejected: dict[str, str] = {}  # by the reason among those, its shell command, if it had one
    conclusion: str = ""  # the message that ended the agent's turn, if one did
    edits: list[Edit] = []
    commits: list[str] = []
    tool_calls: int = 0
    is_command: bool = False  # a slash command, or a plan that was approved
    paths: list[str] = []  # the other files and folders that the agent was in, or looked at
    commands: list[str] = []  # those that it ran in a shell


class Transcript(Struct):
    """The exchanges that were read from a file, and how well it was understood."""

    exchanges: list[Exchange] = []
    undone: list[Exchange] = []  # by a rewind
    forked_from: list[str] = []  # the conversations that it says it repeats, the oldest first
    made: float = 0.0  # when its file was, if that is known
    is_headless: bool = False
    has_user: bool = False  # whether a row of each side was understood
    has_agent: bool = False
    lines: int = 0
    broken_lines: int = 0

    @property
    def whole(self) -> list[Exchange]:
        """All its exchanges in their order, undone or not."""
        return sorted(self.exchanges + self.undone, key=lambda exchange: exchange.offset)

    @property
    def session(self) -> str:
        """Its own conversation. The rows that a fork repeats may name another."""
        return whole[-1].session if (whole := self.whole) else ""


class Rows(Generic[Row]):
    """A transcript's rows with their offsets. Unknown ones are passed over, broken ones counted."""

    def __init__(self, file: BinaryIO, shape: type[Row]) -> None:
        self._decode = msgspec.json.Decoder(shape).decode
        self._file = file
        self.lines = 0
        self.broken = 0

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        end = self._file.tell()
        while line := self._file.readline(TRANSCRIPT_LINE_BYTES + 1):
            start, end = end, end + len(line)
            if not line.isspace():
                self.lines += 1
            if len(line) > TRANSCRIPT_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(TRANSCRIPT_LINE_BYTES)
                    end += len(line)
                self.broken += 1
            elif not line.isspace() and (row := self._row(line)):
                yield start, row

    def _row(self, line: bytes) -> Row | None:
        try:
            return self._decode(line)
        except msgspec.ValidationError:
            return None
        except (ValueError, RecursionError):
            pass
        # Unlike msgspec, json takes the half characters that the client leaves when it cuts a text.
        try:
            value = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
            return self._decode(well_formed(json.dumps(value, ensure_ascii=False)).encode())
        except (ValueError, RecursionError):
            if line.endswith(b"\n"):  # the last line may still be being written
                self.broken += 1
            return None


def edit_of(path: str, old: str, new: str) -> Edit:
    """An edit, with its new text from the first line that differs from the old."""
    before, lines = set(old.split("\n")), new.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip() and line not in before), 0)
    return Edit(path, "\n".join(lines[first:])[:WRITTEN_CHARACTERS])


def with_question(answer: str, question: str) -> str:
    """The user's answer to a question of the agent's, as an exchange's `steering` holds it."""
    return f"{answer}{_ASKED}{question})"


def answer_and_question(said: str) -> tuple[str, str]:
    """What the user typed while the agent worked, and the question that it answers, if any."""
    answer, _, question = said.partition(_ASKED)
    return answer, question.removesuffix(")")


def commits_in(output: str) -> list[str]:
    """The hashes of the commits that git reports in a command's output."""
    return _COMMITTED.findall(output)


def seconds_of(timestamp: str | None) -> float:
    """An ISO timestamp in seconds since 1970, or 0 if it is missing or malformed."""
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def decoded(data: bytes | str | msgspec.Raw, shape: type[Row]) -> Row | None:
    """The JSON in the given shape, or None if it does not have that shape."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(data, type=shape)
    return None


def first_line(file: BinaryIO) -> bytes:
    """Read a file's first line, without changing its position."""
    place = file.tell()
    file.seek(0)
    line = file.readline(TRANSCRIPT_LINE_BYTES)
    file.seek(place)
    return line.removeprefix(b"\xef\xbb\xbf")


def end_of(path: str, size: int) -> bytes:
    """The last `size` bytes of a file, or none if it is missing."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size)


def may_be_private(path: str, size: int) -> bool:
    """Whether a transcript's last `size` bytes have the tag of a private passage, in any row."""
    return b"<private" in end_of(path, size).lower()
