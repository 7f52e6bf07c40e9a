import json
import os
import shutil
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.doctor.checks import CHECKS, run_check
from helix.errors import HelixError
from helix.index.backups import snapshots
from helix.index.reader import open_reader
from helix.inject.errorlog import log_error
from helix.store.layout import CONFIG, INDEX
from helix.writer.relink import relink
from helix.writer.snapshots import take_snapshot
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import helix, run


def check(name, repair=False):
    return list(run_check(CHECKS[name], open_reader(catch_up=False), repair))


def states(name, repair=False):
    return [finding.state for finding in check(name, repair)]


def texts():
    return [entry.text for entry in open_reader().view().entries()]


def damage(log, word):
    log.write_bytes(log.read_bytes().replace(word, b"?" + word[1:]))


@pytest.fixture
def log(call, reader):
    call("batch", entries=[{"text": word, "source": "a.py"} for word in ("one", "two", "three")])
    return Path(reader.view().store.log)


def test_all_is_well_on_a_fresh_machine_beside_another_workers_package(project, tmp_path):
    for package in ("workers", "helix", "pipelines"):
        (project / package).mkdir()
        (project / package / "__init__.py").write_text("raise SystemExit('not ours')")
    (scratch := tmp_path / "scratch").mkdir()
    output = helix("doctor", env=os.environ | {"TMPDIR": str(scratch), "PATH": "/usr/bin:/bin"})
    for words in ("over MCP", "by other words", "never be sent twice", "plugin", "all is well"):
        assert words in output.stdout
    assert not list(scratch.glob("helix-doctor-*"))
    assert str(scratch) not in run("ps", "-A", "-ww", "-o", "args=").stdout
    assert not open_reader().home.all_stores()


def test_each_problem_comes_with_a_fix_and_makes_the_exit_code_1(log, reader):
    damage(log, b"two")
    Path(reader.home.file(CONFIG)).write_text("[embeding]\nmodel = 'x'")
    done = helix("doctor", "--json", check=False)
    report = json.loads(done.stdout)
    problems = [finding for finding in report["findings"] if finding["state"] == "problem"]
    assert (done.returncode, report["ok"]) == (1, False)
    assert {"config", "logs"} <= {finding["check"] for finding in problems}
    assert all(finding["fix"] for finding in problems)


def test_a_repair_restores_what_a_snapshot_has_and_keeps_a_copy_until_a_compaction(
    log, call, reader
):
    take_snapshot(reader.view(), reader.now())
    before = list(reader.view().entries())
    call("batch", entries=[{"text": "four"}, {"text": "five"}])
    call("edit", action="delete", id=before[2].id)
    for word in (b"two", b"four"):
        damage(log, word)
    damaged = log.read_bytes()
    assert states("logs") == ["problem"] and log.read_bytes() == damaged

    assert states("logs", repair=True) == ["repaired"]
    assert states("logs") == ["ok", "remark", "remark"]
    [unmended] = log.parent.glob("data.log.damaged-*")
    [copy] = log.parent.glob("data.log.torn-*")
    assert copy.read_bytes() == damaged
    assert "damaged" not in call("edit", action="restore", id=before[2].id).full_text()
    assert [entry.changed(revisions=(), changes={}, ended=()) for entry in reader.view().entries()][
        :3
    ] == before
    assert texts() == ["one", "two", "three", "five"]
    call("topics", action="compact", log=True)
    assert not copy.exists() and unmended.read_bytes() in damaged


def test_a_repair_restores_any_damaged_byte_from_a_snapshot(log, call, reader):
    call("edit", action="revise", topic="general", index=0, text="uno")
    take_snapshot(reader.view(), reader.now())
    data = log.read_bytes()
    for place in range(len(data)):
        log.write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        assert states("logs", repair=True)[0] == "repaired"
        assert log.read_bytes() == data, place


def test_a_lost_log_points_to_its_snapshot(log, reader):
    take_snapshot(reader.view(), reader.now())
    log.unlink()
    [found] = [finding for finding in check("logs") if finding.state == "problem"]
    assert "3 entries" in found.message
    assert f"helix import {snapshots(reader.view().store)[0]}" in found.fix


def test_a_newer_log_is_a_problem_that_no_repair_touches(log):
    log.write_bytes(newer := b"AMRL\3" + log.read_bytes()[5:])
    assert states("logs", repair=True) == ["problem"]
    report = helix("doctor", "--repair", check=False).stdout
    assert "from a newer Helix" in report and "trial run" in report
    assert log.read_bytes() == newer


def test_a_damaged_index_is_built_anew(log, reader):
    reader.view().publish()
    (log.parent / INDEX).write_bytes(b"junk")
    assert "problem" in states("derived files")
    assert "repaired" in states("derived files", repair=True)
    assert open_reader().view().published == log.stat().st_size


def test_a_model_that_cannot_be_loaded_and_the_job_that_needs_it_are_problems(log, reader):
    Path(reader.home.file(CONFIG)).write_text("[embedding]\nmodel = './missing'")
    Runner(reader.home).run(JOBS["embed"], reader.view().store)
    assert states("embedding model") == ["problem"]
    assert "./missing" in check("workers")[-1].message


def test_a_language_model_that_was_asked_for_and_does_not_run_is_a_problem(reader):
    Path(reader.home.file(CONFIG)).write_text("[llm]\nbackend = 'openai'")
    [found] = check("language model")
    assert found.state == "problem" and "llm.url" in found.message


def test_the_hooks_errors_are_shown(reader):
    log_error(reader.home, "ambient", HelixError("the event is empty"))
    assert "the event is empty" in check("hooks")[0].message


@pytest.mark.parametrize("stored_since", [[], ["four"]])
def test_the_store_of_a_repository_that_moved_is_relinked(log, project, monkeypatch, stored_since):
    (project / "a.py").touch()
    shutil.rmtree(project / ".git")  # by which it would be known
    monkeypatch.chdir(new_place := shutil.move(project, project.with_name("renamed")))
    for text in stored_since:
        call_tool(Writer(open_reader()), "store", {"text": text, "terse": True})
    [offer] = check("projects")
    assert "moved here" in offer.message and f"--relink {log.parent.name}" in offer.fix

    helix("doctor", "--relink", log.parent.name)
    assert texts() == [*stored_since, "one", "two", "three"]
    assert [store.root() for store in open_reader().home.all_stores()] == [str(new_place)]
    assert states("projects") == ["ok"]


def test_the_store_of_a_project_that_still_exists_cannot_be_taken(log, tmp_path):
    (tmp_path / "other").mkdir()
    with pytest.raises(HelixError, match="whose project is gone"):
        relink(Writer(open_reader(start=str(tmp_path / "other"))), log.parent.name)
    assert texts() == ["one", "two", "three"]
