"""What Helix needs to know of a client. The defaults are for one that speaks as Claude Code."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from helix.clients.event import Event, Permission
from helix.clients.exchange import Transcript
from helix.errors import HelixError
from helix.hook_list import Hook
from helix.store.project import Project
from helix.store.upgrades import lasting_programs

TIMEOUT_SECONDS = 10


class Client(ABC):
    name: str  # which is that of its program too
    title: str

    def steps(self, hook: Hook, event: Event) -> list[tuple[Hook, Event]]:
        """One of its events, as Helix's own."""
        return [(hook, event)]

    def reply(self, hook: Hook, said: str | Permission, receipt: str) -> str:
        """The `receipt` is shown to the user, and not to the model."""
        field: dict[str, object]
        if isinstance(said, Permission):
            field = {"permissionDecision": said.decision, "permissionDecisionReason": said.reason}
        elif not said or hook.answer == "plain":
            return said
        elif hook.answer == "decision":
            field = {"decision": {"behavior": said}}
        else:
            field = {"additionalContext": said}
        output = {"hookSpecificOutput": {"hookEventName": self.event_name(hook), **field}}
        return with_receipt(output, receipt)

    def event_name(self, hook: Hook) -> str:
        return hook.event

    def is_headless(self) -> bool:
        """Whether this process is known to serve a script, and not a person."""
        return False

    def inherited(self, event: Event) -> set[str]:
        """The ids that were given to the conversation that a starting one continues."""
        return set()

    @abstractmethod
    def install(self, home: str) -> Path:
        """Connect it, or bring the connection up to date. `home` is an explicit one, or ""."""

    @abstractmethod
    def uninstall(self) -> bool:
        """Undo that and nothing else, and say whether it was connected."""

    @abstractmethod
    def is_installed(self) -> bool: ...

    @abstractmethod
    def problems(self) -> list[str]:
        """Why it is not connected to a working Helix of this version. Each says the cure."""

    def recognises(self, first_line: bytes) -> bool:
        return False

    @abstractmethod
    def read_transcript(self, file: BinaryIO) -> Transcript:
        """From where the file stands."""

    @abstractmethod
    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        """Its past ones that may be the project's, each with the folder that it was held in."""

    def memory_folders(self, project: Project) -> list[str]:
        """Where its model saves notes of its own."""
        return []

    def hook_command(self, program: str, hook: str, home: str) -> str:
        return shlex.join([program, "hook", hook, *filter(None, [home]), "--agent", self.name])

    def cure(self, home: str = "") -> str:
        options = ["--agent", self.name, *["--dir", home] * bool(home)]
        return f"run `{shlex.join(['helix', 'hooks', 'install', *options])}`"


def with_receipt(output: Mapping[str, object], receipt: str) -> str:
    shown = {"systemMessage": receipt} if receipt else {}
    return json.dumps({**output, **shown}, separators=(",", ":"))


def helix_program() -> str:
    """This installation's `helix`, by a path that holds on any PATH, and after an upgrade."""
    beside_python = lasting_programs() or os.path.dirname(sys.executable)
    for folder in (beside_python, sysconfig.get_path("scripts")):
        if program := shutil.which("helix", path=folder):
            return os.path.abspath(program)
    if os.path.basename(sys.argv[0]) == "helix":
        return os.path.abspath(sys.argv[0])
    raise HelixError(f"cannot find the `helix` program of {sys.executable}; install Helix again")
