import errno
import os

import pytest

from helix import git
from helix.doctor import projects
from helix.store.status import job_status
from pipelines.anchor import JOB
from pipelines.runtime.runner import Runner
from tests.support.hung_git import hang_git_in
from tests.support.processes import has_ended, wait_for


@pytest.fixture
def helpers(project, tmp_path, monkeypatch):
    monkeypatch.setattr(git, "TIMEOUT_SECONDS", 0.5)
    return hang_git_in(project, tmp_path, monkeypatch)


def test_a_git_that_hangs_is_ended_with_its_helpers(project, helpers):
    with pytest.raises(git.GitTimeoutError, match=f"no answer in {project}"):
        git.Git(str(project)).run("status")
    wait_for(lambda: has_ended(int(helpers.read_text())))


def test_a_hang_is_reported_though_a_mac_refuses_to_signal_the_group(project, helpers, monkeypatch):
    killpg = os.killpg

    def as_on_a_mac(group, signal):
        killpg(group, signal)
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "killpg", as_on_a_mac)
    with pytest.raises(git.GitTimeoutError):
        git.Git(str(project)).run("status")


def test_a_hang_marks_no_note_stale_and_is_reported(call, reader, project, helpers, monkeypatch):
    (project / "a.py").write_text("def total(): ...\n")
    [stored] = call("store", text="It rounds down", source="a.py:1").entries
    (project / "a.py").rename(project / "b.py")
    store = reader.view().store

    Runner(reader.home).run(JOB, store)
    assert "git gave no answer" in job_status(store, "anchor").last_error
    assert not reader.refresh().find(stored.entry.id).place.stale

    monkeypatch.setattr("helix.agent.tools.topics.reports.GIT_TIMEOUT_SECONDS", 0.5)
    assert "git gave no answer" in call("topics", action="stale").notices[0]
    monkeypatch.setattr(projects, "TIMEOUT_SECONDS", 0.5)
    [finding] = projects.check_repositories(reader)
    assert finding.state == "problem" and str(project) in finding.message
