"""Stdin and stdout for the SDK's stdio transport, on the event loop itself.

The SDK's own hand every line to a thread and back, which is a third of a call's time. They also
drop the requests that are still waiting when stdin closes.
"""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Callable

import msgspec

CHUNK_BYTES = 1 << 16
# After stdin closes, how long the next reply is waited for. A write may be waiting for its lock.
LAST_REPLY_SECONDS = 35.0


class _Params(msgspec.Struct, rename="camel"):
    request_id: int | str | None = None  # of a request that is cancelled, and gets no reply


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    params: _Params | None = None


class Pipes:
    """Stdin and stdout, taken over so that nothing that a library prints can reach the client."""

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if not os.isatty(self._output):
            os.set_blocking(self._output, False)  # a client may send much before it reads
        self._unanswered: set[int | str | None] = set()
        self._answered = asyncio.Event()

    async def __aiter__(self) -> AsyncIterator[str]:
        loop = asyncio.get_running_loop()
        pieces: list[bytes] = []
        while chunk := await self._read(loop):
            *lines, rest = chunk.split(b"\n")
            for line in lines:
                yield self._request(b"".join((*pieces, line)))
                pieces = []
            pieces.append(rest)
        if last := b"".join(pieces).strip():
            yield self._request(last)
        await self._last_replies()

    async def write(self, line: str) -> None:
        loop = asyncio.get_running_loop()
        rest = memoryview(line.encode("utf-8", "replace"))
        while rest:
            try:
                rest = rest[os.write(self._output, rest) :]
            except BlockingIOError:
                await _ready(self._output, loop.add_writer, loop.remove_writer)
        self._unanswered.discard(_message(line).id)
        self._answered.set()

    async def flush(self) -> None:
        """Do nothing, since nothing is buffered."""

    async def _read(self, loop: asyncio.AbstractEventLoop) -> bytes:
        await _ready(self._input, loop.add_reader, loop.remove_reader)
        return os.read(self._input, CHUNK_BYTES)

    def _request(self, line: bytes) -> str:
        text = line.decode("utf-8", "replace")
        message = _message(text)
        if message.method and message.id is not None:
            self._unanswered.add(message.id)
        elif message.params:
            self._unanswered.discard(message.params.request_id)
        return text

    async def _last_replies(self) -> None:
        while self._unanswered:
            self._answered.clear()
            try:
                await asyncio.wait_for(self._answered.wait(), LAST_REPLY_SECONDS)
            except TimeoutError:
                return


def _message(line: str) -> _Message:
    try:
        return msgspec.json.decode(line, type=_Message)
    except (msgspec.DecodeError, RecursionError):  # the SDK says what is wrong with it
        return _Message()


async def _ready(fd: int, watch: Callable[..., None], unwatch: Callable[[int], bool]) -> None:
    mode = os.fstat(fd).st_mode
    # A file or /dev/null is always ready. epoll refuses to watch one, and kqueue fails or hangs.
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or os.isatty(fd)):
        return
    ready = asyncio.Event()
    watch(fd, ready.set)
    try:
        await ready.wait()
    finally:
        unwatch(fd)
