"""What the hooks have cost a project's conversations, added up from their journals."""

from collections import Counter

from msgspec import Struct, field

from helix import clock
from helix.clock import Minutes
from helix.store import conversations, files
from helix.store.home import Home
from helix.store.project import Project

FRAME = "frame"  # the kind of all that is no entry: frames, headings, checkpoints and reminders


class Spending(Struct):
    """In characters. Each of the counters but the entries' adds up to `characters`."""

    conversations: int = 0
    by_hook: Counter[str] = field(default_factory=Counter)
    by_day: dict[str, Counter[str]] = {}  # and by kind
    by_entry: Counter[str] = field(default_factory=Counter)
    times_given: Counter[str] = field(default_factory=Counter)

    @property
    def characters(self) -> int:
        return self.by_hook.total()

    @property
    def by_kind(self) -> Counter[str]:
        return sum(self.by_day.values(), Counter())


def spending_since(home: Home, project: Project | None, since: Minutes) -> Spending:
    """With no project, in all of them."""
    spent = Spending()
    for path in conversations.journals_of(home, project):
        before = spent.characters
        for fields in conversations.parse_journal(files.read_or_empty(path)):
            match fields:
                case ["said", _, at, hook, *given] if at.isdecimal() and int(at) >= since:
                    _add(spent, clock.day(int(at)), hook, given)
        spent.conversations += spent.characters > before
    return spent


def _add(spent: Spending, day: str, hook: str, given: list[str]) -> None:
    for entry_id, kind, size in (each.split() for each in given if each.count(" ") == 2):
        if size.isdecimal():
            spent.by_hook[hook] += int(size)
            spent.by_day.setdefault(day, Counter())[kind] += int(size)
            if kind != FRAME:
                spent.by_entry[entry_id] += int(size)
                spent.times_given[entry_id] += 1
