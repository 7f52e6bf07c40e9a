import random

from helix.clock import DAY
from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Note, WebPage
from helix.index.reader import load
from helix.search.spiral.census import take_census
from helix.search.spiral.levels import level_of, levels_by_row
from helix.store.files import append
from helix.store.layout import USES
from tests.support.spiral import Jobs, put


def test_the_levels_of_all_rows_are_those_of_each_entry(reader, clock):
    dice = random.Random(5)
    entries = [
        Entry(
            "notes",
            f"note {number}",
            clock() - dice.choice([-1, 0, 2, 16, 76, 256, dice.randrange(400)]) * DAY,
            tags=dice.choice([(), (), ("architecture",), ("invariant",), ("gotcha",)]),
            kind=dice.choice([Note()] * 3 + [Commit("1a2b"), WebPage("https://docs.example/a")]),
        )
        for number in range(300)
    ]
    ids = put(reader, entries)
    view = reader.view()
    uses = (f"{dice.choice(ids[:150])} {clock() - dice.randrange(90 * DAY)}\n" for _ in range(300))
    append(view.store.file(USES), "".join(uses).encode())
    Jobs(reader)("evolve")

    found, seen = load(view, range(view.size)), set()
    for now in (clock() + days * DAY + early for days in (0, 2, 14, 60, 300) for early in (-1, 0)):
        expected = [level_of(each, now) for each in found]
        assert levels_by_row(view, now).tolist() == expected
        seen.update(expected)
    assert seen == {1, 2, 3, 4, 5, 6}


def test_the_census_covers_both_stores_and_no_deleted_entry(reader, call):
    call("store", text="Orders are soft-deleted", date="2024-01-05")
    call("store", text="Answer in British English", scope="global")
    call("edit", action="delete", id=call("store", text="A slip").entries[0].entry.id)

    assert take_census(reader).levels == {"L1": 1, "L2": 0, "L3": 0, "L4": 0, "L5": 1, "L6": 0}
    assert take_census(reader, "global").entries == 1
