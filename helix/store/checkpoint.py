"""Checkpoints: where an unfinished task stands, in each worktree and on each branch.

A store's first is `checkpoint.json`, with the original's fields, so that either program can resume
the other's.
"""

import os

import msgspec
from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.entry.entry import Entry
from helix.entry.kinds import PastCheckpoint
from helix.errors import HelixError
from helix.store import files
from helix.store.home import GLOBAL, Store
from helix.store.layout import CHECKPOINT, DAMAGED_CHECKPOINT, FURTHER_CHECKPOINT, matching
from helix.store.project import Project
from helix.text.hashing import hash_text

TOPIC = "checkpoints"


class DamagedCheckpointError(HelixError):
    pass


class Checkpoint(Struct, frozen=True):
    task: str
    date: Minutes = 0
    done: tuple[str, ...] = ()
    next: tuple[str, ...] = ()
    hypotheses: tuple[str, ...] = ()
    blocked: str = ""
    files: tuple[str, ...] = ()
    worktree: str = ""  # none in a global one, and in those of the original and Helix 0.1
    branch: str = ""

    def is_for(self, project: Project) -> bool:
        """One whose worktree is gone, or renamed, goes to whichever has its branch."""
        if not self.worktree:
            return project.root == project.main_root
        is_here = self.worktree == project.root or not os.path.isdir(self.worktree)
        return is_here and (not self.branch or project.name_now(self.branch) == project.branch)

    def lines(self) -> list[str]:
        parts = {
            "task": self.task,
            "done": "; ".join(self.done),
            "next": "; ".join(self.next),
            "hypotheses": "; ".join(self.hypotheses),
            "blocked": self.blocked,
            "files": ", ".join(self.files),
        }
        return [f"{name}: {' '.join(value.split())}" for name, value in parts.items() if value]

    def as_entry(self) -> Entry:
        """What it becomes when another takes its place."""
        text = "\n".join(self.lines()) or "a checkpoint with no task"
        return Entry(TOPIC, text, max(self.date, 0), kind=PastCheckpoint())

    def describe(self, now: Minutes) -> str:
        return "\n  ".join((f"checkpoint, saved {clock.age(self.date, now)}", *self.lines()))


def checkpoint_files(store: Store) -> list[str]:
    return matching(store.path, CHECKPOINT) + matching(store.path, f"{FURTHER_CHECKPOINT}*.json")


def all_checkpoints(store: Store) -> list[Checkpoint]:
    """The latest first."""
    found = filter(None, map(load_checkpoint, checkpoint_files(store)))
    return sorted(found, key=lambda checkpoint: -checkpoint.date)


def checkpoint_file(store: Store, project: Project) -> str:
    """The file that has this worktree's checkpoint, or else is to get it."""
    first = store.file(CHECKPOINT)
    if store.scope == GLOBAL:
        return first
    saved = {path: load_checkpoint(path) for path in checkpoint_files(store)}
    ours = {path: each for path, each in saved.items() if each and each.is_for(project)}
    if ours:
        return max(ours, key=lambda path: (ours[path].worktree == project.root, ours[path].date))
    return further_file(store, f"{project.root} {project.branch}") if saved.get(first) else first


def further_file(store: Store, key: str) -> str:
    path = store.file(f"{FURTHER_CHECKPOINT}{hash_text(key):016x}.json")
    return further_file(store, path) if load_checkpoint(path) else path


def read_checkpoint(path: str) -> Checkpoint | None:
    if not (data := files.read_or_empty(path).strip()):
        return None
    try:
        # The original leaves control characters in its strings, which JSON forbids.
        text = "".join(max(c, " ") for c in data.decode("utf-8-sig"))
        fields = msgspec.json.decode(text, type=dict[str, object])
        seconds = msgspec.convert(fields.pop("timestamp", 0), float)
        given = {name: value for name, value in fields.items() if value is not None}
        return msgspec.convert(given | {"date": clock.from_unix(seconds)}, Checkpoint)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedCheckpointError(f"{path} is damaged ({error})") from None


def load_checkpoint(path: str) -> Checkpoint | None:
    """For readers that must carry on: a damaged checkpoint counts as none."""
    try:
        return read_checkpoint(path)
    except DamagedCheckpointError:
        return None


def save_checkpoint(path: str, checkpoint: Checkpoint) -> None:
    fields = msgspec.structs.asdict(checkpoint)
    fields["timestamp"] = clock.to_unix(fields.pop("date"))
    files.replace(path, [msgspec.json.encode(fields)], durable=True)


def set_aside(store: Store, path: str) -> str:
    """Keep a damaged checkpoint under another name, which is returned."""
    kept = store.file(DAMAGED_CHECKPOINT + os.urandom(4).hex())
    os.replace(path, kept)
    return kept
