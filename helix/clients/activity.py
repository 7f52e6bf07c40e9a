"""Whether a connected client really runs the hooks.

A policy may come from where Helix cannot read it. Its effect still shows, as conversations in
which no hook ran.
"""

from msgspec import Struct

from helix import clock
from helix.clients import transcript_at
from helix.clients.client import Client
from helix.errors import HelixError
from helix.store.files import written_at
from helix.store.home import Home
from helix.store.hook_runs import last_runs
from helix.store.upgrades import build_time

WITNESS = "prompt"  # every client runs this hook in every conversation
LAG_SECONDS = 10  # a client may date a prompt after its hook has answered
TRANSCRIPTS_READ = 5


class Activity(Struct, frozen=True):
    """What a client's hooks have done. Times are in seconds since 1970."""

    title: str
    runs: dict[str, float]  # when each hook last ran
    since: float  # when it was connected, or last ran the prompt hook
    missed: float  # when the latest conversation began, if that was after `since`

    def summary(self) -> str:
        if not self.runs:
            return f"{self.title} has not run any hook yet"
        times = ", ".join(f"{hook} {_age(time)}" for hook, time in self.runs.items())
        return f"{self.title} last ran these hooks: {times}"

    def problems(self) -> list[str]:
        if not self.missed:
            return []
        event = "its prompt hook last ran" if WITNESS in self.runs else "Helix was connected"
        # The session hook runs before a conversation's first prompt, and the others after it.
        others = [
            hook
            for hook, time in self.runs.items()
            if time > (self.since if hook == "session" else self.missed)
        ]
        outcome = f"only these hooks ran: {', '.join(others)}" if others else "no hook ran"
        barred = "the server or the other hooks" if others else "the hooks"
        return [
            f"{self.title} has had conversations since {event}, the latest {_age(self.missed)}, "
            f"but {outcome}. If no setting was named, then a policy that Helix cannot read, "
            f"another project's settings or a command-line option may bar {barred}. "
            "This remark goes once a prompt has reached Helix"
        ]


def activity_of(client: Client) -> Activity | None:
    """What the client's hooks have done, if it is connected."""
    if not (connection := client.connection()):
        return None
    runs = last_runs(Home(connection.home), client.name)
    if WITNESS in runs:
        since = max(written_at(str(connection.file)), runs[WITNESS] + LAG_SECONDS)
    else:  # no hook could run before there was a build, and an earlier one may have kept no record
        since = max(written_at(str(connection.file)), build_time() / 1e9)
    return Activity(client.title, runs, since, _latest_start(client, since))


def _latest_start(client: Client, since: float) -> float:
    """When the latest conversation began, or 0 if none has since then.

    One that was open before does not count, since a client loads its hooks as it starts.
    """
    paths = [path for path in client.transcripts_named("") if written_at(path) > since]
    for path in sorted(paths, key=written_at, reverse=True)[:TRANSCRIPTS_READ]:
        try:
            transcript = transcript_at(path)
        except (OSError, HelixError):  # the doctor's check of capture reports these
            continue
        began = min((exchange.began for exchange in transcript.whole), default=0.0)
        if transcript.has_agent and began > since:
            return began
    return 0.0


def _age(time: float) -> str:
    return clock.age(clock.from_unix(time), clock.now())
