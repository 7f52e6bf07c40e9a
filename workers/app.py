"""The entry point for Huey's own command: `huey_consumer workers.app.huey`."""

from functools import partial

from helix.store.home import Home
from workers.consumer import HelixConsumer
from workers.offload import make_runner
from workers.tasks import Tasks

_tasks = Tasks(make_runner(Home()))
huey = _tasks.huey
huey.create_consumer = partial(HelixConsumer, _tasks)
