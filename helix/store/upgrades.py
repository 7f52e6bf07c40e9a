"""What a running Helix knows of its own build, and of the folder that `ops/install` made for it.

The installer puts each build in `builds/NAME`, and never changes one. Its docstring has the layout.
"""

import functools
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

import helix
from helix.store.files import read_json, stamp_of
from helix.store.lock import is_held

PACKAGES = ("helix", "pipelines", "workers")


class _SetupState(Struct, frozen=True):
    """What `ops/plugin/first_run.py` records of its last attempt."""

    status: str = ""
    is_done: bool = False


@functools.cache
def build_time() -> int:
    """When the installed code last changed. An upgrade need not raise the version."""
    installed = Path(helix.__file__).parents[1]
    sources = (path for name in PACKAGES for path in (installed / name).rglob("*.py"))
    return max(stamp_of(str(path))[2] for path in sources)


def lasting_programs() -> Path | None:
    """The folder whose programs lead to the current build, if `ops/install` made this one."""
    folder = _installation()
    return folder / "venv/bin" if folder else None


def remove_unused_builds() -> None:
    """Have the installer remove the earlier builds from which nothing runs any more."""
    if folder := _installation():
        subprocess.run([sys.executable, "-I", folder / "install", "--tidy"], capture_output=True)


def unfinished_setup() -> str:
    """Why the marketplace's plugin has no build of its own version yet, or "" if none is known."""
    if not (folder := _installation()):
        return ""
    state = read_json(str(folder / "setup.json"), _SetupState)
    if state.is_done or not state.status:
        return ""
    if is_held(str(log := folder / "setup.log")):
        return f"a new build is being made; the log is {log}"
    return state.status


def _installation() -> Path | None:
    builds = Path(sys.prefix).parent
    is_ours = builds.name == "builds" and builds.with_name("current").is_symlink()
    return builds.parent if is_ours else None
