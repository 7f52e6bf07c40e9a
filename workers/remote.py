"""A worker for other machines' compute steps: `huey_consumer workers.remote.huey`.

It needs the broker's address and its own models, and opens no store.
"""

import contextlib
import logging
import os
import socket
import sys
import threading
from typing import Any

import msgspec
from redis import RedisError

from helix.config import load_config
from helix.errors import HelixError
from helix.home import Home
from pipelines import autotag, compress, embed
from pipelines.compute import Models, Step
from workers.broker import HEARTBEAT_SECONDS, RemoteHuey, Reply, explain

STEPS: dict[str, Step[Any, Any]] = {job.STEP.name: job.STEP for job in (embed, autotag, compress)}

log = logging.getLogger(__name__)


class RemoteWorker:
    """Each of the consumer's worker threads is announced, and answers, under a name of its own."""

    def __init__(self, home: Home) -> None:
        url = os.environ.get("HELIX_REMOTE_URL") or load_config(home).remote.url
        if not url:
            raise HelixError("no broker to work for; set HELIX_REMOTE_URL or remote.url")
        self.huey = RemoteHuey(url, self._work)
        self.huey.on_startup()(self._announce)
        self._models = Models(lambda: load_config(home))
        self._thread = threading.local()

    def _announce(self) -> None:
        self._thread.name = f"{socket.gethostname()}-{os.urandom(4).hex()}"
        arguments = (self._thread.name, threading.current_thread())
        threading.Thread(target=self._keep_beating, args=arguments, daemon=True).start()

    def _keep_beating(self, name: str, worker: threading.Thread) -> None:
        while worker.is_alive():
            with contextlib.suppress(RedisError):  # the worker itself reports an outage
                self.huey.storage.beat(name)
            worker.join(HEARTBEAT_SECONDS)

    def _work(self, mailbox: str, ticket: int, step: str, given: bytes) -> None:
        broker, name = self.huey.storage, self._thread.name
        try:
            broker.send_reply(mailbox, Reply(ticket, name, "taken"))
            output = self._compute(step, given)
            broker.send_reply(mailbox, Reply(ticket, name, "done" if output else "failed", output))
        except RedisError as error:
            log.warning("%s; the sender will do this step itself", explain(error))

    def _compute(self, name: str, given: bytes) -> bytes:
        """The encoded output, or nothing if the step failed."""
        try:
            step = STEPS[name]
            output = step.compute(self._models, msgspec.msgpack.decode(given, type=step.input))
            return msgspec.msgpack.encode(output)
        except Exception as error:  # whatever it is, the sender must not be left waiting
            expected = isinstance(error, HelixError | msgspec.DecodeError)
            log.warning("cannot run the step %.40r: %s", name, error, exc_info=not expected)
            return b""


try:
    huey = RemoteWorker(Home()).huey
except HelixError as refusal:
    sys.exit(f"helix: {refusal}")  # `huey_consumer` would answer an exception with a second import
