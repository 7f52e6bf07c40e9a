"""Kill servers and workers while several servers write, and audit the stores as it goes."""

import itertools
import os
import random
import sys
import time
from collections import Counter

from msgspec import structs

from helix.agent.server.serve import serve
from helix.store.home import Home
from ops.proofs.adoptions import kill_an_adoption
from ops.proofs.clients import Client, Load
from ops.proofs.ledger import Ledger
from ops.proofs.scratch import unfinished_work
from ops.proofs.victims import Victim, load_everything
from pipelines.jobs import JOBS
from pipelines.runtime.job import Workspace
from workers.daemon import run_daemon
from workers.offload import make_runner

WRITERS = 3
PAUSE_SECONDS = 0.05
KILLS_PER_AUDIT = 5
# What is killed, in turn. The number is how far into its disk calls a fuse may reach.
SERVER_TARGETS = {"store": 4, "batch": 4, "edit": 4, "move": 6, "import": 4, "compaction": 16}
WORKER_DISK_CALLS = 6
TARGETS = (*[*SERVER_TARGETS, "adoption"] * 3, "daemon", "daemon", *JOBS)
MEAN_DELAY_SECONDS = 0.03


class KillRun:
    def __init__(self, home: Home, seed: int) -> None:
        self.kills: Counter[str] = Counter()
        self._home, self._chance = home, random.Random(seed)
        self.ledger = Ledger(self._chance)
        self._load = Load(self.ledger, self._chance, PAUSE_SECONDS)
        self._servers: dict[Client, Victim] = {}

    def run(self, kills: int) -> None:
        os.environ["HELIX_AUTOSTART"] = "0"
        load_everything()
        self._daemon = self._start_daemon()
        try:
            for _ in range(WRITERS):
                self._start_server()
            self._load.run_until(lambda: self.ledger.counts["notes acknowledged"] >= 20)
            targets = itertools.cycle(self._chance.sample(TARGETS, len(TARGETS)))
            for number, target in zip(range(kills), targets, strict=False):
                if number % KILLS_PER_AUDIT == 0:
                    self.ledger.audit()
                self._kill(target)
                if number % 100 == 99:
                    print(f"{number + 1} kills, {len(self.ledger.lost)} lost", file=sys.stderr)
                if self.ledger.errors:
                    break
            self._load.drain()
        finally:
            for victim in (self._daemon, *self._servers.values()):
                self._end(victim)
        self.ledger.audit()
        self.ledger.errors += unfinished_work(self._home)
        self.ledger.audit()
        self.ledger.audit(rescan=True)

    def _kill(self, target: str) -> None:
        if target in SERVER_TARGETS:
            self._kill_server(target)
        elif target == "adoption":
            what, faults = kill_an_adoption(self._chance)
            self.ledger.errors += faults
            self.kills[what] += 1
        elif target == "daemon":
            self._load.run_for(self._chance.uniform(0, 10 * MEAN_DELAY_SECONDS))
            self._end(self._daemon)
            self._daemon = self._start_daemon()
            self.kills["the daemon"] += 1
        else:
            worker = Victim(lambda victim: self._repeat_job(victim, target))
            try:
                self._load.run_until(lambda: worker.has_begun() or worker.is_dead())
                self._strike(worker, WORKER_DISK_CALLS)
            finally:
                self._end(worker)
            self.kills[f"the {target} job"] += 1

    def _kill_server(self, kind: str) -> None:
        client = self._chance.choice(self._load.clients)
        client.only = kind
        if kind in ("edit", "move"):
            self.ledger.audit()  # which finds the notes that are free to be changed
        self._load.run_until(lambda: client.ended or (client.call and client.call.kind == kind))
        self._strike(self._servers[client], SERVER_TARGETS[kind])
        self._end(self._servers.pop(client))
        self._load.run_until(lambda: client.ended, calling=False)
        self.kills[f"a server, in {kind if client.call else 'the moment after a reply'}"] += 1
        self._load.clients.remove(client)
        client.close()
        self._start_server()

    def _strike(self, victim: Victim, disk_calls: int) -> None:
        if self._chance.random() < 0.5:
            victim.light_fuse(self._chance.randint(1, disk_calls))
            self._load.run_until(lambda: victim.is_dead() or self.ledger.errors)
        else:
            self._load.run_for(self._chance.expovariate(1 / MEAN_DELAY_SECONDS))

    def _end(self, victim: Victim) -> None:
        if not victim.kill():
            self.ledger.errors.append(f"process {victim.pid} ended by itself")

    def _start_server(self) -> None:
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        victim = Victim(lambda _: serve(None), its_input, its_output)
        os.close(its_input)
        os.close(its_output)
        client = Client(victim.pid, requests, replies, self.ledger)
        self._servers[client] = victim
        self._load.clients.append(client)

    def _start_daemon(self) -> Victim:
        return Victim(lambda _: run_daemon(self._home))

    def _repeat_job(self, victim: Victim, name: str) -> None:
        """What `helix-bg one-shot --force` does for one job, over and over."""

        def announced(workspace: Workspace) -> int:
            victim.begin()
            return JOBS[name].run(workspace)

        job, runner = structs.replace(JOBS[name], run=announced), make_runner(self._home)
        for store in itertools.cycle(reversed(self._home.all_stores())):
            if not runner.run(job, store, force=True):
                time.sleep(0.01)  # the daemon is running it
