"""Homes with one store each, which a test edits apart and then brings together."""

import shutil

from helix.agent.tools.calls import call_tool
from helix.entry.masking import Masking
from helix.index.reader import open_reader
from helix.store.config_file import change_setting
from helix.transfer.formats import export, markdown_export
from helix.transfer.formats.export import exported_topics
from helix.transfer.imports.importer import import_sources, sources_at
from helix.transfer.sync.syncer import sync
from helix.writer.writer import Writer
from tests.support.clock import FakeClock


class LoneHome:
    def __init__(self, path):
        self.path, self.clock = path, FakeClock()
        self.reader = open_reader(str(path), now=self.clock)
        self.writer = Writer(self.reader)

    def __call__(self, tool, **arguments):
        return call_tool(self.writer, tool, arguments)

    @property
    def view(self):
        return self.reader.refresh().view()

    def store(self, text, **more):
        return self("store", text=text, terse=True, **more).entries[0].entry.id

    def edit(self, action, entry_id, **more):
        return self("edit", action=action, id=entry_id, **more)

    def entries(self):
        return sorted(self.view.entries(), key=lambda entry: entry.text)

    def copy(self, name):
        """A home beside this one that starts with the same log."""
        (path := self.path.with_name(name)).mkdir()
        shutil.copy(self.view.store.log, path)
        return LoneHome(path)

    def sync(self, folder):
        return sync(self.writer, self.view, str(folder))

    def import_(self, path, **options):
        sources = sources_at(str(path), self.reader, self.view)
        report = import_sources(self.writer, self.view, sources, **options)
        assert not report.problems, report.problems
        return report

    def as_json(self):
        path = self.path / "export.json"
        path.write_text(export.write(self._topics(), self.clock()))
        return path

    def as_markdown(self):
        shutil.rmtree(folder := self.path / "export", ignore_errors=True)
        markdown_export.write(self._topics(), str(folder), self.clock())
        return folder

    def _topics(self):
        return exported_topics(self.reader.refresh(), None, Masking())


def by_sync(ours, theirs):
    folder = ours.path.with_name(f"{ours.path.name}-folder")
    for home in (theirs, ours):
        change_setting(home.reader.home, "sync.episodes", "true")
        home.sync(folder)


# Each brings what `theirs` has into `ours`. An export holds no deletions.
ROUTES = {
    "sync": by_sync,
    "log": lambda ours, theirs: ours.import_(theirs.view.store.log),
    "json": lambda ours, theirs: ours.import_(theirs.as_json()),
    "markdown": lambda ours, theirs: ours.import_(theirs.as_markdown()),
}
