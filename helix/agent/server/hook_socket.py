"""The Unix socket on which a server answers `helix hook` processes.

The server greets first, so that a client never leaves its event with one that is suspended. The
client sends the hook's name with any agent's, its CLAUDE_PROJECT_DIR, its folder, a mark if it
takes the server for its own agent's, and the event, parted by zero bytes. The reply is a plus sign
and the answer, or nothing if the client is to answer by itself.
"""

import asyncio
import contextlib
import errno
import os
import socket
from collections.abc import Callable

from helix.hook_client import ANSWERED, OWN, READY, is_private, socket_folder, socket_prefix
from helix.store import files
from helix.store.layout import matching

Answer = Callable[[list[str], bytes, bool], bytes | None]


class HookSocket:
    """One server's socket. Each has its own, so that the others outlive any one of them."""

    def __init__(self, home: str | None, root: str, answer: Answer) -> None:
        name = f"{socket_prefix(home, root)}.{os.urandom(4).hex()}.{os.getppid()}"
        self._path = f"{socket_folder()}/{name}"
        self._answer = answer

    async def listen(self) -> None:
        folder, name = os.path.split(self._path)
        os.makedirs(folder, 0o700, exist_ok=True)
        if not is_private(folder):
            raise PermissionError(f"{folder} is not this user's alone; hooks will be slower")
        for path in matching(folder, "[!.]*"):
            _remove_if_dead(path)
        # Hidden until it listens, or another server would take it for a dead one's.
        draft = f"{folder}/.{name}"
        self._server = await asyncio.start_unix_server(self._serve, draft)
        os.chmod(draft, 0o600)
        os.rename(draft, self._path)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError):  # the client gave up
            writer.write(READY)
            *header, event = (await reader.read()).split(b"\0", 4)
            fields = [os.fsdecode(field) for field in header]
            said = self._answer(fields[:3], event, fields[3:] == [OWN])
            writer.write(b"" if said is None else ANSWERED + said)


def _remove_if_dead(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(path) == errno.ECONNREFUSED:
            files.remove(path)
