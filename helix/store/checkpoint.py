"""`checkpoint.json`: where an unfinished task stands, for the next conversation.

The file has the original's fields, so that either program can resume the other's.
"""

import os

import msgspec
from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.store import files
from helix.store.home import Store
from helix.store.layout import CHECKPOINT, DAMAGED_CHECKPOINT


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

    def describe(self, now: Minutes) -> str:
        return "\n  ".join((f"checkpoint, saved {clock.age(self.date, now)}", *self.lines()))


def read_checkpoint(store: Store) -> Checkpoint | None:
    path = store.file(CHECKPOINT)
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


def load_checkpoint(store: Store) -> Checkpoint | None:
    """For readers that must carry on: a damaged checkpoint counts as none."""
    try:
        return read_checkpoint(store)
    except DamagedCheckpointError:
        return None


def save_checkpoint(store: Store, checkpoint: Checkpoint) -> None:
    fields = msgspec.structs.asdict(checkpoint)
    fields["timestamp"] = clock.to_unix(fields.pop("date"))
    files.replace(store.file(CHECKPOINT), [msgspec.json.encode(fields)], durable=True)


def set_aside(store: Store) -> str:
    """Keep a damaged checkpoint under another name, which is returned."""
    kept = store.file(DAMAGED_CHECKPOINT + os.urandom(4).hex())
    os.replace(store.file(CHECKPOINT), kept)
    return kept
