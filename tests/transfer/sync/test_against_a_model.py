"""Three homes, each with a copy of the folder that a careless carrier keeps in step."""

import contextlib
import os
import random
from itertools import count, permutations

import pytest

from helix.agent.tools.calls import call_tool
from helix.clock import DAY
from helix.index.reader import open_reader
from helix.store import files
from helix.transfer.sync.syncer import sync
from helix.writer import writer
from helix.writer.writer import Writer
from tests.support.clock import FakeClock

SEEDS = int(os.environ.get("HELIX_SYNC_SEEDS", "25"))
STEPS = 90


class Killed(BaseException):
    pass


class Machine:
    def __init__(self, root, skew):
        self.folder = root / "folder"
        self.files = self.folder / "projects/single"
        self.files.mkdir(parents=True)
        self.reader = open_reader(str(root / "home"), now=(clock := FakeClock()))
        clock.minutes = (
            1_000 + skew
        ) * DAY  # dates are part of revisions' names, which decide ties
        self.had = {}  # by another machine: the names that the carrier has seen on both

    def call(self, tool, **arguments):
        return call_tool(Writer(self.reader), tool, arguments)

    def entries(self):
        return sorted(self.reader.refresh().view().entries(), key=lambda entry: entry.text)

    def sync(self):
        return sync(Writer(self.reader.refresh()), self.reader.view(), str(self.folder))


def carry(source, target, chance, rng):
    """Some of the new files and removals. With less than full `chance`, some arrive in part."""
    had = source.had.setdefault(target, set())
    names = {path.name for path in source.files.glob("*.md")}
    for name in sorted(had - names):
        if rng.random() < chance:
            (target.files / name).unlink(missing_ok=True)
            had.remove(name)
    for name in sorted(names):
        data, there = (source.files / name).read_bytes(), files.read_or_empty(target.files / name)
        if len(there) < len(data) and rng.random() < chance:
            is_whole = rng.random() < chance
            (target.files / name).write_bytes(
                data if is_whole else data[: rng.randrange(len(data))]
            )
            had.add(name)


@contextlib.contextmanager
def killed_after(writes):
    def dying(real):
        def write(*arguments, **options):
            if next(done) >= writes:
                raise Killed
            return real(*arguments, **options)

        return write

    done = count()
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        for owner, name in ((files, "replace"), (files, "remove"), (writer, "append")):
            patch.setattr(owner, name, dying(getattr(owner, name)))
        yield


def act(machine, rng, text, wanted, settled):
    entries = machine.entries()
    kind = rng.choice(["store", "revise", "revise", "tag", "tag", "delete", "compact"])
    if kind == "compact" and entries:
        machine.call("topics", action="compact", log=True)
    elif len(entries) < 2 or (kind == "store" and len(entries) < 5):
        machine.call("store", text=text, terse=True)
        wanted.add(text)
    elif kind == "tag":
        machine.call("edit", action="tag", id=rng.choice(entries).id, tags=[f"t{rng.random():.3}"])
    elif kind != "store":
        old, new = rng.choice(entries), {"text": text} if kind == "revise" else {}
        machine.call("edit", action=kind, id=old.id, **new)
        wanted.discard(old.text)
        wanted.update(new.values())
        if kind == "delete":
            for kept in machine.reader.view().last_word(old.id).linked_ids:
                settled[old.id, kept] = old.text


@pytest.mark.parametrize("seed", range(SEEDS))
def test_all_end_the_same_and_no_text_is_lost_or_revived(tmp_path, seed, monkeypatch):
    rng, wanted, settled = random.Random(seed), set(), {}
    monkeypatch.setattr(os, "urandom", rng.randbytes)
    monkeypatch.setattr(os, "fsync", lambda fd: None)
    machines = [Machine(tmp_path / str(n), skew) for n, skew in enumerate((0, -400, 30))]
    for step in range(STEPS):
        machine, other = rng.sample(machines, 2)
        match rng.choice(["act", "act", "act", "sync", "sync", "kill", "carry", "carry", "carry"]):
            case "act":
                act(machine, rng, f"Text number {step}", wanted, settled)
            case "sync":
                machine.sync()
            case "kill":
                with killed_after(rng.randrange(7)):
                    machine.sync()
            case "carry":
                carry(machine, other, rng.choice([0.6, 1]), rng)
    for _ in range(5):
        for machine, other in permutations(machines, 2):
            machine.sync()
            carry(machine, other, 1, rng)
    states = [[(e.id, e.text, e.tags, e.revision) for e in m.entries()] for m in machines]
    assert states[0] == states[1] == states[2]
    texts = [text for _, text, *_ in states[0]]
    # Where two machines each kept the text that the other deleted, one of the two comes back.
    contested = {text for (ended, kept), text in settled.items() if (kept, ended) in settled}
    wanted |= contested.intersection(texts)
    assert sorted(texts) == sorted(wanted)
    whole = (path.read_text() for path in machines[0].files.glob("*.md"))
    kept = {text.split("\n\n")[1] for text in whole if text.endswith("-->\n")}
    assert kept - {""} == wanted
