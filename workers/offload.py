"""Choose where a runner's compute steps run."""

from helix.home import Home
from pipelines.runner import Runner


def make_runner(home: Home) -> Runner:
    return Runner(home)
