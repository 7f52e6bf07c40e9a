"""Wait for a store's lock in short turns, so that a server's other calls go on meanwhile."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from helix.errors import BusyError
from helix.store.lock import LOCK_TIMEOUT_SECONDS

LOCK_TURN_SECONDS = 0.02  # the `lock_timeout` of a writer that is used so

Result = TypeVar("Result")


async def patiently(work: Callable[[], Awaitable[Result]]) -> Result:
    """Do the work, and try again while the store is busy, until the lock's usual timeout."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            return await work()
        except BusyError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(LOCK_TURN_SECONDS / 4)
