"""A scratch home and repository for one run, and the checks that end every run."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from helix.index.embedding.embedded import Embedded
from helix.index.hub import model_files
from helix.index.reader import open_reader
from helix.store import files
from helix.store.config import Embedding
from helix.store.daemon import stop_daemon, workers_command
from helix.store.home import Home
from helix.store.layout import CONFIG, DAEMON_LOG
from helix.store.status import job_status
from pipelines.jobs import JOBS

SOURCES = [f"shop/{name}.py" for name in ("cart", "mail", "orders", "stock")]


@contextlib.contextmanager
def scratch_home() -> Iterator[Home]:
    """Point this process, and so its children, at a new home, from inside a new repository."""
    model_files(Embedding().model)
    with tempfile.TemporaryDirectory(prefix="helix-faults-") as folder:
        os.environ |= {"HELIX_HOME": f"{folder}/home", "CLAUDE_PROJECT_DIR": f"{folder}/shop"}
        home = Home()
        files.replace(home.file(CONFIG), [b'[llm]\nbackend = "none"\n'])
        make_repository(Path(folder, "shop"))
        try:
            yield home
        finally:
            stop_daemon(home)


def unfinished_work(home: Home) -> list[str]:
    """Run the jobs to their end, as after a restart, and say what is still wrong."""
    done = subprocess.run(workers_command(home, "one-shot"), capture_output=True, text=True)
    faults = [f"one-shot failed: {done.stderr}"] if done.returncode else []
    for view in open_reader().views:
        if not view.size:
            continue
        statuses = {job: job_status(view.store, job) for job in JOBS}
        faults += [f"{job} has a backlog" for job, status in statuses.items() if status.backlog]
        if view.published != view.tail.end:
            faults.append(f"the index of {view.store.path} is behind")
        if waiting := len(Embedded(view).refresh().waiting):
            faults.append(f"{waiting} entries of {view.store.path} have no vector")
    complaints = files.read_or_empty(home.file(DAEMON_LOG)).decode()
    return faults + ([f"the daemon logged: {complaints[:4000]}"] if complaints else [])


@contextlib.contextmanager
def using_home(path: str | Path) -> Iterator[None]:
    before, os.environ["HELIX_HOME"] = os.environ["HELIX_HOME"], str(path)
    try:
        yield
    finally:
        os.environ["HELIX_HOME"] = before


def make_repository(root: Path) -> None:
    git = ["git", "-C", str(root), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    (root / "shop").mkdir(parents=True)
    subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
    for version in range(3):
        for source in SOURCES:
            (root / source).write_text(f"def {Path(source).stem}_total():\n    return {version}\n")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", f"Version {version}"], check=True)
