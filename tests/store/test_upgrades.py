import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import helix
from helix.store.status import daemon_status
from helix.store.uninstall import remove_derived_files
from helix.store.upgrades import PACKAGES, build_time
from tests.support.processes import HELIX, run, wait_for


@pytest.fixture
def install(tmp_path):
    """A copy of the code, which a test can upgrade."""
    for name in PACKAGES:
        shutil.copytree(Path(helix.__file__).parents[1] / name, tmp_path / "install" / name)
    return tmp_path / "install"


def test_a_later_build_of_the_same_version_takes_over_from_the_daemon(reader, install):
    for source in install.rglob("*.py"):
        os.utime(source, (0, 0))
    command = (sys.executable, "-P", "-m", "workers", "daemon")
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(install)}) as old:
        wait_for(lambda: (status := daemon_status(reader.home)) and status.pid == old.pid)
        run(HELIX, "store", "A note", "--terse", env=os.environ | {"HELIX_AUTOSTART": "1"})
        assert old.wait() == 0
    wait_for(lambda: (status := daemon_status(reader.home)) and status.build == build_time())
    assert "running already" in run(*command, env=os.environ | {"PYTHONPATH": str(install)}).stderr


def test_the_folder_that_once_kept_an_old_server_from_compacting_does_no_harm(reader, call):
    call("store", text="one", terse=True)
    Path(reader.view().store.file("upgraded.00000000.tmp")).mkdir()
    call("topics", action="compact", log=True)
    remove_derived_files(reader.home)
    assert [entry.text for entry in reader.refresh().view().entries()] == ["one"]
