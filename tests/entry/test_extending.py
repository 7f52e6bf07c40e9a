"""A new kind or field needs its struct and its row, and nothing else."""

import os
import shutil
import sys
from pathlib import Path

from tests.support.processes import run

CHECKOUT = Path(__file__).parents[2]
RECIPE = "class Recipe(Kind, frozen=True):\n    trigger: str = ''\n    evidence: str = ''\n\n\n"
ROW = "    Recipe: Policy('recipe', _KEPT | Trait.SHARED, 'recipe'),\n"
ADDITIONS = [  # each file, the text to find in it, and what goes before that
    ("entry.py", "    # Sharing with a team\n", "    why: str = ''\n"),
    ("kinds.py", "class Trait(", RECIPE),
    ("kinds.py", "}\n\nif TYPE_CHECKING", ROW),
]
TRIAL = """
from pathlib import Path
from helix.entry.entry import Entry
from helix.entry.kinds import Recipe
from helix.entry.masking import Masking
from helix.transfer.team import intake, publisher
from tests.support.homes import ROUTES, LoneHome

def arrived(home):
    return [(entry.why, entry.kind) for entry in home.entries()]

ours = LoneHome(Path("../ours").resolve())
secret = "<private>a secret</private>"
given = Entry("t", "Quote paths.", 0, why=secret, kind=Recipe("rm", secret))
with ours.writer.changing(ours.view) as change:
    stored = change.add(change.validated(given))
assert arrived(ours) == [("[masked]", Recipe("rm", "[masked]"))]
assert "Quote paths." in ours("search", query="paths", mode="or").text

for name, route in ROUTES.items():
    route(other := LoneHome(ours.path.with_name(name)), ours)
    assert arrived(other) == arrived(ours), name
    with other.writer.changing(other.view) as change:
        change.replace(stored.changed(why="It has spaces."))
    (tagged := ours.copy(f"tagged, by {name}")).edit("tag", stored.id, tags=["shell"])
    route(tagged, other)
    assert [(e.why, e.tags) for e in tagged.entries()] == [("It has spaces.", ("shell",))], name

publisher.share(ours.writer, [publisher.as_shared(ours.reader.refresh(), stored.id, [], Masking())])
intake.catch_up((teammate := LoneHome(ours.path.with_name("teammate"))).writer.refresh())
assert arrived(teammate) == arrived(ours)
print("all hold")
"""


def test_a_new_kind_and_a_new_field_are_masked_searched_carried_merged_and_shared(tmp_path):
    shutil.copytree(CHECKOUT / "helix", copy := tmp_path / "copy/helix")
    for name, place, addition in ADDITIONS:
        source = copy / "entry" / name
        source.write_text(source.read_text().replace(place, addition + place, 1))
    paths = {"PYTHONPATH": f"{copy.parent}{os.pathsep}{CHECKOUT}"}
    assert run(sys.executable, "-c", TRIAL, env=os.environ | paths).stdout == "all hold\n"
