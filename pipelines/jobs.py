"""Every job, in the order in which one builds on another."""

from importlib import import_module
from importlib.util import find_spec

from pipelines.job import Job

_MODULES = (
    "reindex",
    "embed",
    "anchor",
    "coupling",
    "evolve",
    "autotag",
    "relate",
    "compress",
    "insights",
    "snapshot",
    "enrich",
)
_FOUND = [
    import_module(f"pipelines.{name}").JOB for name in _MODULES if find_spec(f"pipelines.{name}")
]
JOBS: dict[str, Job] = {job.name: job for job in _FOUND}
