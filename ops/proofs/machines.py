"""One of a user's machines, with a home of its own, on which real commands and hooks run."""

import os
from pathlib import Path

from helix.agent.hooks.dispatch import answer, request_to_tool
from helix.agent.tools.calls import call_tool
from helix.entry.entry import Entry
from helix.index.reader import Reader, open_reader
from helix.store.home import Home
from helix.transfer.sync import syncer
from helix.transfer.sync.status import enlist
from helix.writer.writer import Writer
from ops.proofs.talks import Talk
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner


class Machine:
    def __init__(self, user_home: Path, syncs_episodes: bool) -> None:
        self.project, self.folder = user_home / "shop", user_home / "Dropbox"
        self.home = user_home / ".helix-kb"
        self.talks: list[Talk] = []
        self.project.mkdir(parents=True)
        self.home.mkdir()
        self.set_episodes(syncs_episodes)

    def set_episodes(self, is_on: bool) -> None:
        self.syncs_episodes = is_on
        (self.home / "config.toml").write_text(f"[sync]\nepisodes = {str(is_on).lower()}\n")

    def enter(self) -> None:
        """Make this the machine that the process runs on."""
        os.environ |= {"HOME": str(self.home.parent), "HELIX_HOME": str(self.home)}

    def reader(self) -> Reader:
        self.enter()
        return open_reader(start=str(self.project))

    def writer(self) -> Writer:
        return Writer(self.reader())

    def call(self, tool: str, **arguments: object) -> None:
        call_tool(self.writer(), tool, arguments, is_use=False)

    def entries(self) -> list[Entry]:
        return [entry for view in self.reader().views for entry in view.entries()]

    def hook(self, talk: Talk, event: str, **fields: object) -> None:
        reader = self.reader()
        common = {"session_id": talk.session, "transcript_path": str(talk.path)}
        request = request_to_tool(reader.home, {"hook_event_name": event, **common, **fields})
        assert request
        answer(reader.opened, request)

    def run_job(self, name: str) -> None:
        self.enter()
        if errors := Runner(Home()).run_all([JOBS[name]], Home().all_stores(), force=True):
            raise AssertionError(errors)

    def sync(self) -> list[str]:
        """Do as `helix sync` does, and give the problems that it would name."""
        writer, folder = self.writer(), str(self.folder)
        views = writer.reader.views
        enlist(writer.reader)
        syncer.prepare_folder([view.store for view in views], folder)
        return [each for view in views[::-1] for each in syncer.sync(writer, view, folder).problems]

    def files(self) -> dict[str, bytes]:
        """Every file that Helix has written here."""
        paths = (*self.home.rglob("*"), *self.folder.rglob("*"))
        return {str(path): path.read_bytes() for path in paths if path.is_file()}
