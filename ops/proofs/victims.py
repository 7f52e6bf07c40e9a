"""Real servers and workers that are cheap to kill: forks of a process that has loaded it all."""

import gc
import mmap
import os
import pkgutil
import random
import signal
import stat
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

import helix
from helix.index.embedding import model
from helix.index.embedding.record import read_record
from helix.store.config import Embedding

DISK_CALLS = ("write", "fsync", "ftruncate", "replace", "unlink")


def load_everything() -> None:
    for module in pkgutil.walk_packages(helix.__path__, "helix."):
        if module.name.startswith(("helix.agent", "helix.inject", "helix.search")):
            import_module(module.name)
    # With one thread the model has no pool, and so survives a fork.
    embedder = model.Embedder(read_record(Embedding().model), threads=1)
    model.Embedder = lambda *_: embedder  # type: ignore[assignment, misc]


class Victim:
    """A child process. Random moments seldom fall between two disk calls, so it has a fuse too."""

    def __init__(self, work: Callable[["Victim"], object], *stdio: int) -> None:
        self._shared = mmap.mmap(-1, 2)  # the disk calls left on the fuse; whether work has begun
        self._status: int | None = None
        self.pid = os.fork()
        if not self.pid:
            self._live(work, stdio)

    def light_fuse(self, disk_calls: int) -> None:
        """It will kill itself just before that disk call, halfway through it, or just after."""
        self._shared[0] = disk_calls

    def begin(self) -> None:
        self._shared[1] = True

    def has_begun(self) -> bool:
        return bool(self._shared[1])

    def is_dead(self) -> bool:
        if self._status is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self._status = os.waitstatus_to_exitcode(ended[1])
        return self._status is not None

    def kill(self) -> bool:
        """False if it had ended in some other way."""
        if not self.is_dead():
            os.kill(self.pid, signal.SIGKILL)
            self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self._status == -signal.SIGKILL

    def _live(self, work: Callable[["Victim"], object], stdio: tuple[int, ...]) -> NoReturn:
        try:
            for number, fd in enumerate(stdio):
                os.dup2(fd, number)
            gc.freeze()  # the parent's garbage would close numbers that are in use again by then
            os.closerange(3, 256)
            for name in DISK_CALLS:
                setattr(os, name, self._fused(name, getattr(os, name)))
            work(self)
        except BaseException:  # noqa: BLE001 - a fork must never return into its parent's code
            traceback.print_exc()
        os._exit(1)

    def _fused(self, name: str, disk_call: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            on_disk = name != "write" or stat.S_ISREG(os.fstat(arguments[0]).st_mode)
            if on_disk and (left := self._shared[0]):
                self._shared[0] = left - 1
                if left == 1:
                    _die_in(name, disk_call, arguments)
            return disk_call(*arguments, **options)

        return call


def _die_in(name: str, disk_call: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    try:
        if name == "write":
            fd, data = arguments
            disk_call(fd, data[: random.randint(0, len(data))])
        elif random.random() < 0.5:
            disk_call(*arguments)
    finally:
        os.kill(os.getpid(), signal.SIGKILL)
