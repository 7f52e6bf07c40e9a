"""Real installs, outside the checkout. They download packages, as a user's would."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import BIN, run

CHECKOUT = Path(__file__).parents[2]
SOURCES = ("helix", "pipelines", "workers", "ops", "pyproject.toml", "README.md")
UV = str(BIN / "uv")
pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def checkout(tmp_path, monkeypatch, downloaded_models):
    """A copy of the sources, committed to a repository of its own."""
    copy = tmp_path / "checkout"
    copy.mkdir()
    run("cp", "-R", *(CHECKOUT / name for name in SOURCES), copy)
    for cache in list(copy.rglob("__pycache__")):
        shutil.rmtree(cache)
    for command in (["init"], ["add", "."], ["commit", "-m", "Helix"]):
        run("git", *command, cwd=copy)
    monkeypatch.setenv("UV_CACHE_DIR", str(downloaded_models.parent / "uv"))
    monkeypatch.setenv("PIP_CACHE_DIR", str(downloaded_models.parent / "pip"))
    monkeypatch.delenv("HELIX_AUTOSTART")
    return copy


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_install_upgrade_and_uninstall_keep_the_notes_and_the_users_files(
    checkout, user_home, project, tmp_path, monkeypatch
):
    """M3. The install is with pip, and the upgrade with uv."""
    (user_home / ".cache/helix").unlink()  # so that the model is really downloaded, and removed
    claude, commands = user_home / ".claude", user_home / ".local/bin"
    for folder in (claude, commands):
        folder.mkdir(parents=True)
    (claude / "settings.json").write_text('{ "hooks":  {"Stop": []} }\n')
    (commands / "helix-bg").write_text("the original's program")
    theirs = files_in(claude) | files_in(commands)
    monkeypatch.setenv("PATH", os.defpath)

    output = run(sys.executable, checkout / "ops/install").stdout
    assert "Claude Code was not found" in output
    assert "helix-bg is another program" in output
    assert (claude / "skills/helix/.mcp.json").exists()
    assert "import re" not in (commands / "helix").read_text()
    run(commands / "helix", "store", "Kept through it all")

    with open(checkout / "helix/__init__.py", "a") as source:
        source.write("# The next release.\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/uv").symlink_to(UV)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.defpath}")
    run(sys.executable, checkout / "ops/install")
    shutil.rmtree(checkout)
    installed = user_home / ".local/share/helix-kb"
    assert "next release" in next(installed.rglob("site-packages/helix/__init__.py")).read_text()
    assert "Kept through it all" in run(commands / "helix", "search", "kept").stdout
    run(commands / "helix", "store", "This write starts the daemon")

    run(sys.executable, installed / "install", "--uninstall")
    assert files_in(claude) | files_in(commands) == theirs
    assert not installed.exists()
    assert not list(user_home.rglob("*.onnx")) + list(user_home.rglob("index.bin"))
    assert b"Kept through it all" in next(user_home.rglob("projects/*/data.log")).read_bytes()
    assert run("git", "status", "--porcelain", cwd=project).stdout == ""


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_a_package_passes_the_doctor_beside_a_workers_package_of_the_users(
    checkout, project, tmp_path, form
):
    package, environment = f"git+{checkout.as_uri()}", tmp_path / "environment"
    if form == "wheel":
        run(UV, "build", "--wheel", "--python", sys.executable, cwd=checkout)
        [package] = (checkout / "dist").glob("*.whl")
    run(UV, "venv", "--python", sys.executable, environment)
    run(UV, "pip", "install", "--python", environment / "bin/python", package)
    (project / "workers").mkdir()
    (project / "workers/__init__.py").write_text("raise SystemExit('the wrong workers')")
    doctor = subprocess.run([environment / "bin/helix", "doctor"], capture_output=True, text=True)
    assert doctor.returncode == 0, doctor.stdout + doctor.stderr
    assert list(environment.rglob("helix/ui/page/index.html"))
    assert list(environment.rglob("helix/code/queries/python.scm"))


MACS = [(macos, processor) for macos in (13, 14, 15) for processor in ("arm64", "x86_64")]


@pytest.mark.parametrize(("macos", "processor"), MACS)
def test_each_python_that_the_installer_takes_has_wheels_on_each_mac(checkout, macos, processor):
    installer = runpy.run_path(str(checkout / "ops/install"))
    with_mlx = installer["can_run_mlx"](macos, processor)
    platform = f"{processor.replace('arm64', 'aarch64')}-apple-darwin"
    command = ["pip", "compile", "pyproject.toml", "--only-binary", ":all:", "--extra", "dev"]
    command += ["--python-platform", platform, *["--extra", "llm"] * with_mlx]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"}
    for minor in installer["supported_minors"](macos, processor):
        resolved = run(
            UV, *command, "--python-version", f"3.{minor}", cwd=checkout, env=environment
        )
        assert ("mlx-lm==" in resolved.stdout) == with_mlx


@pytest.mark.parametrize("first", ["too old", "too new"])
def test_the_installer_passes_over_a_python_that_does_not_suit(
    checkout, user_home, tmp_path, monkeypatch, first
):
    """The Python that runs it claims another version, in each process."""
    version = {"too old": (3, 9, 6), "too new": (3, 15, 0)}[first]
    run(sys.executable, "-m", "venv", "--without-pip", wrong := tmp_path / "wrong")
    claim = f"import sys; sys.version_info = {(*version, 'final', 0)}"
    (next(wrong.rglob("site-packages")) / "version.pth").write_text(claim)
    (wrong / "bin/uv").symlink_to(UV)
    monkeypatch.setenv("PATH", f"{wrong}/bin:{BIN}:{os.defpath}")
    for name in ("helix", "numpy"):
        (tmp_path / "src" / name).mkdir(parents=True)
        (tmp_path / "src" / name / "__init__.py").write_text("raise SystemExit('the wrong one')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
    run(checkout / "ops/install")
    assert str(wrong) not in (user_home / ".local/share/helix-kb/venv/pyvenv.cfg").read_text()
    assert "stored" in run(user_home / ".local/bin/helix", "store", "It works").stdout
    run(user_home / ".local/bin/helix-bg", "stop")
