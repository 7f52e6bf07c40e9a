"""Kill a process while it gives a store to a repository, and see that the next one finishes."""

import random
import tempfile
import time
from pathlib import Path
from typing import Any

from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import Reply
from helix.index.reader import open_reader
from helix.writer.relink import claims_on_others, relink
from helix.writer.writer import Writer
from ops.proofs.scratch import make_repository, using_home
from ops.proofs.victims import Victim

KEPT = ["first", "second"]
# Each way for a store to change hands, and about how many disk calls that takes.
DISK_CALLS = {"git init": 8, "a rename": 8, "a relink": 40, "a relink into a store in use": 40}


def kill_an_adoption(chance: random.Random) -> tuple[str, list[str]]:
    """What was killed, and what was wrong afterwards."""
    way = chance.choice(list(DISK_CALLS))
    with tempfile.TemporaryDirectory() as folder, using_home(f"{folder}/home"):
        root, export = _left_behind(Path(folder).resolve(), way)
        expected = [*KEPT, "since"] if way.endswith("in use") else KEPT
        fuse = chance.randint(1, DISK_CALLS[way])

        def adopt(victim: Victim) -> None:
            victim.light_fuse(fuse)
            _settle(root)
            victim.begin()
            time.sleep(60)

        victim = Victim(adopt)
        while not (victim.is_dead() or victim.has_begun()):
            time.sleep(0.002)
        when = "just after" if victim.has_begun() else "in"
        faults = [] if victim.kill() else ["the process ended by itself"]
        _settle(root)
        _call(root, "topics", action="import", json=export)
        _call(root, "topics", action="compact", log=True)
        texts = sorted(entry.text for entry in open_reader(start=str(root)).view().entries())
        if texts != expected or "Refunds" not in _call(root, "topics", action="resume").text:
            faults.append(
                f"after {way}, cut at disk call {fuse}, there is {texts} or no checkpoint"
            )
    return f"a process, {when} an adoption", faults


def _left_behind(folder: Path, way: str) -> tuple[Path, str]:
    """The project's new place, and an export that holds nothing but a note that was deleted."""
    (old := folder / "a/app").mkdir(parents=True)
    if way == "a rename":
        make_repository(old)
    deleted = _call(old, "store", text="deleted", terse=True).entries[0].entry.id
    export = _call(old, "topics", action="export").text
    _call(old, "batch", entries=[{"text": text} for text in KEPT])
    _call(old, "edit", action="delete", id=deleted)
    _call(old, "topics", action="checkpoint", task="Refunds")
    if way == "git init":
        make_repository(old)
        return old, export
    new = old.parent.rename(folder / "b") / "app"
    if way.endswith("in use"):
        _call(new, "store", text="since", terse=True)
    return new, export


def _settle(root: Path) -> None:
    reader = open_reader(start=str(root))
    for store in claims_on_others(reader):
        relink(Writer(reader), store.name)


def _call(root: Path, tool: str, **arguments: Any) -> Reply:
    return call_tool(Writer(open_reader(start=str(root))), tool, arguments)
