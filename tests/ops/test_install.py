"""Real installs, outside the checkout. They download packages, as a user's would."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.processes import BIN, run, server, wait_for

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


def break_briefings(checkout):
    """Change a module that a server imports only when it is first asked for a briefing."""
    with open(checkout / "helix/agent/tools/brief.py", "a") as source:
        source.write("raise SystemExit('the next build')\n")


def kill_an_install(checkout, installed):
    command = [sys.executable, checkout / "ops/install"]
    with subprocess.Popen(command, start_new_session=True) as installer:
        wait_for(lambda: len(list(installed.glob("builds/*/pyvenv.cfg"))) == 2)
        assert "another installer" in run(*command, check=False).stderr
        os.killpg(installer.pid, signal.SIGKILL)


def fail_an_install(checkout):
    (checkout / "pyproject.toml").write_text("[project\n")
    assert "failed" in run(sys.executable, checkout / "ops/install", check=False).stderr
    run("git", "checkout", "pyproject.toml", cwd=checkout)


def test_install_upgrade_and_uninstall_keep_the_notes_and_the_users_files(
    checkout, user_home, project, tmp_path, monkeypatch
):
    """The install is with pip, and the upgrade with uv."""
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
    installed = user_home / ".local/share/helix-kb"
    [first] = (installed / "builds").iterdir()
    plugin = files_in(claude)

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/uv").symlink_to(UV)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.defpath}")
    kill_an_install(checkout, installed)
    fail_an_install(checkout)
    assert (installed / "current").resolve() == first
    assert "Kept through it all" in run(commands / "helix", "search", "kept").stdout

    with server(program=commands / "helix", env={"HELIX_AUTOSTART": "0"}) as session:
        break_briefings(checkout)
        run(sys.executable, checkout / "ops/install")
        shutil.rmtree(checkout)
        second = (installed / "current").resolve()
        assert set((installed / "builds").iterdir()) == {first, second} != {first}
        assert "the next build" in run(commands / "helix", "brief", check=False).stderr
        assert "Kept through it all" in session("brief", query="kept")
        assert "stored" in session("store", text="From the earlier build")
    assert files_in(claude) == plugin
    run(installed / "venv/bin/helix-bg", "stop")
    run(commands / "helix", "store", "This write starts the daemon")
    wait_for(lambda: not first.exists())
    assert "From the earlier build" in run(commands / "helix", "search", "earlier").stdout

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

    def resolve(minor):
        return run(UV, *command, "--python-version", f"3.{minor}", cwd=checkout, env=environment)

    with ThreadPoolExecutor() as pool:  # each mostly waits for the registry
        for resolved in pool.map(resolve, installer["supported_minors"](macos, processor)):
            assert ("mlx-lm==" in resolved.stdout) == with_mlx


def put_an_unsuitable_python_first(version, tmp_path, monkeypatch):
    """The Python that runs the installer claims another version, in each process."""
    run(sys.executable, "-m", "venv", "--without-pip", wrong := tmp_path / "wrong")
    claim = f"import sys; sys.version_info = {(*version, 'final', 0)}"
    (next(wrong.rglob("site-packages")) / "version.pth").write_text(claim)
    (wrong / "bin/uv").symlink_to(UV)
    monkeypatch.setenv("PATH", f"{wrong}/bin:{BIN}:{os.defpath}")
    return wrong


@pytest.mark.parametrize("version", [(3, 9, 6), (3, 15, 0)])
def test_the_installer_passes_over_a_python_that_does_not_suit(tmp_path, monkeypatch, version):
    wrong = put_an_unsuitable_python_first(version, tmp_path, monkeypatch)
    choose = f"import runpy; print(runpy.run_path('{CHECKOUT}/ops/install')['suitable_python']())"
    assert Path(run(wrong / "bin/python", "-c", choose).stdout.strip()).parent != wrong / "bin"


def install_as_a_single_environment(checkout, folder):
    """Lay Helix out as 0.2.0's installer did. To save time, its dependencies are borrowed."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in ("helix", "pipelines", "workers"):
        shutil.copytree(checkout / name, packages / name)
    for name in ("helix", "helix-bg", "huey_consumer"):
        script = (BIN / name).read_text().partition("\n")[2]
        (folder / "bin" / name).write_text(f"#!{folder}/bin/python -E\n{script}")
        (folder / "bin" / name).chmod(0o755)


def test_an_upgrade_from_a_single_environment_spares_its_server_and_codexs_trust(
    checkout, user_home, tmp_path, monkeypatch
):
    """The installer also meets a Python that is too old, and a project's PYTHONPATH."""
    installed = user_home / ".local/share/helix-kb"
    install_as_a_single_environment(checkout, old := installed / "venv")
    run(old / "bin/helix", "hooks", "install", "--agent", "codex")
    hooks = (user_home / ".codex/hooks.json").read_text()

    with server(program=old / "bin/helix") as session:
        session("store", text="Kept through it all")
        wrong = put_an_unsuitable_python_first((3, 9, 6), tmp_path, monkeypatch)
        for package in (tmp_path / "src/helix", tmp_path / "src/numpy"):
            package.mkdir(parents=True)
            (package / "__init__.py").write_text("raise SystemExit('the wrong one')")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
        break_briefings(checkout)
        run(checkout / "ops/install")
        assert "the next build" in run(old / "bin/helix", "brief", check=False).stderr
        assert "Kept through it all" in session("brief", query="kept")
    assert (user_home / ".codex/hooks.json").read_text() == hooks
    assert str(wrong) not in (installed / "current/pyvenv.cfg").read_text()

    wait_for(lambda: run(installed / "install", "--tidy") and not (old / "lib").exists())
    assert {path.name for path in old.rglob("*")} == {"bin", "helix", "helix-bg", "huey_consumer"}
    assert "stored" in run(user_home / ".local/bin/helix", "store", "It works").stdout
    monkeypatch.delenv("PYTHONPATH")
    worker = run(old / "bin/huey_consumer", "workers.remote.huey", check=False)
    assert "HELIX_REMOTE_URL" in worker.stderr
    run(user_home / ".local/bin/helix-bg", "stop")
