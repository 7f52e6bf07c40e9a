"""`checkpoint.json`: where an unfinished task stands, for the next conversation."""

import msgspec
from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.disk import files
from helix.errors import HelixError
from helix.home import Store

CHECKPOINT = "checkpoint.json"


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
        return [f"{name}: {value}" for name, value in parts.items() if value]

    def describe(self, now: Minutes) -> str:
        return "\n  ".join((f"checkpoint, saved {clock.age(self.date, now)}", *self.lines()))


def load_checkpoint(store: Store) -> Checkpoint | None:
    path = store.file(CHECKPOINT)
    data = files.read_or_empty(path)
    try:
        return msgspec.json.decode(data, type=Checkpoint) if data else None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HelixError(f"{path} is damaged ({error}); mend or delete it") from None


def save_checkpoint(store: Store, checkpoint: Checkpoint) -> None:
    files.replace(store.file(CHECKPOINT), [msgspec.json.encode(checkpoint)], durable=True)
