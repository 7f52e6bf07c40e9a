"""What a job is, and what it is given to work with."""

import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from helix.clock import Minutes
from helix.home import LOG
from helix.index.view import View
from helix.memory import Memory
from pipelines.compute import Compute, Models

# Each lane has a queue and a worker of its own, so that no job waits for one in another.
Lane = Literal["index", "embed", "spiral", "web"]


class Workspace(Struct, frozen=True):
    """One store, freshly read, for one run of a job."""

    memory: Memory
    models: Models
    compute: Compute
    deadline: float  # on the monotonic clock
    stopping: Callable[[], bool]

    @property
    def view(self) -> View:
        return self.memory.views[0]

    def out_of_time(self) -> bool:
        """When true, commit what is done and return the backlog: the job will be run again."""
        return self.stopping() or time.monotonic() >= self.deadline


class Job(Struct, frozen=True):
    """`run` works out what is left from the store's files, and returns how much still is.

    It must be safe to run twice, and to kill. The job is due when a file that it `reads` or
    `writes` has changed, or the settings have, when it left a backlog, and `every` so often.
    """

    name: str
    run: Callable[[Workspace], int]
    lane: Lane = "spiral"
    reads: tuple[str, ...] = (LOG,)
    writes: tuple[str, ...] = ()
    reads_code: bool = False  # it looks at the project's files, so a one-shot always runs it
    every: Minutes | None = None
    rest_seconds: float = 0.0  # the daemon's pause between runs, so that changes coalesce
