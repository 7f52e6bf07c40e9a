"""What a home knows of the model that writes its lessons: its trial, its failures and its bill.

Only the holder of `WRITER_LOCK` changes it, so one request is under way at a time.
"""

from collections.abc import Iterator

from msgspec import Struct, field

from helix import clock
from helix.backoff import Backoff
from helix.clock import HOUR, Minutes
from helix.store import files
from helix.store.config import Config, load_config
from helix.store.home import Home, Store
from helix.store.layout import WRITER_STATE
from helix.text.formatting import plural
from helix.text.hashing import hash_text

KEPT_DAYS = 12 * 7  # the page shows twelve weeks
BACKOFF = Backoff(first=2, longest=6 * HOUR)  # in minutes


class Bill(Struct, omit_defaults=True):
    """What a writer has used, and what came of it."""

    requests: int = 0
    tokens: int = 0  # sent and received, as it reported them
    unreported: int = 0  # the most that the requests with no such report can have used
    lessons: int = 0
    repeats: int = 0
    dropped: int = 0  # by the checks

    @property
    def charged(self) -> int:
        """The tokens that count towards the daily limit."""
        return self.tokens + self.unreported

    def add(self, other: "Bill") -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def __str__(self) -> str:
        more = f" (and at most {self.unreported:,} that it did not report)"
        return (
            f"{plural(self.tokens, 'token')}{more if self.unreported else ''} in "
            f"{plural(self.requests, 'request')}: {plural(self.lessons, 'lesson')}, "
            f"{plural(self.repeats, 'repeat')}, {self.dropped:,} dropped by the checks"
        )


class Trial(Struct):
    """How far one model has come in the built-in trial."""

    right: list[str] = []  # the names of the cases
    wrong: list[str] = []
    has_passed: bool | None = None  # None until it is decided

    @property
    def failure(self) -> str:
        return f"it failed its trial, on: {'; '.join(self.wrong)}"


class Outage(Struct, frozen=True):
    """A writer's failures in a row."""

    settings: int = 0  # their hash: new ones are tried at once
    failures: int = 0
    at: Minutes = 0
    error: str = ""

    def minutes_left(self, now: Minutes) -> Minutes:
        """How long the job still leaves the writer alone. A clock that was set back ends that."""
        is_waiting = self.failures and self.at <= now
        return max(0, self.at + BACKOFF.delay(self.failures) - now) if is_waiting else 0


class WriterState(Struct):
    trials: dict[str, Trial] = {}  # by a hash of the model and its address
    outage: Outage = field(default_factory=Outage)
    bills: dict[str, dict[str, Bill]] = {}  # by day, and then by the name of the store
    charged: dict[str, int] = {}  # by day: the tokens of writers that have a daily limit
    limited: tuple[str, int] = ("", 0)  # the day and the limit, when that last held a request back

    def trial_of(self, config: Config) -> Trial:
        model = f"{hash_text(f'{config.writer} {config.writer.url}'):016x}"
        return self.trials.setdefault(model, Trial())

    def outage_of(self, config: Config) -> Outage:
        settings = hash_text(f"{config.writer!r} {config.learn} {config.remote}")
        return self.outage if self.outage.settings == settings else Outage(settings)

    def is_working(self, config: Config) -> bool:
        """Whether a writer is chosen, has passed its trial, and answered when it was last asked."""
        return bool(self.trial_of(config).has_passed) and not self.outage_of(config).failures

    def tokens_left(self, config: Config, now: Minutes) -> int:
        return max(0, config.learn.daily_tokens - self.charged.get(clock.day(now), 0))

    def bills_of(self, store: Store | None) -> Iterator[tuple[str, Bill]]:
        """The bills of one store or of all, each with its day."""
        for day, by_store in self.bills.items():
            for name, bill in by_store.items():
                if store is None or name == store.name:
                    yield day, bill

    def bill_since(self, since: Minutes, store: Store | None = None) -> Bill:
        """The sum from that day on, for one store or for all."""
        total = Bill()
        for day, bill in self.bills_of(store):
            if day >= clock.day(since):
                total.add(bill)
        return total

    def save(self, home: Home) -> None:
        for by_day in (self.bills, self.charged):
            for day in sorted(by_day)[:-KEPT_DAYS]:
                del by_day[day]
        files.write_json(home.file(WRITER_STATE), self, durable=True)


def writer_state(home: Home) -> WriterState:
    return files.read_json(home.file(WRITER_STATE), WriterState)


def writers_error(home: Home) -> str:
    """Why the chosen writer last failed, or "" if it did not. The `learn` job itself never does."""
    state = writer_state(home)
    return state.outage_of(load_config(home)).error if state.outage.failures else ""
