"""Send one job's steps to remote workers, and take back those that they will not finish."""

import contextlib
import itertools
import logging
import time
from collections.abc import Iterator
from typing import Generic

import msgspec
from msgspec import Struct
from redis import RedisError

from pipelines.runtime.compute import Input, Output, Step
from workers.broker import RemoteHuey, explain

STEPS_PER_WORKER = 2  # one in hand and one in the queue, so that no worker waits for the network
POLL_SECONDS = 0.05
PICKUP_SECONDS = 2.0
LONGEST_STEP_SECONDS = 120.0
MOST_FAILURES = 3  # in a row

log = logging.getLogger(__name__)


class _Sent(Struct, Generic[Input]):
    given: Input
    message: bytes  # as it stands in the queue
    since: float  # when it was sent, or taken
    taken: bool = False


class InFlight(Generic[Input, Output]):
    """The tasks that were sent. `failure` says why the workers were given up on, if they were."""

    def __init__(self, huey: RemoteHuey, step: Step[Input, Output]) -> None:
        self.failure = ""
        self._huey = huey
        self._step = step
        self._sent: dict[str, _Sent[Input]] = {}  # by task id
        self._last_served = time.monotonic()
        self._failures = 0

    def run(self, inputs: Iterator[Input]) -> Iterator[tuple[Input, Output | None]]:
        """Give each input with its checked result or None. Inputs are drawn while workers serve."""
        broker = self._huey.storage
        try:
            while not self.failure and (workers := broker.workers()):
                room = max(0, STEPS_PER_WORKER * len(workers) - len(self._sent))
                for given in itertools.islice(inputs, room):
                    self._send(given)
                if not self._sent:
                    break
                time.sleep(POLL_SECONDS)
                yield from self._settled(broker.alive())
        except (RedisError, msgspec.DecodeError, UnicodeDecodeError) as error:
            self.failure = explain(error)
        else:
            # A broker at fault is not asked for this: it would cost a second timeout.
            with contextlib.suppress(RedisError):
                for sent in self._sent.values():
                    broker.withdraw(sent.message)
        yield from ((sent.given, None) for sent in self._sent.values())

    def _send(self, given: Input) -> None:
        task = self._huey.steps[self._step.name].s(msgspec.msgpack.encode(given))
        self._sent[task.id] = _Sent(given, self._huey.serialize_task(task), time.monotonic())
        self._huey.enqueue(task)

    def _settled(self, alive: set[str]) -> Iterator[tuple[Input, Output | None]]:
        now = time.monotonic()
        if not alive.isdisjoint(self._sent):  # the others then have a reason to wait
            self._last_served = now
        for task_id, sent in list(self._sent.items()):
            if (result := self._huey.result(task_id)) is not None:
                self._last_served = now
                yield self._sent.pop(task_id).given, self._checked(sent.given, result)
            elif self._is_lost(sent, task_id in alive, now):
                yield self._sent.pop(task_id).given, None

    def _is_lost(self, sent: _Sent[Input], running: bool, now: float) -> bool:
        if running and not sent.taken:
            sent.taken, sent.since = True, now
        elif sent.taken and not running:
            log.warning("a worker is gone; its step is done here")
            return True
        elif sent.taken and now - sent.since > LONGEST_STEP_SECONDS:
            self.failure = "a worker is stuck"
        elif not sent.taken and now - max(sent.since, self._last_served) > PICKUP_SECONDS:
            self._huey.storage.withdraw(sent.message)
            self._count_failure("no worker is free")
            return True
        return False

    def _checked(self, given: Input, result: bytes) -> Output | None:
        with contextlib.suppress(
            msgspec.DecodeError, UnicodeDecodeError, RecursionError, TypeError
        ):
            output = msgspec.msgpack.decode(result, type=self._step.output)
            if self._step.fits(given, output):
                self._failures = 0
                return output
        unfit = "a worker's result does not fit; check its model"
        self._count_failure(unfit if result else "a worker failed; see its log")
        return None

    def _count_failure(self, cause: str) -> None:
        self._failures += 1
        if self._failures >= MOST_FAILURES:
            self.failure = cause
        elif self._failures == 1:
            log.warning("a step of %s is done here: %s", self._step.name, cause)
