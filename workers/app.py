"""The entry point for Huey's own command: `huey_consumer workers.app.huey`."""

from functools import partial

from helix.home import Home
from workers.consumer import FIRST_LANE, HelixConsumer
from workers.offload import make_runner
from workers.schedule import Schedule

_home = Home()
_schedule = Schedule(_home, make_runner(_home))

huey = _schedule.queues[FIRST_LANE]
huey.create_consumer = partial(HelixConsumer, _schedule)
