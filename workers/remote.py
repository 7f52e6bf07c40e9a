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

from helix.errors import HelixError
from helix.store.config import load_config
from helix.store.home import Home
from pipelines.runtime.compute import Models, Step
from workers.broker import WORKER, RemoteHuey

HEARTBEAT_SECONDS = 0.5

log = logging.getLogger(__name__)


class RemoteWorker:
    """A worker that runs steps, with a heartbeat for each thread and each task in hand."""

    def __init__(self, home: Home) -> None:
        url = os.environ.get("HELIX_REMOTE_URL") or load_config(home).remote.url
        if not url:
            raise HelixError("no broker to work for; set HELIX_REMOTE_URL or remote.url")
        self.huey = RemoteHuey(url, self._compute)
        self.huey.on_startup()(self._announce)
        self.huey.pre_execute()(self._take)
        self.huey.post_execute("release")(lambda *_: self._running.pop(threading.get_ident()))
        self._models = Models(lambda: load_config(home))
        self._running: dict[int | None, str] = {}  # each thread's task

    def _announce(self) -> None:
        worker = threading.current_thread()
        threading.Thread(target=self._keep_beating, args=(worker,), daemon=True).start()

    def _keep_beating(self, worker: threading.Thread) -> None:
        name = f"{WORKER}{socket.gethostname()}-{os.urandom(4).hex()}"
        while worker.is_alive():
            with contextlib.suppress(RedisError):  # the worker itself reports an outage
                self.huey.storage.beat(name, self._running.get(worker.ident, name))
            worker.join(HEARTBEAT_SECONDS)

    def _take(self, task: Any) -> None:
        self._running[threading.get_ident()] = task.id
        self.huey.storage.beat(task.id)

    def _compute(self, step: Step[Any, Any], given: bytes) -> bytes:
        """The encoded output, or nothing if the step was refused."""
        try:
            output = step.compute(self._models, msgspec.msgpack.decode(given, type=step.input))
        except (HelixError, msgspec.DecodeError) as error:
            log.warning("cannot run the step %s: %s", step.name, error)
            return b""
        return msgspec.msgpack.encode(output)


try:
    huey = RemoteWorker(Home()).huey
except HelixError as refusal:
    sys.exit(f"helix: {refusal}")  # `huey_consumer` would answer an exception with a second import
