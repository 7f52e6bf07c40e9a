"""What Helix needs to know of a client. The defaults are for one that speaks as Claude Code."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from helix.clients.event import Event, Permission
from helix.clients.exchange import Transcript
from helix.errors import HelixError
from helix.hook_list import Hook
from helix.store import files
from helix.store.layout import matching
from helix.store.project import Project
from helix.store.upgrades import lasting_programs

TIMEOUT_SECONDS = 10
DEEPEST_RULES = 4


class Connection(Struct, frozen=True):
    """How a client is connected."""

    file: Path  # it was last written when the client was connected
    home: str  # the explicit home that the hooks are given, or ""


class Client(ABC):
    """A coding agent that Helix can be connected to."""

    name: str  # also the name of its program
    title: str
    transcript_patterns: tuple[str, ...] = ("*.jsonl",)

    def steps(self, hook: Hook, event: Event) -> list[tuple[Hook, Event]]:
        """Translate one of the client's events into Helix's own."""
        return [(hook, event)]

    def reply(self, hook: Hook, said: str | Permission, receipt: str) -> str:
        """A hook's answer in the client's format. The `receipt` is for the user, not the model."""
        field: dict[str, object]
        if isinstance(said, Permission):
            field = {"permissionDecision": said.decision, "permissionDecisionReason": said.reason}
        elif hook.answer == "plain":
            return said
        elif not said:
            return receipt and with_receipt({}, receipt)
        elif hook.answer == "decision":
            field = {"decision": {"behavior": said}}
        else:
            field = {"additionalContext": said}
        output = {"hookSpecificOutput": {"hookEventName": self.event_name(hook), **field}}
        return with_receipt(output, receipt)

    def event_name(self, hook: Hook) -> str:
        return hook.event

    def is_headless(self, event: Event) -> bool:
        """Whether the event's turn is known to serve a script, and not a person."""
        return False

    def typed_words(self, event: Event) -> str:
        """What the user typed of a prompt, which may be a model's or the client's own.

        This may read the transcript, so ask only when it matters.
        """
        return event.text("prompt")

    def instruction_names(self, root: str) -> list[str]:
        """The patterns of the instruction files that the client loads from any folder."""
        return []

    def user_instructions(self, root: str) -> list[str]:
        """The instruction files that it loads in every project, if they exist."""
        return []

    def loaded_files(self, root: str, folder: str) -> list[str]:
        """The instruction and memory files that it loads at a start in this folder."""
        below = [
            each for each in (Path(folder), *Path(folder).parents) if each.is_relative_to(root)
        ]
        places = product(map(str, below or [Path(root)]), self.instruction_names(root))
        return [
            *(path for place in places for path in matching(*place)),
            *self.user_instructions(root),
        ]

    def inherited(self, event: Event) -> set[str]:
        """The ids that were given to the conversation that a starting one continues."""
        return set()

    @abstractmethod
    def install(self, home: str) -> Path:
        """Connect the client, or update the connection. `home` is an explicit one, or ""."""

    @abstractmethod
    def uninstall(self) -> bool:
        """Undo `install` and nothing else, and say whether the client was connected."""

    @abstractmethod
    def is_installed(self) -> bool: ...

    @abstractmethod
    def connection(self) -> Connection | None:
        """The connection, if there is one that can be read."""

    @abstractmethod
    def problems(self) -> list[str]:
        """The reasons, each with its cure, why no working Helix of this version is connected."""

    def recognises(self, path: str, first_line: bytes) -> bool:
        """Whether a transcript that opens with this line is this client's."""
        return False

    def begins_elsewhere(self, first_line: bytes) -> bool:
        """Whether the conversation of such a transcript has its start in another file."""
        return False

    @abstractmethod
    def read_transcript(self, file: BinaryIO) -> Transcript:
        """Read a whole transcript."""

    @abstractmethod
    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        """The past transcripts that may be the project's, each with its working folder."""

    @abstractmethod
    def transcripts_named(self, start: str) -> list[str]:
        """The transcripts, of any project, whose conversation's id may begin so."""

    def moved_to(self, transcript: str) -> str:
        """Where the client has put a transcript that is no longer at its path, or ""."""
        return ""

    def is_filed_under(self, transcript: str, folder: str) -> bool:
        """Whether a transcript's path shows that its conversation is that of this folder."""
        return False

    def hook_command(self, program: str, hook: str, home: str) -> str:
        return shlex.join([program, *with_home(["hook", hook], home), "--agent", self.name])

    def cure(self, home: str = "") -> str:
        return install_advice(["--agent", self.name], home)


def at_any_depth(folder: str, name: str) -> list[str]:
    """The patterns for a folder and a few levels below it, since links may lead on forever."""
    return [f"{folder}/{'*/' * depth}{name}" for depth in range(DEEPEST_RULES)]


def install_advice(options: list[str], home: str) -> str:
    """The advice to connect a client again, with these options and any explicit home."""
    words = ["helix", "hooks", "install", *options]
    if home:
        words += ["--dir", home]
    return f"run `{shlex.join(words)}`"


def with_home(arguments: list[str], home: str) -> list[str]:
    """The arguments of `helix serve` or `helix hook`, followed by any explicit home."""
    return [*arguments, home] if home else arguments


def with_receipt(output: Mapping[str, object], receipt: str) -> str:
    """A hook's output as JSON, with any receipt as a message for the user."""
    shown = {"systemMessage": receipt} if receipt else {}
    return json.dumps({**output, **shown}, separators=(",", ":"))


def write_files(folder: Path, contents: Mapping[str, str]) -> None:
    for name, text in contents.items():
        files.replace(str(folder / name), [text.encode()])


def outdated_files(folder: Path, contents: Mapping[str, str]) -> list[str]:
    """The names of the files in the folder that do not have these contents."""
    stored = {name: files.read_or_empty(str(folder / name)) for name in contents}
    return [name for name, text in contents.items() if stored[name] != text.encode()]


def helix_program() -> str:
    """This installation's `helix`, by a path that holds on any PATH, and after an upgrade."""
    beside_python = lasting_programs() or os.path.dirname(sys.executable)
    for folder in (beside_python, sysconfig.get_path("scripts")):
        if program := shutil.which("helix", path=folder):
            return os.path.abspath(program)
    if os.path.basename(sys.argv[0]) == "helix":
        return os.path.abspath(sys.argv[0])
    raise HelixError(f"cannot find the `helix` program of {sys.executable}; install Helix again")
