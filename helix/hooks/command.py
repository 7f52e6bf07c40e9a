"""`helix hook TYPE [DIR]`: answer one event from the index, with no server, and exit 0."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`
import os

from helix.disk.files import write_all
from helix.errors import HelixError
from helix.home import Home
from helix.hooks.dispatch import answer
from helix.hooks.errorlog import log_error
from helix.hooks.event import parse_event
from helix.hooks.table import HOOKS
from helix.limits import MIB
from helix.memory import open_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

LARGEST_EVENT = 32 * MIB
STDIN_SECONDS = 1
ANSWER_SECONDS = 8  # less than the timeout that the plugin gives Claude Code


def run_hook(argv: list[str]) -> NoReturn:
    """Any other exit code shows as an error in Claude Code, and 2 blocks the agent."""
    words = [word.removeprefix("--dir=") for word in argv if word != "--dir"]
    name = next((word for word in words if word in HOOKS), "")
    folder = next((word for word in words if name and word != name and word[:1] != "-"), None)
    try:
        if not name:
            raise HelixError(f"the type must be one of {', '.join(HOOKS)}")
        _give_up_after(STDIN_SECONDS, "stdin was not closed", name, folder)
        text = _read_stdin()
        _give_up_after(ANSWER_SECONDS, "there was no answer", name, folder)
        event = parse_event(text)
        start = os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd")
        said = answer(open_memory(folder, start, hurried=True), HOOKS[name], event)
        if said:
            write_all(1, f"{said}\n".encode("utf-8", "replace"))
    except BaseException as error:  # noqa: BLE001 - a hook must never break the agent
        log_error(Home(folder), name or "hook", error)
        if os.isatty(2):  # a person is trying it by hand
            write_all(2, f"helix hook: {error}\n".encode("utf-8", "replace"))
    finally:
        os._exit(0)  # tearing the interpreter down would only add to the wait


def _give_up_after(seconds: int, cause: str, name: str, folder: str | None) -> None:
    def give_up(*_: object) -> None:
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))  # the log may hang as well
        _signal.alarm(1)
        log_error(Home(folder), name, HelixError(f"{cause} within {seconds} s"))
        os._exit(0)

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(seconds)


def _read_stdin() -> str:
    chunks, size = [], 0
    while chunk := os.read(0, MIB // 16):
        chunks.append(chunk)
        if (size := size + len(chunk)) > LARGEST_EVENT:
            raise HelixError(f"the event is larger than {LARGEST_EVENT // MIB} MiB")
    return b"".join(chunks).decode("utf-8", "replace")
