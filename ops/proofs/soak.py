"""Long runs with no fault, on servers that are started as programs, and on their daemon."""

import contextlib
import os
import random
import subprocess
import sys
from collections.abc import Iterator

from helix.store.home import Home
from helix.store.status import daemon_status
from ops.proofs.clients import Client, Load
from ops.proofs.ledger import Ledger
from ops.proofs.scratch import unfinished_work

PAUSE_SECONDS = 0.5
AUDIT_SECONDS = 10
SAMPLES = 10


def soak(home: Home, seed: int, servers: int, seconds: int) -> Ledger:
    """Every server stores, edits, searches and compacts."""
    with _running(home, seed, servers) as (ledger, load):
        for elapsed in range(0, seconds, AUDIT_SECONDS):
            load.run_for(min(AUDIT_SECONDS, seconds - elapsed))
            ledger.audit()
    return ledger


def rounds(home: Home, seed: int, count: int) -> tuple[Ledger, list[float]]:
    """One server stores and searches. Gives its resident memory after each tenth, in MiB."""
    sizes = []
    with _running(home, seed, 1) as (ledger, load):
        [client] = load.clients
        for _ in range(SAMPLES):
            for kind in ("store", "search") * (count // SAMPLES):
                client.start(ledger.call(kind))
                load.drain()
            sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(client.pid)])))
    return ledger, [size / 1024 for size in sizes]


@contextlib.contextmanager
def _running(home: Home, seed: int, servers: int) -> Iterator[tuple[Ledger, Load]]:
    os.environ["HELIX_AUTOSTART"] = "1"
    chance = random.Random(seed)
    ledger = Ledger(chance)
    load = Load(ledger, chance, PAUSE_SECONDS)
    with contextlib.ExitStack() as running:
        for _ in range(servers):
            command, pipe = [sys.executable, "-P", "-m", "helix", "serve"], subprocess.PIPE
            server = running.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
            running.callback(server.kill)
            assert server.stdin and server.stdout
            pipes = (server.stdin.fileno(), server.stdout.fileno())
            load.clients.append(Client(server.pid, *pipes, ledger))
        load.drain()
        load.run_until(lambda: daemon_status(home), calling=False)
        yield ledger, load
        load.drain()
        ledger.errors += [f"server {c.pid} ended by itself" for c in load.clients if c.ended]
        if not daemon_status(home):
            ledger.errors.append("the daemon ended by itself")
    ledger.errors += unfinished_work(home)
    ledger.audit(rescan=True)
