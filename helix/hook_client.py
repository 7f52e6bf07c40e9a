"""The client behind `helix hook`: it hands the event on stdin to the project's running server.

The agent waits for this process at every tool call, so it imports only built-in modules.
`agent/server/hook_socket.py` is the other end, and describes the exchange.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys
from _blake2 import blake2b

LARGEST_EVENT = 32 << 20
STDIN_SECONDS = 1
GREETING_SECONDS = 0.25
ANSWER_SECONDS = 8  # less than the timeout that the plugin gives Claude Code
READY, ANSWERED = b"1", b"+"
OWN = "own"


def socket_folder() -> str:
    """Not in the home, whose path may be longer than the 104 bytes that macOS allows a socket."""
    return f"/tmp/helix-{os.getuid()}"


def is_private(folder: str) -> bool:
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and status.st_mode & 0o170077 == 0o040000


def socket_prefix(home: str | None, root: str) -> str:
    """The prefix of a project's socket names. `home` is the one given as an argument, if any."""
    places = (home, os.environ.get("HELIX_HOME"), "~", root)
    key = [place and os.path.abspath(os.path.expanduser(place)) for place in places]
    folded = ascii([each or "" for each in key]).lower()  # as a Mac's disk ignores case
    return blake2b(folded.encode(), digest_size=8).hexdigest()


class HookTimeout(BaseException):
    """Time is up. No handler catches it, as it is no `Exception`."""


def read_event() -> bytes:
    """Stdin. From here on, `HookTimeout` is raised when the hook's time is over."""
    _give_up_after(STDIN_SECONDS, "stdin was not closed")
    event = sys.stdin.buffer.read(LARGEST_EVENT + 1)
    _give_up_after(ANSWER_SECONDS, "there was no answer")
    return event


def without_agent(words: list[str]) -> tuple[list[str], str]:
    """The other arguments, and the value of `--agent`, if there is one."""
    for place, word in enumerate(words):
        if word == "--agent":
            return words[:place] + words[place + 2 :], "".join(words[place + 1 : place + 2])
        if word.startswith("--agent="):
            return words[:place] + words[place + 1 :], word.partition("=")[2]
    return words, ""


def ask_a_server(words: list[str], agent: str, event: bytes) -> bytes | None:
    """The answer, or None if no server gave one. `words` are the hook and any home."""
    start = os.environ.get("CLAUDE_PROJECT_DIR", "")
    called = " ".join(filter(None, (*words[:1], agent)))
    paths = _sockets(words, start) if 1 <= len(words) <= 2 else []
    # Several agents may work in one project. A socket's name ends in the id of its server's agent.
    agents = (f".{os.getppid()}", f".{os.environ.get('CLAUDE_PID')}")
    for path in sorted(paths, key=lambda path: not path.endswith(agents)):
        mark = OWN if len(paths) == 1 or path.endswith(agents) else ""
        server = _socket.socket(_socket.AF_UNIX)
        try:
            server.settimeout(GREETING_SECONDS)
            server.connect(path)
            if server.recv(1) == READY:
                server.settimeout(None)
                server.sendall(os.fsencode(f"{called}\0{start}\0{os.getcwd()}\0{mark}\0") + event)
                server.shutdown(_socket.SHUT_WR)
                reply = b""
                while more := server.recv(1 << 16):
                    reply += more
                return reply[1:] if reply.startswith(ANSWERED) else None
        except OSError:  # that server is dead, or suspended with its terminal
            continue
        finally:
            server.close()
    return None


def _sockets(words: list[str], start: str) -> list[str]:
    """The socket paths of the nearest served project, from `start` upwards."""
    try:
        names = os.listdir(folder) if is_private(folder := socket_folder()) else []
        here = os.path.realpath(start or ".")
    except OSError:
        return []
    while names:
        prefix = socket_prefix(words[1] if words[1:] else None, here)
        if found := [f"{folder}/{name}" for name in names if name.startswith(prefix)]:
            return found
        if here == (here := os.path.dirname(here)):
            break
    return []


def _give_up_after(seconds: int, cause: str) -> None:
    def give_up(*_: object) -> None:
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))  # logging it may hang as well
        _signal.alarm(2)
        raise HookTimeout(f"{cause} within {seconds} s")

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(seconds)
