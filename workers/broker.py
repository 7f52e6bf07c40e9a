"""The Redis or Valkey server between a daemon and its remote workers, and what passes through it.

Every key expires, so that no note's text outlasts the work by more than a minute.
"""

import logging
import time
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec
import redis
from huey import Huey
from huey.storage import BlackHoleStorage
from msgspec import Struct

from helix.errors import HelixError
from workers.messages import MsgspecSerializer

STEPS_KEY = "helix.steps"
WORKERS_KEY = "helix.workers"
REPLIES_KEY = "helix.replies."

KEEP_SECONDS = 60
HEARTBEAT_SECONDS = 0.5
SILENCE_SECONDS = 3.0  # a worker with no heartbeat for this long is gone
CONNECT_SECONDS = 1.0
ANSWER_SECONDS = 3.0
POLL_SECONDS = 1

log = logging.getLogger(__name__)


class Reply(Struct, frozen=True):
    """A worker answers twice: when it takes a step, and when it has ended."""

    ticket: int
    worker: str
    state: Literal["taken", "done", "failed"]
    output: bytes = b""


class Broker(BlackHoleStorage):  # type: ignore[misc]
    """Huey's storage: a queue, with no schedule or results. Huey's own keeps a queue for ever."""

    blocking = True

    def __init__(self, name: str, url: str) -> None:
        super().__init__(name)
        self._redis: Any = _client(url)
        self._reachable = True

    def enqueue(self, data: bytes, priority: None = None) -> None:
        self._push(STEPS_KEY, data)

    def dequeue(self) -> bytes | None:
        """A worker outlasts its broker, and reports an outage once."""
        try:
            data = self._pop(STEPS_KEY, POLL_SECONDS)
        except redis.RedisError as error:
            if self._reachable:
                log.warning("%s; waiting for it", explain(error))
            self._reachable = False
            time.sleep(POLL_SECONDS)
            return None
        self._reachable = True
        return data

    def withdraw(self, data: bytes) -> None:
        self._redis.lrem(STEPS_KEY, 1, data)

    def send_reply(self, mailbox: str, reply: Reply) -> None:
        self._push(REPLIES_KEY + mailbox, msgspec.msgpack.encode(reply))

    def next_reply(self, mailbox: str, seconds: float) -> Reply | None:
        data = self._pop(REPLIES_KEY + mailbox, seconds)
        return None if data is None else msgspec.msgpack.decode(data, type=Reply)

    def beat(self, worker: str) -> None:
        now = self._now()
        with self._redis.pipeline() as commands:
            commands.zadd(WORKERS_KEY, {worker: now})
            commands.zremrangebyscore(WORKERS_KEY, 0, now - KEEP_SECONDS)
            commands.expire(WORKERS_KEY, KEEP_SECONDS).execute()

    def workers(self) -> set[str]:
        names = self._redis.zrangebyscore(WORKERS_KEY, self._now() - SILENCE_SECONDS, "+inf")
        return {name.decode(errors="replace") for name in names}

    def _now(self) -> float:
        """The broker's clock is the only one that all the machines share."""
        seconds, microseconds = self._redis.time()
        return float(seconds + microseconds / 1e6)

    def _push(self, key: str, data: bytes) -> None:
        with self._redis.pipeline() as commands:
            commands.rpush(key, data).expire(key, KEEP_SECONDS).execute()

    def _pop(self, key: str, seconds: float) -> bytes | None:
        popped = self._redis.blpop([key], seconds)
        return popped[1] if popped else None


class RemoteHuey(Huey):  # type: ignore[misc]
    """Both ends of the queue. A worker's end is given what to do with each step."""

    storage: Broker

    def __init__(self, url: str, work: Callable[[str, int, str, bytes], None] | None = None):
        super().__init__(
            "helix", results=False, serializer=MsgspecSerializer(), storage_class=Broker, url=url
        )

        def run_step(mailbox: str, ticket: int, step: str, given: bytes) -> None:
            if work:
                work(mailbox, ticket, step, given)

        self._run_step = self.task()(run_step)

    def message(self, mailbox: str, ticket: int, step: str, given: bytes) -> bytes:
        """A step as it stands in the queue. The sender keeps it, to withdraw it by."""
        return bytes(self.serialize_task(self._run_step.s(mailbox, ticket, step, given)))


def explain(error: Exception) -> str:
    """What went wrong, in words of our own: the client's may quote the address or a message."""
    if isinstance(error, redis.AuthenticationError):
        return "the broker refuses the password"
    if isinstance(error, redis.TimeoutError):
        return "the broker does not answer"
    if isinstance(error, redis.ConnectionError):
        cause = getattr(error.__context__, "strerror", None) or "the connection was lost"
        return f"the broker cannot be reached: {cause}"
    return f"the broker gave an unusable answer ({type(error).__name__})"


def _client(url: str) -> redis.Redis:
    url = "redis" + url.removeprefix("valkey") if url.startswith("valkey") else url
    try:
        parts = urlsplit(url)
        # After a bare / ? or # in a password, its first half would be looked up as a host.
        if "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        pool = redis.ConnectionPool.from_url(
            url, socket_connect_timeout=CONNECT_SECONDS, socket_timeout=ANSWER_SECONDS
        )
        pool.connection_class(**pool.connection_kwargs)  # refuses an unknown option now
    except (ValueError, TypeError, redis.RedisError):
        raise HelixError(
            "the broker's address is not usable; write it as rediss://:PASSWORD@HOST:PORT, "
            "with the password percent-encoded"
        ) from None
    return redis.Redis(connection_pool=pool)
