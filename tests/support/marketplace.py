"""The working tree as a marketplace, in a git repository of its own."""

import shutil
from pathlib import Path

from tests.support.claude import manage
from tests.support.processes import run

CHECKOUT = Path(__file__).parents[2]
FOLDERS = (".claude-plugin", "helix", "pipelines", "workers", "ops")
# Claude Code takes no file:// address, so git is told where this one really is.
ADDRESS = "http://127.0.0.1/helix.git"


def publish(repository):
    """Copy the sources, uncommitted changes too, and commit them."""
    for name in FOLDERS:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / name, repository / name, ignore=ignored)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, repository)
    run("git", "init", "-b", "main", cwd=repository)
    commit(repository)
    return repository


def commit(repository):
    run("git", "add", ".", cwd=repository)
    run("git", "commit", "-m", "Change Helix", cwd=repository)


def install_from(repository, home):
    run("git", "config", "--global", f"url.{repository.as_uri()}.insteadOf", ADDRESS)
    manage(home, "marketplace", "add", ADDRESS)
    manage(home, "install", "helix@helix")
