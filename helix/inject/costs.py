"""Token accounting: what each event added, and what the hooks and the writer have cost."""

from collections import Counter

from msgspec import Struct, field

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.inject.context import HookContext
from helix.inject.frame import joined, tokens
from helix.search import render
from helix.store import journal
from helix.store.home import Home, Store
from helix.store.project import Project
from helix.store.writer_state import Bill, writer_state
from helix.text.formatting import plural, printable

FRAME = "frame"  # the kind of all that is no entry: frames, headings, checkpoints and reminders
GIST_CHARACTERS = 60


class Spending(Struct):
    """What the hooks added, in characters. `by_hook` and `by_day` each add up to the whole."""

    conversations: int = 0
    by_hook: Counter[str] = field(default_factory=Counter)
    by_day: dict[str, Counter[str]] = {}  # and within a day, by kind
    by_entry: Counter[str] = field(default_factory=Counter)
    times_given: Counter[str] = field(default_factory=Counter)

    @property
    def characters(self) -> int:
        return self.by_hook.total()

    @property
    def by_kind(self) -> Counter[str]:
        return sum(self.by_day.values(), Counter())


def spending_since(home: Home, project: Project | None, since: Minutes) -> Spending:
    """What the hooks have added since then, in one project or, with None, in all."""
    spent = Spending()
    for path in journal.journals_of(home, project):
        before = spent.characters
        for part in journal.parts_said(journal.lines_of(path)):
            if part.at >= since:
                _add(spent, part)
        if spent.characters > before:
            spent.conversations += 1
    return spent


class WritersBill(Struct, frozen=True):
    bill: Bill  # of a period
    today: int  # the tokens that count towards the daily limit, which all projects share
    line: str  # both in words, or "" if there is no writer and was none


def writers_bill(reader: Reader, since: Minutes, store: Store | None) -> WritersBill:
    """What the writer has used from that day on, for one store or, with None, for all."""
    state, config = writer_state(reader.home), reader.config
    bill, today = state.bill_since(since, store), state.charged.get(clock.day(reader.now()), 0)
    line = f"The writer used {bill}." if bill.requests or config.learn.writer != "none" else ""
    if config.writer.is_metered:
        line += f" Today, in all projects: {today:,} of {config.learn.daily_tokens:,}."
    return WritersBill(bill, today, line)


def writers_spending(home: Home, store: Store | None) -> Counter[str]:
    """By day, the tokens that the writer has used for one store or, with None, for all."""
    spent: Counter[str] = Counter()
    for day, bill in writer_state(home).bills_of(store):
        spent[day] += bill.tokens
    return spent


def receipt(context: HookContext, said: str) -> str:
    """Record what an event added. Give the lines that tell the user of that, and of any news."""
    lines = (*context.notices, _account_for(context, said) if said else "")
    return joined(*lines) if any(lines) and _is_wanted(context) else ""


def _account_for(context: HookContext, said: str) -> str:
    given = [(found.entry, size) for found, size in context.given if size]
    parts = [f"{entry.id} {entry.kind.policy.noun} {size}" for entry, size in given]
    rest = len(said) - sum(size for _, size in given)
    now = str(context.reader.now())
    context.record(journal.SAID, now, context.hook, *parts, f"- {FRAME} {rest}")
    if not given:
        return ""
    kinds = Counter(entry.kind.policy.noun for entry, _ in given)
    counted = ", ".join(plural(count, kind) for kind, count in kinds.items())
    first = f"#{given[0][0].id} {render.gist(given[0][0], GIST_CHARACTERS)}"
    return printable(f"Helix gave {counted} ({plural(tokens(len(said)), 'token')}): {first}")


def _add(spent: Spending, part: journal.PartSaid) -> None:
    spent.by_hook[part.hook] += part.characters
    spent.by_day.setdefault(clock.day(part.at), Counter())[part.kind] += part.characters
    if part.kind != FRAME:
        spent.by_entry[part.entry_id] += part.characters
        spent.times_given[part.entry_id] += 1


def _is_wanted(context: HookContext) -> bool:
    try:
        return context.reader.config.hooks.receipts
    except HelixError:
        return True
