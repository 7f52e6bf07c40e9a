from helix.index.derived import COUPLING
from helix.store.status import job_status
from pipelines.coupling import JOB, partners
from pipelines.runtime.runner import Runner
from tests.support.repository import commit, git, write


def coupled(reader, path):
    Runner(reader.home).run(JOB, reader.view().store, force=True)
    assert not job_status(reader.view().store, JOB.name).last_error
    return reader.refresh().view().derived.table(COUPLING).get(path) or []


def test_files_that_change_together_are_coupled_under_their_latest_names(project, reader, call):
    call("store", text="a note")
    assert coupled(reader, "api.py") == []
    for number in range(3):
        assert coupled(reader, "api.py") == []
        write(project, "api.py", f"version = {number}\n")
        write(project, "client.py", f"wants = {number}\n")
        commit(project)
    assert coupled(reader, "api.py") == ["client.py"]
    git(project, "mv", "client.py", "sdk.py")
    commit(project)
    assert (coupled(reader, "api.py"), coupled(reader, "sdk.py")) == (["sdk.py"], ["api.py"])


def test_a_sweep_couples_nothing():
    assert partners([[f"{number}.py" for number in range(20)]] * 5) == {}


def test_a_file_that_changes_with_everything_is_no_partner():
    commits = [[f"{number}.py", "CHANGES"] for number in range(10)] * 3
    assert partners(commits) == {}
