"""What the daemon costs on the corpus once every job has caught up."""

import time

import psutil

from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX_BG
from ops.benchmarks.workers import wait_until_idle

# Whole minutes, since the anchor job looks at the code once in each.
IDLE_SECONDS = 120


def run(bench: Bench) -> None:
    reader, _ = bench.store(bench.corpus())
    daemon = psutil.Popen([HELIX_BG, "daemon", reader.home.path], cwd=bench.scratch)
    try:
        wait_until_idle(reader.home)
        before = sum(daemon.cpu_times()[:4])  # with the programs that it started
        time.sleep(IDLE_SECONDS)
        share = (sum(daemon.cpu_times()[:4]) - before) / IDLE_SECONDS
    finally:
        daemon.terminate()
    print(f"the idle daemon took {share:.2%} of a core (target: 1%)")
