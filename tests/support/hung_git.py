"""A git that never answers in one repository, as on a network drive that has gone."""

import os
import shutil


def hang_git_in(repository, folder, monkeypatch):
    """Gives the file in which each hung call leaves the pid of a helper that it started."""
    (programs := folder / "hung").mkdir()
    (programs / "git").write_text(
        f'#!/bin/sh\nif [ "$2" = "{repository}" ]; then\n'
        f'  sleep 100 & echo $! >> "{programs}/pids"; wait\nfi\n'
        f'exec "{shutil.which("git")}" "$@"\n'
    )
    (programs / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    return programs / "pids"
