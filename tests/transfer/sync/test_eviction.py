"""Files that a cloud service has taken off the disk. Each way of doing so is simulated."""

import builtins
import errno
import os
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.doctor.projects import check_sharing
from helix.transfer.sync import eviction
from pipelines.capture.forgetting import forget_conversation
from tests.support.processes import wait_for
from tests.support.traces import files_holding
from tests.support.transcripts import Chat


class Dataless:
    """The status of an evicted file on a Mac."""

    st_flags = eviction.SF_DATALESS

    def __init__(self, status):
        self._status = status

    def __getattr__(self, name):
        return getattr(self._status, name)


class Cloud:
    def __init__(self, monkeypatch, way):
        self.way, self._evicted = way, set()
        real_open, real_stat = builtins.open, os.stat

        def opened(path, *arguments, **options):
            if str(path) in self._evicted:
                assert way == "error", "this read would block"
                raise OSError(errno.EDEADLK, os.strerror(errno.EDEADLK))
            return real_open(path, *arguments, **options)

        def status(path, **options):
            found = real_stat(path, **options)
            return Dataless(found) if way == "flag" and str(path) in self._evicted else found

        monkeypatch.setattr(builtins, "open", opened)
        monkeypatch.setattr(os, "stat", status)

    def evict(self, path):
        if self.way == "placeholder":
            path.rename(eviction.placeholder_of(path))
        else:
            path.touch()
            self._evicted.add(str(path))
        return path

    def download(self, path):
        self._evicted.discard(str(path))
        if self.way == "placeholder":
            Path(eviction.placeholder_of(path)).rename(path)


@pytest.fixture(params=["flag", "error", "placeholder"])
def cloud(request, monkeypatch):
    return Cloud(monkeypatch, request.param)


def store(machine, text):
    return call_tool(machine.writer(), "store", {"text": text}).entries[0].entry.id


def texts(machine):
    return sorted(entry.text for entry in machine.reader().view().entries())


def file_of(folder, entry_id):
    [path] = folder.rglob(f"{entry_id}.*.md")
    return path


def test_an_evicted_entry_waits_and_the_others_cross(machines, folder, cloud):
    laptop, desktop = machines
    port = store(laptop, "The port is 80")
    store(laptop, "Builds are slow")
    laptop.sync()
    path = cloud.evict(file_of(folder, port))
    cloud.evict(folder / "README.md")
    before = set(folder.rglob("*"))
    for machine in machines * 2:
        [said] = machine.sync()
        assert said.startswith(f"{path}: ") and "waits" in said
        [finding] = check_sharing(machine.reader())
        assert (finding.state, finding.message) == ("remark", said)
    assert texts(desktop) == ["Builds are slow"] and len(texts(laptop)) == 2
    assert before <= set(folder.rglob("*"))
    assert cloud.way != "placeholder" or not (path.exists() or (folder / "README.md").exists())

    cloud.download(path)
    assert laptop.sync() == desktop.sync() == []
    assert texts(desktop) == texts(laptop)
    assert [finding.state for finding in check_sharing(desktop.reader())] == ["ok"]


def test_an_edit_in_an_evicted_file_meets_one_made_meanwhile(machines, folder, cloud):
    laptop = machines[0]
    port = store(laptop, "The port is 80")
    laptop.sync()
    path = file_of(folder, port)
    path.write_text(path.read_text().replace("is 80", "is 81"))
    cloud.evict(path)
    call_tool(laptop.writer(), "edit", {"action": "tag", "id": port, "tags": "net"})
    assert len(laptop.sync()) == 1
    cloud.download(path)
    assert laptop.sync() == []
    entry = laptop.reader().view().get(port)
    assert entry.text == "The port is 81" and "net" in entry.tags


def test_forgetting_removes_an_evicted_file_or_names_it(machines, folder, cloud):
    laptop, desktop = machines
    (chat := Chat(laptop.reader()).work("Why do CANARY invoices go out twice?")).feed()
    kept = store(laptop, "The port is 80")
    laptop.sync()
    desktop.sync()
    [known] = (each for each in folder.rglob("*.md") if "CANARY" in each.read_text())
    chat.work("Unrelated: CANARY prices lack tax", "Austria had no rate, so it has one.").feed()
    laptop.sync()
    Path(chat.path).unlink()  # the desktop never had the transcript
    [unseen] = (each for each in folder.rglob("*.md") if "prices lack" in each.read_text())
    harmless = file_of(folder, kept)
    for path in (known, unseen, harmless):
        cloud.evict(path)

    report = forget_conversation(desktop.writer(), chat.session)
    [remaining] = (each for each in report.remains if str(folder) in each)
    assert str(unseen) in remaining and not report.failures
    assert not eviction.is_listed(str(known))
    cloud.download(unseen)
    cloud.download(harmless)
    assert desktop.sync() == []
    assert files_holding(folder, "CANARY") == files_holding(desktop.home, "CANARY") == []


def test_another_process_is_set_to_download_an_evicted_file(
    machines, folder, tmp_path, monkeypatch
):
    port = store(machines[0], "The port is 80")
    machines[0].sync()
    path = Cloud(monkeypatch, "flag").evict(file_of(folder, port))
    (cat := tmp_path / "cat").write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/asked"\n')
    cat.chmod(0o755)
    (asked := tmp_path / "asked").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    machines[1].sync()
    wait_for(lambda: str(path) in asked.read_text())


def test_a_pipe_under_an_entrys_name_is_named_and_never_opened(machines, folder):
    port = store(machines[0], "The port is 80")
    machines[0].sync()
    (path := file_of(folder, port)).unlink()
    os.mkfifo(path)
    assert machines[0].sync() == [f"{path}: it is no file"]
