"""Every job, in the order in which one builds on another."""

from pipelines import (
    anchor,
    autotag,
    compress,
    coupling,
    embed,
    enrich,
    evolve,
    insights,
    reindex,
    relate,
    snapshot,
)

_IN_ORDER = (
    reindex.JOB,
    embed.JOB,
    anchor.JOB,
    coupling.JOB,
    evolve.JOB,
    autotag.JOB,
    relate.JOB,
    compress.JOB,
    insights.JOB,
    snapshot.JOB,
    enrich.JOB,
)
JOBS = {job.name: job for job in _IN_ORDER}
