import json
from pathlib import Path

import pytest

from helix.index.reader import open_reader
from helix.transfer.imports.importer import import_sources, sources_at
from helix.writer.writer import Writer


@pytest.fixture
def samples():
    return Path(__file__).parents[1] / "samples"


@pytest.fixture
def elsewhere(tmp_path, clock):
    """The memory of another machine."""
    return open_reader(str(tmp_path / "elsewhere"), now=clock)


@pytest.fixture
def bring(reader):
    """Import a path, and give the report."""

    def run(path, into=reader, project="", **options):
        view = into.refresh().view()
        sources = sources_at(str(path), into, view, chosen_project=project)
        return import_sources(Writer(into), view, sources, **options)

    return run


@pytest.fixture
def stored(reader):
    """The live entries, or the one whose text holds these words."""

    def entries(words=None, of=reader):
        found = list(of.refresh().view().entries())
        if words is None:
            return found
        [entry] = [entry for entry in found if words in entry.text]
        return entry

    return entries


@pytest.fixture
def json_lines(tmp_path):
    def write(*records):
        path = tmp_path / "notes.jsonl"
        lines = (r if isinstance(r, str) else json.dumps(r) for r in records)
        path.write_text("\n".join(lines) + "\n")
        return path

    return write
