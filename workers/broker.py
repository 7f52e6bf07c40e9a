"""The Huey between a daemon and its remote workers, on a Redis or Valkey server.

Every key expires, so that no note's text outlasts the work by more than a minute.
"""

import logging
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import redis
from huey import Huey
from huey.storage import RedisExpireStorage

from helix.errors import HelixError
from pipelines.jobs import STEPS
from pipelines.runtime.compute import Step
from workers.messages import MsgspecSerializer

HEARTBEATS_KEY = "helix.heartbeats"
WORKER = "worker:"  # the other heartbeats are the ids of the tasks that workers have in hand
KEEP_SECONDS = 60
SILENCE_SECONDS = 3.0  # what has had no heartbeat for this long is gone
CONNECT_SECONDS = 1.0
ANSWER_SECONDS = 3.0

log = logging.getLogger(__name__)


class Broker(RedisExpireStorage):  # type: ignore[misc]
    """Huey's Redis storage, with a queue that expires as the results do, and with heartbeats.

    Huey delivers at most once, and cannot tell whether a worker or a task is still alive.
    """

    _reachable = True

    def enqueue(self, data: bytes, priority: None = None) -> None:
        with self.conn.pipeline() as commands:
            commands.lpush(self.queue_key, data).expire(self.queue_key, KEEP_SECONDS).execute()

    def dequeue(self) -> Any:
        """Take the next task. A worker outlasts its broker, and reports an outage once."""
        was_reachable = self._reachable
        self._reachable = True
        try:
            return super().dequeue()
        except redis.RedisError as error:
            if was_reachable:
                log.warning("%s; waiting for it", explain(error))
            self._reachable = False
            time.sleep(self.read_timeout)
            return None

    def withdraw(self, data: bytes) -> None:
        """Take a task out of the queue. Huey's `revoke` would leave its text there."""
        self.conn.lrem(self.queue_key, 1, data)

    def beat(self, *names: str) -> None:
        now = self._now()
        with self.conn.pipeline() as commands:
            commands.zadd(HEARTBEATS_KEY, dict.fromkeys(names, now))
            commands.zremrangebyscore(HEARTBEATS_KEY, 0, now - KEEP_SECONDS)
            commands.expire(HEARTBEATS_KEY, KEEP_SECONDS).execute()

    def alive(self) -> set[str]:
        names = self.conn.zrangebyscore(HEARTBEATS_KEY, self._now() - SILENCE_SECONDS, "+inf")
        return {name.decode(errors="replace") for name in names}

    def workers(self) -> set[str]:
        return {name for name in self.alive() if name.startswith(WORKER)}

    def _now(self) -> float:
        """The broker's time, since that is the only clock that all the machines share."""
        seconds, microseconds = self.conn.time()
        return float(seconds + microseconds / 1e6)


class RemoteHuey(Huey):  # type: ignore[misc]
    """The Huey of both ends, with a task for each step. A worker's end is given the `work`."""

    storage: Broker

    def __init__(
        self, url: str, work: Callable[[Step[Any, Any], bytes], bytes] = lambda step, given: b""
    ) -> None:
        super().__init__(
            "helix",
            serializer=MsgspecSerializer(),
            storage_class=Broker,
            connection_pool=_connection_pool(url),
            expire_time=KEEP_SECONDS,
        )

        def register(step: Step[Any, Any]) -> Any:
            return self.task(name=step.name)(lambda given: work(step, given))

        self.steps = {step.name: register(step) for step in STEPS}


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


def _connection_pool(url: str) -> redis.ConnectionPool:
    if url.startswith("valkey"):
        url = "redis" + url.removeprefix("valkey")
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
    return pool
