"""Each unit's command is run as its service manager would run it, in a scratch HOME."""

import configparser
import plistlib
from pathlib import Path

import pytest

from tests.support.processes import BIN, run

UNITS = Path(__file__).parents[2] / "ops/units"


def start(name, home):
    (home / ".local/share/helix-kb/venv").mkdir(parents=True)
    (home / ".local/share/helix-kb/venv/bin").symlink_to(BIN)
    (home / "Library/Logs").mkdir(parents=True)
    if name.endswith(".plist"):
        command = plistlib.loads((UNITS / name).read_bytes())["ProgramArguments"]
    else:
        unit = configparser.ConfigParser(interpolation=None)
        unit.read(UNITS / name)
        command = [word.replace("%h", str(home)) for word in unit["Service"]["ExecStart"].split()]
    return run(*command, check=False, cwd="/", env={"HOME": str(home), "PATH": "/usr/bin:/bin"})


@pytest.mark.parametrize("name", ["helix-daemon.service", "helix.daemon.plist"])
def test_an_idle_daemon_ends_in_success_so_that_it_is_not_restarted(name, user_home):
    (user_home / ".helix-kb/config.toml").write_text("[daemon]\nidle_minutes = 0.001\n")
    assert start(name, user_home).returncode == 0
    assert (user_home / ".helix-kb/daemon.log").exists()


@pytest.mark.parametrize("name", ["helix-worker.service", "helix.worker.plist"])
def test_a_worker_with_no_address_says_so_in_one_line(name, user_home):
    done = start(name, user_home)
    said = done.stderr or (user_home / "Library/Logs/helix-worker.log").read_text()
    assert (done.returncode, said.count("\n")) == (1, 1)
    assert "HELIX_REMOTE_URL" in said
