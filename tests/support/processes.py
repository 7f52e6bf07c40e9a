"""Helix's real programs, and the official MCP client, for tests that are not async."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

BIN = Path(sys.executable).parent
HELIX = str(BIN / "helix")
HELIX_BG = str(BIN / "helix-bg")
KILLED = """
import importlib, itertools, os, signal, sys
calls = itertools.count(int(sys.argv.pop(1)), -1)
program = importlib.import_module(sys.argv.pop(1))
def dying(real):
    def call(*arguments, **options):
        if not next(calls):
            if real.__name__ == "write":
                real(arguments[0], arguments[1][: len(arguments[1]) // 2])
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*arguments, **options)
    return call
for name in ("write", "replace", "unlink", "ftruncate"):
    setattr(os, name, dying(getattr(os, name)))
program.main()
"""


def run(program, *arguments, check=True, **options):
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not (check and done.returncode), f"{command} failed: {done.stdout}{done.stderr}"
    return done


def helix(*arguments, **options):
    return run(HELIX, *arguments, **options)


def helix_bg(*arguments, **options):
    return run(HELIX_BG, *arguments, **options)


def killed_in_call(number, module, *arguments):
    """Run a program, and kill it in its Nth call that changes the disk. A write is half done."""
    return run(sys.executable, "-c", KILLED, number, module, *arguments, check=False)


def ids_in(text):
    return re.findall(r"#([0-9a-z]{8})\b", text)


def wait_for(condition, seconds=60):
    """Poll until the condition gives something true. The limit only guards against a hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Session:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def result(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def __call__(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refusal(self, tool, /, **arguments):
        """The text of a call that must be refused."""
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextlib.contextmanager
def server(*arguments, cwd=None, env=None, program=HELIX):
    """`helix serve`, with the official client connected to it."""
    parameters = StdioServerParameters(
        command=str(program),
        args=["serve", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(parameters)) as client,
    ):
        yield Session(portal, client)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    """A port of the loopback address, for a server that has to be told one."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
