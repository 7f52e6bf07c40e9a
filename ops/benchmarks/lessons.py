"""Replay a project's real conversations through every hook, and count what was told in time.

    python -m ops.benchmarks.lessons REPOSITORY REFERENCE.jsonl [--lessons] [--given FILE]

REPOSITORY is a git directory with the project's history and its recorded transcripts. The checkout
moves to each conversation's start, and each conversation is captured when it ends. No model runs.
"""

import json
import re
import subprocess
from pathlib import Path
from statistics import mean
from typing import TextIO

import click
import msgspec
from msgspec import Struct

from helix.inject.injection import tokens
from ops.benchmarks.bench import CHECKOUT, scratch_bench
from ops.benchmarks.client import HELIX, HELIX_BG, Server
from ops.benchmarks.events import to_server
from ops.benchmarks.recorded import Recorded, events_of

_ASK = re.compile(r"^Helix: .*\bstore\b", re.MULTILINE)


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


Given = list[tuple[Recorded, str]]  # each event, with what the model was given


class Replay:
    """One project, in a scratch home."""

    def __init__(self, repository: Path, project: Path) -> None:
        self.ids: dict[str, str] = {}  # by the reference's keys
        self._repository, self._project = repository, project
        self._run("git", "init", "-q", "-b", "main")
        objects = self._history("rev-parse", "--path-format=absolute", "--git-path", "objects")
        (project / ".git/objects/info/alternates").write_text(objects)

    def begin(self, first: Conversation) -> Server:
        self._check_out(first.start)
        self._run(HELIX, "init")
        self.work()
        return Server(HELIX, "serve", cwd=self._project)

    def play(self, server: Server, conversation: Conversation) -> Given:
        self._check_out(conversation.start)
        raw = self._history("cat-file", "blob", conversation.blob)
        raw = raw.replace(re.findall(r'"cwd": ?"([^"]+)"', raw)[0], str(self._project))
        common = {"session_id": conversation.session, "cwd": str(self._project)}
        given = []
        for event in events_of(raw):
            reply = to_server(server, common | {"hook_event_name": event.name} | event.fields)
            output = json.loads(reply or "{}").get("hookSpecificOutput", {})
            given.append((event, output.get("additionalContext", "")))
        (transcript := self._project.with_name(f"{conversation.session}.jsonl")).write_text(raw)
        self._run(HELIX, "feed", "--conversations", transcript)
        return given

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

    def work(self) -> None:
        self._run(HELIX_BG, "one-shot")

    def _check_out(self, moment: str) -> None:
        commits = self._history("rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD")
        commits += self._history("rev-list", "--max-parents=0", "HEAD")
        self._run("git", "checkout", "-qf", "-B", "main", commits.split()[0])

    def _history(self, *arguments: str) -> str:
        return self._run("git", "-C", self._repository, *arguments)

    def _run(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self._project, capture_output=True, check=True)
        return done.stdout.decode(errors="replace")


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("reference", type=click.Path(exists=True, path_type=Path))
@click.option("--lessons", "with_lessons", is_flag=True, help="Store the reference lessons.")
@click.option("--given", "log", type=click.File("w"), help="Write all that was given, for a judge.")
def main(repository: Path, reference: Path, with_lessons: bool, log: TextIO | None) -> None:
    conversations = msgspec.json.Decoder(Conversation).decode_lines(reference.read_bytes())
    played = []
    with scratch_bench(CHECKOUT) as bench:
        replay = Replay(repository, bench.folder("app"))
        with replay.begin(conversations[0]) as server:
            server.wait_for_model()
            for conversation in conversations:
                played.append((conversation, replay.play(server, conversation)))
                if with_lessons:
                    replay.teach(server, conversation)
                replay.work()
    for number, (_, given) in enumerate(played) if log else ():
        for event, text in (each for each in given if each[1]):
            print(msgspec.json.encode([number, event, text]).decode(), file=log)
    _print_costs([given for _, given in played])
    _print_asks(played)
    if with_lessons:
        told = [_was_told(replay.ids[r.key], r, given) for c, given in played for r in c.repeats]
        print(f"repeats told beforehand: {sum(told)} of {len(told)}")


def _was_told(entry_id: str, repeat: Taught, given: Given) -> bool:
    return any(entry_id in text for event, text in given if event.at < min(repeat.at, default="9"))


def _print_costs(played: list[Given]) -> None:
    subagents = [len(t) for given in played for e, t in given if e.name == "SubagentStart"]
    averages = {
        "first start": mean(len(given[0][1]) for given in played),
        "subagent": mean(subagents or [0]),
        "conversation": mean(sum(len(text) for _, text in given) for given in played),
    }
    print("tokens:", "; ".join(f"{name} {tokens(round(n))}" for name, n in averages.items()))


def _print_asks(played: list[tuple[Conversation, Given]]) -> None:
    """An ask during a turn counts for the prompt that began it."""
    plain, shown = list[bool](), list[bool]()
    for conversation, given in played:
        asked: dict[str, bool] = {}  # by the time of each prompt
        prompt_at = ""
        for event, text in given:
            prompt_at = event.at if event.name == "UserPromptSubmit" else prompt_at
            asked[prompt_at] = asked.get(prompt_at, False) or bool(_ASK.search(text))
        teaching = {at for each in conversation.lessons + conversation.repeats for at in each.at}
        plain += (was_asked for at, was_asked in asked.items() if at and at not in teaching)
        users = (repeat for repeat in conversation.repeats if repeat.shown_by == "user")
        shown += (any(map(asked.get, repeat.at)) for repeat in users)
    print(f"asks on prompts that teach nothing: {sum(plain)} of {len(plain)}")
    print(f"asks on repeats that the user showed: {sum(shown)} of {len(shown)}")


if __name__ == "__main__":
    main()
