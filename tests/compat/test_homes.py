import json
import shutil

import pytest

from helix.doctor.checks import CHECKS, run_check
from helix.index.backups import snapshots
from helix.search.spiral.summaries import summaries
from helix.store.home import Home
from helix.store.log.reader import LogReader
from helix.writer.relink import relink
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.compat.write_home import KEPT, NOW, PROJECT, contents


def holds(reader, expected, but=()):
    """A release is held to the fields that it knew."""

    def known(stores):
        names = expected["project"][0].keys() - set(but)
        return {
            scope: [{name: e[name] for name in names} for e in stores[scope]] for scope in stores
        }

    return known(contents(reader)) == known(expected)


@pytest.mark.parametrize("kept", sorted(KEPT.iterdir()), ids=lambda path: path.name)
def test_a_home_from_any_release_opens_whole(kept, reader, call, clock):
    shutil.copytree(kept / "home", Home().path, dirs_exist_ok=True)
    relink(Writer(reader), PROJECT)
    clock.minutes = NOW
    expected = json.loads((kept / "expected.json").read_text())
    for check in ("config", "logs", "derived files", "workers"):
        assert {finding.state for finding in run_check(CHECKS[check], reader, False)} == {"ok"}
    assert holds(reader, expected, but=["standing"])  # which a job works out from the uses

    assert (
        Runner(reader.home, clock).run_all(JOBS.values(), reader.home.all_stores(), force=True)
        == {}
    )
    assert holds(reader, expected)
    view = reader.view()
    assert [len(summary.originals) for summary in summaries(view)] == [6]
    assert len(list(LogReader(snapshots(view.store)[-1]).scan())) == len(list(view.log.scan()))
    assert (
        "60 seconds" in call("search", query="how long until email gives up").entries[0].entry.text
    )
    assert "Ship refunds" in call("topics", action="resume").text
    deleted = next(view.id_at(row) for row in range(view.size) if not view.get(view.id_at(row)))
    assert call("edit", action="restore", id=deleted).entries[0].entry.text == "A mistake."
