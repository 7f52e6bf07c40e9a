"""`python -m tests.compat.write_home` keeps a small home, as this version writes it.

Run it once for each release. The homes of earlier releases stay as they are.
"""

import json
import os
import shutil
from pathlib import Path

from msgspec.structs import astuple

from helix import __version__, clock
from helix.agent.tools.calls import call_tool
from helix.entry.codec import FIELD_TYPES
from helix.index.reader import open_reader
from helix.store.layout import CHECKPOINT, REPOSITORY
from helix.writer.writer import Writer
from ops.proofs.scratch import scratch_home
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner

KEPT = Path(__file__).parent / "homes"
PROJECT = "shop"  # its store's name, in place of one that holds a hash of this machine's path
NOW = 500 * clock.DAY
TAX = "Tax rates come from the ledger. They are read at night, and cached until the next audit."
NOTES = [
    {"text": "invariant: cart_total returns whole cents.", "source": "shop/cart.py:1"},
    {"text": "The mail timeout is 30 seconds.", "topic": "mail", "source": "shop/mail.py:1"},
    {"text": "Größe 用户\n[tags: not metadata]\n\1\2", "topic": "i18n", "links": "shop:0"},
    {"text": "Stock is counted on Sundays.", "topic": "stock", "confidence": 0.5},
    {"text": "A mistake.", "topic": "stock", "date": "2023-06-01"},
    {"text": "Never push to main.", "topic": "rules", "when": "run:git push", "hold": True},
    {"text": "Prefer tabs.", "topic": "style", "tags": "preference", "scope": "global"},
    *(
        {
            "text": f"{land}: {TAX}",
            "topic": "tax",
            "date": "2024-02-01",
        }
        for land in ("Spain", "France", "Italy", "Poland", "Austria", "Ireland")
    ),
]
CALLS = [
    *(("store", note) for note in NOTES),
    ("store", {"text": "The mail timeout is 60 seconds.", "supersedes": "mail:0"}),
    ("edit", {"action": "append", "topic": "stock", "index": 0, "text": "And on holidays."}),
    ("edit", {"action": "delete", "topic": "stock", "index": 1}),
    ("topics", {"action": "checkpoint", "task": "Ship refunds", "done": "schema", "next": "api"}),
]


def contents(reader):
    """All that users stored or did, as JSON gives it back."""
    found = {
        view.store.scope: [
            {name: getattr(entry, name) for name in FIELD_TYPES if name != "kind"}
            | {"standing": (used := view.derived.usage(entry.id)) and astuple(used)[:3]}
            for entry in view.entries()
        ]
        for view in reader.refresh().views
    }
    return json.loads(json.dumps(found))


def main():
    os.environ["HELIX_AUTOSTART"] = "0"
    target = KEPT / __version__
    with scratch_home() as home:
        reader = open_reader(now=lambda: NOW)
        for tool, arguments in CALLS:
            call_tool(Writer(reader), tool, arguments)
        for _ in range(2):  # the second time, each job has the results of those after it
            assert not Runner(home, reader.now).run_all(JOBS.values(), home.all_stores())
        expected = json.dumps(contents(reader), indent=1, ensure_ascii=False)
        store = Path(reader.view().store.path)
        for path in (store / name for name in (REPOSITORY, CHECKPOINT)):
            path.write_text(path.read_text().replace(reader.project.root, f"/gone/{PROJECT}"))
        store.rename(store.with_name(PROJECT))
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(home.path, target / "home", ignore=shutil.ignore_patterns("*.lock"))
        (target / "expected.json").write_text(expected + "\n")
        machine = Path(home.path).parent.name.encode()
    assert not [p for p in target.rglob("*") if p.is_file() and machine in p.read_bytes()]


if __name__ == "__main__":
    main()
