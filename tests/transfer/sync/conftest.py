import pytest

from ops.proofs.machines import Machine


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Dropbox"


@pytest.fixture
def machines(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("HELIX_HOME", "")
    both = [Machine(tmp_path / name, syncs_episodes=True) for name in ("laptop", "desktop")]
    for machine in both:
        machine.folder = folder
    return both
