"""Send one job's steps to remote workers, and take back those that they will not finish."""

import contextlib
import itertools
import logging
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

import msgspec
from redis import RedisError

from pipelines.compute import Input, Output, Step
from workers.broker import RemoteHuey, Reply, explain

STEPS_PER_WORKER = 2  # one in hand and one in the queue, so that no worker waits for the network
LOOK_SECONDS = 0.25
PICKUP_SECONDS = 2.0
LONGEST_STEP_SECONDS = 120.0
MOST_FAILURES = 3  # in a row

log = logging.getLogger(__name__)


@dataclass
class Errand(Generic[Input]):
    given: Input
    message: bytes
    since: float  # when it was sent, or taken
    worker: str = ""


class Errands(Generic[Input, Output]):
    """The steps in flight. `trouble` says why the workers were given up on, if they were."""

    def __init__(self, huey: RemoteHuey, step: Step[Input, Output]) -> None:
        self.trouble = ""
        self._huey = huey
        self._broker = huey.storage
        self._step = step
        self._mailbox = os.urandom(16).hex()
        self._tickets = itertools.count()
        self._out: dict[int, Errand[Input]] = {}
        self._last_news = time.monotonic()
        self._failures = 0

    def run(self, inputs: Iterator[Input]) -> Iterator[tuple[Input, Output | None]]:
        """Each input drawn, with its checked result or None. It draws only while workers serve."""
        try:
            while not self.trouble and (workers := self._broker.workers()):
                room = max(0, STEPS_PER_WORKER * len(workers) - len(self._out))
                for given in itertools.islice(inputs, room):
                    self._send(given)
                if not self._out:
                    break
                if reply := self._broker.next_reply(self._mailbox, LOOK_SECONDS):
                    yield from self._receive(reply)
                yield from self._take_back(workers)
        except (RedisError, msgspec.DecodeError, UnicodeDecodeError) as error:
            self.trouble = explain(error)
        else:
            # A broker at fault is not asked for this: it would cost a second timeout.
            with contextlib.suppress(RedisError):
                for errand in self._out.values():
                    self._broker.withdraw(errand.message)
        yield from ((errand.given, None) for errand in self._out.values())

    def _send(self, given: Input) -> None:
        ticket, encoded = next(self._tickets), msgspec.msgpack.encode(given)
        message = self._huey.message(self._mailbox, ticket, self._step.name, encoded)
        self._out[ticket] = Errand(given, message, time.monotonic())
        self._broker.enqueue(message)

    def _receive(self, reply: Reply) -> Iterator[tuple[Input, Output | None]]:
        if not (errand := self._out.get(reply.ticket)):
            return  # it was taken back
        self._last_news = time.monotonic()
        if reply.state == "taken":
            errand.worker, errand.since = reply.worker, self._last_news
            return
        del self._out[reply.ticket]
        output = self._checked(errand.given, reply)
        if output is not None:
            self._failures = 0
        elif reply.state == "failed":
            self._count_failure(f"the worker {reply.worker!r:.80} failed; see its log")
        else:
            self._count_failure(f"a result of {reply.worker!r:.80} does not fit; check its model")
        yield errand.given, output

    def _checked(self, given: Input, reply: Reply) -> Output | None:
        try:
            output = msgspec.msgpack.decode(reply.output, type=self._step.output)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None
        return output if self._step.fits(given, output) else None

    def _take_back(self, workers: set[str]) -> Iterator[tuple[Input, None]]:
        """Huey delivers at most once, so only the sender can notice that a step was lost."""
        now = time.monotonic()
        # While a worker is busy with one of our steps, the others have a reason to wait.
        served = any(errand.worker in workers for errand in self._out.values())
        stalled = not served and now - self._last_news > PICKUP_SECONDS
        for ticket, errand in list(self._out.items()):
            if errand.worker and errand.worker not in workers:
                log.warning("the worker %.80r is gone; its step is done here", errand.worker)
            elif errand.worker and now - errand.since > LONGEST_STEP_SECONDS:
                self.trouble = f"the worker {errand.worker!r:.80} is stuck"
            elif not errand.worker and stalled and now - errand.since > PICKUP_SECONDS:
                self._broker.withdraw(errand.message)
                self._count_failure("no worker is free")
            else:
                continue
            del self._out[ticket]
            yield errand.given, None

    def _count_failure(self, cause: str) -> None:
        self._failures += 1
        if self._failures >= MOST_FAILURES:
            self.trouble = cause
        elif self._failures == 1:
            log.warning("a step of %s is done here: %s", self._step.name, cause)
