"""The queues, the watcher, the schedule and the daemon that run the jobs."""

import sys
from importlib import import_module

# Huey imports redis wherever it is installed: 13 MB in every daemon, for storages that Helix does
# not use. Hidden for that moment, redis is loaded by `broker.py` alone, once `remote.url` is set.
if "redis" not in sys.modules:
    sys.modules["redis"] = None  # type: ignore[assignment]
    import_module("huey")
    del sys.modules["redis"]
