"""Play a project's recorded conversations to Helix, in a scratch home. No model runs.

The checkout moves to each conversation's start, and each conversation is captured when it ends.
"""

import json
import re
import subprocess
from pathlib import Path

import msgspec
from msgspec import Struct

from helix.index.reader import OpenProject
from helix.inject.candidate import Candidate, Layer
from helix.inject.features import Features
from helix.inject.ledger import decision_of
from helix.inject.points import block_of
from helix.limits import EVENT_CHARACTERS
from helix.store import files, journal
from helix.store.home import Home
from helix.store.project import find_project
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.events import to_server
from ops.benchmarks.recorded import Recorded, events_of


class Taught(Struct, frozen=True):
    """A reference lesson or, with no text, a repeat of one."""

    key: str
    at: list[str]
    shown_by: str
    kind: str = ""
    text: str = ""
    run: list[str] = []
    files: list[str] = []
    error: str = ""
    always: bool = False
    replaces: str = ""


class Conversation(Struct, frozen=True):
    session: str
    blob: str
    start: str
    lessons: list[Taught]
    repeats: list[Taught]


def conversations_of(data: Path, project: str) -> list[Conversation]:
    reference = (data / f"lessons/{project}.jsonl").read_bytes()
    return msgspec.json.Decoder(Conversation).decode_lines(reference)


def transcript_of(repository: Path, conversation: Conversation, folder: str) -> str:
    """A conversation's raw transcript, as if it had taken place in this folder."""
    git = ("git", "-C", str(repository), "cat-file", "blob", conversation.blob)
    raw = subprocess.check_output(git).decode(errors="replace")
    return raw.replace(re.findall(r'"cwd": ?"([^"]+)"', raw)[0], folder)


class Played(Struct, frozen=True):
    """An event, and what Helix made of it."""

    event: Recorded
    said: str = ""  # to the model
    features: dict[str, Features] = {}  # of each entry that the gate weighed, by id
    refused: dict[str, str] = {}  # what each that it turned down would have said


class Player:
    """One project. `repository` is a git directory with its history and its transcripts."""

    def __init__(self, helix: str, repository: Path, project: Path) -> None:
        self.ids: dict[str, str] = {}  # by the reference's keys
        self._helix, self._repository, self._project = helix, repository, project
        self._run("git", "init", "-q", "-b", "main")
        objects = self._history("rev-parse", "--path-format=absolute", "--git-path", "objects")
        (project / ".git/objects/info/alternates").write_text(objects)

    def begin(self, first: Conversation) -> Server:
        self._check_out(first.start)
        self._run(self._helix, "init")
        self.work()
        return Server(self._helix, "serve", cwd=self._project)

    def play(self, server: Server, conversation: Conversation) -> list[Played]:
        self._check_out(conversation.start)
        raw = transcript_of(self._repository, conversation, str(self._project))
        common = {"session_id": conversation.session, "cwd": str(self._project)}
        played, weighings = [], _Weighings(self._project, conversation.session)
        for event in events_of(raw):
            if event.name == "Said":
                played.append(Played(event))
                continue
            reply = to_server(server, common | {"hook_event_name": event.name} | event.fields)
            output = json.loads(reply or "{}")
            said = output.get("hookSpecificOutput", {}).get("additionalContext", "")
            # Only this checkout's journal is sure to be read rightly.
            weighed = weighings.latest() if self._helix == HELIX else ({}, {})
            played.append(Played(event, said or output.get("reason", ""), *weighed))
        (transcript := self._project.with_name(f"{conversation.session}.jsonl")).write_text(raw)
        self._run(self._helix, "feed", "--conversations", transcript)
        return played

    def teach(self, server: Server, conversation: Conversation) -> None:
        """Store the reference lessons and repeats, as an agent would have."""
        for lesson in conversation.lessons:
            when = [f"run:{command}" for command in lesson.run]
            when += ["always"] if lesson.always else []
            when += [f"error:{lesson.error}"] if lesson.error else []
            files = [file for file in lesson.files if (self._project / file).exists()]
            more = {"source": next(iter(files), ""), "supersedes": self.ids.get(lesson.replaces)}
            reply = server.call("store", text=lesson.text, lesson=lesson.kind, when=when, **more)
            self.ids[lesson.key] = re.findall(r"#([0-9a-z]{8})\b", reply)[0]
        for repeat in conversation.repeats:
            server.call("edit", action="repeat", id=self.ids[repeat.key])

    def helix(self, *arguments: str) -> str:
        """Run one of Helix's commands in the project, and give its output even if it fails."""
        done = subprocess.run([self._helix, *arguments], cwd=self._project, capture_output=True)
        return done.stdout.decode()

    def work(self) -> None:
        self._run(f"{self._helix}-bg", "one-shot")

    def _check_out(self, moment: str) -> None:
        commits = self._history("rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD")
        commits += self._history("rev-list", "--max-parents=0", "HEAD")
        self._run("git", "checkout", "-qf", "-B", "main", commits.split()[0])

    def _history(self, *arguments: str) -> str:
        return self._run("git", "-C", self._repository, *arguments)

    def _run(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self._project, capture_output=True, check=True)
        return done.stdout.decode(errors="replace")


class _Weighings:
    """A reader of what the gate writes to one conversation's journal."""

    def __init__(self, project: Path, session: str) -> None:
        self._opened = OpenProject(Home(None), find_project(str(project)))
        self._session = session
        self._path = ""
        self._read = 0

    def latest(self) -> tuple[dict[str, Features], dict[str, str]]:
        """The features of what was weighed since the last call, and the blocks of the refused."""
        self._path = self._path or journal.journals_named(self._opened.home, self._session)[0]
        data = files.read_or_empty(self._path)[self._read :]
        self._read += len(data)
        features, refused = {}, {}
        for fields in journal.parse_journal(data):
            if fields[0] in (journal.SHOWN, journal.REFUSED) and (each := decision_of(fields)):
                features[each.entry_id] = each.features
                reader = self._opened.reader()
                if fields[0] == journal.REFUSED and (found := reader.find(each.entry_id)):
                    candidate = Candidate(found, Layer(each.layer), each.reason)
                    refused[each.entry_id] = block_of(reader, candidate, EVENT_CHARACTERS)
        return features, refused
