"""Which project a conversation belongs to, and whose settings it obeys."""

import os
import shutil
import time
from pathlib import Path

import pytest

from helix.index.reader import open_reader
from helix.store import inbox
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation
from pipelines.capture.past import feed_conversations
from tests.support.agent import Agent, run_job
from tests.support.processes import helix
from tests.support.repository import git, repository, write
from tests.support.traces import files_holding
from tests.support.transcripts import REQUEST, Chat, episodes_in

TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.")


def requests_in(folder):
    return [episode.request for episode in episodes_in(open_reader(start=str(folder)))]


def init(folder):
    return feed_conversations(Writer(open_reader(start=str(folder))))


def live(folder):
    """A conversation that begins now, which a hook has pointed the workers to."""
    reader = open_reader(start=str(folder))
    chat = Chat(reader)
    chat.seconds = time.time() - 1.9
    reader.home.bind(reader.view().store, reader.project)
    inbox.point_to(reader.view().store, chat.path, chat.session)
    return chat


@pytest.fixture
def code(tmp_path):
    """A plain folder above two repositories."""
    for name in ("api", "client"):
        write(repository(tmp_path / "code" / name), "tax.py", "RATE = 0\n")
    return tmp_path / "code"


@pytest.mark.parametrize("by", ["the job", "init"])
def test_each_exchange_goes_to_the_repository_that_it_took_place_in(code, by):
    chat = live(code).work(path="api/worker.py")
    chat.common["cwd"] = str(code / "client")
    chat.work(*TAX, "tax.py")
    if by == "init":
        init(code / "api"), init(code / "client"), init(code)
    else:
        run_job(chat.reader, "capture")
    assert [requests_in(code / name) for name in ("api", "client", "")] == [[REQUEST], [TAX[0]], []]
    assert [*episodes_in(open_reader(start=str(code / "api")))[0].edited] == ["worker.py"]


def test_a_shell_that_wanders_in_a_plain_folder_stays_in_its_project(code, tmp_path):
    (code / "notes").mkdir()
    chat = live(code).work(path="plan.md")
    chat.common["cwd"] = str(code / "notes")
    run_job(chat.work(*TAX, "tax.md").reader, "capture")
    assert requests_in(code) == [REQUEST, TAX[0]]


def test_so_does_one_that_enters_a_submodule(code):
    chat = live(code / "api").work()
    chat.common["cwd"] = str(repository(code / "api/vendor"))
    run_job(chat.work(*TAX, "tax.py").reader, "capture")
    assert requests_in(code / "api") == [REQUEST, TAX[0]]


def test_a_conversation_that_has_moved_leaves_its_earlier_work_where_it_was(code):
    chat = Chat(open_reader(start=str(code / "api"))).work()
    moved = live(code / "client")
    shutil.move(chat.path, moved.path)
    moved.last = chat.last
    run_job(moved.work(*TAX, "tax.py").reader, "capture")
    init(code / "client")
    assert (requests_in(code / "api"), requests_in(code / "client")) == ([REQUEST], [TAX[0]])


@pytest.mark.parametrize(
    "call",
    [
        lambda api: ("Edit", {"file_path": f"{api}/tax.py", "new_string": "x"}),
        lambda api: ("Read", {"file_path": f"{api}/tax.py"}),
        lambda _: ("Bash", {"command": "git -C api log"}),
    ],
)
def test_a_project_with_capture_off_is_kept_out_from_the_folder_above(code, call):
    helix("config", "--project", "capture.enabled", "false", cwd=code / "api")
    chat = live(code).user(TAX[0]).tool(*call(code / "api")).agent(TAX[1] * 9)
    chat.user("Why did Austria lack a rate in the table?").agent(TAX[1] * 9)
    run_job(chat.work(path="client/worker.py").reader, "capture")
    Agent(chat.reader).fail("cd api && pytest Austria", "KeyError: Austria")
    init(code), init(code / "client")
    assert files_holding(Path(chat.reader.home.path), "Austria") == []
    assert requests_in(code / "client") == [REQUEST]


@pytest.mark.parametrize(
    ("prompt", "reply"), [("Look at @api/tax.py.", ""), ("", "See `api/tax.py:1`.")]
)
def test_so_is_one_that_only_names_a_file_of_it(code, prompt, reply):
    helix("config", "--project", "capture.enabled", "false", cwd=code / "api")
    chat = (
        live(code).work(path="plan.md").user(f"{TAX[0]} {prompt}").agent(TAX[1] * 9 + f" {reply}")
    )
    run_job(chat.reader, "capture")
    assert requests_in(code) == [REQUEST]


@pytest.mark.parametrize("how", ["for the project", "for all", "by hand"])
def test_what_was_done_while_capture_was_off_is_not_read_later(reader, project, how):
    def switch(value):
        if how == "by hand":
            Path(reader.home.path, "config.toml").write_text(f"[capture]\nenabled = {value}\n")
        else:
            helix("config", *["--project"][: how == "for the project"], "capture.enabled", value)

    Chat(reader).work()
    time.sleep(0.05)
    switch("false")
    chat = Chat(reader)
    chat.seconds = time.time() - 1.99
    Agent(reader, chat.session)("stop", transcript_path=chat.work(*TAX).path)
    time.sleep(0.05)
    switch("true")
    chat.work("Unrelated: archive the ledgers yearly", "They are archived now.", "old.py")
    assert sum(init(project).left_out.values()) == 1
    assert requests_in(project) == [REQUEST, "Unrelated: archive the ledgers yearly"]


@pytest.mark.parametrize("old_one", ["removed", "renamed"])
def test_a_new_repository_at_an_old_ones_path_gets_none_of_its_past(reader, project, old_one):
    repository(project)
    kept, forgotten = Chat(reader).work(), Chat(reader).work(*TAX)
    write(Path(kept.path).parent, "memory/MEMORY.md", "The old mailer is flaky.")
    init(project)
    forget_conversation(Writer(reader.refresh()), forgotten.session)
    os.chdir("/")
    if old_one == "renamed":
        project.rename(moved := project.with_name("old shop"))
        assert requests_in(moved) == [REQUEST]
    shutil.rmtree(project, ignore_errors=True)
    time.sleep(0.05)
    git("/", "init", project)
    os.utime(kept.path)
    Chat(open_reader(start=str(project))).work("Add a blog to the site", "It has one now.")
    init(project)
    texts = [entry.text for entry in open_reader(start=str(project)).view().entries()]
    assert [text.partition("\n")[0] for text in texts] == ["Request: Add a blog to the site"]


@pytest.mark.parametrize("names", [("客户", "博客"), ("shop2/api", "shop2-api")])
def test_projects_that_share_a_folder_of_claude_codes_are_not_fed_each_others_memory(
    tmp_path, names
):
    owner, other = (repository(tmp_path / name) for name in names)
    chat = live(owner)
    write(Path(chat.path).parent, "memory/MEMORY.md", "The canary pays late.")

    def has_memory(folder):
        init(folder)
        return any("canary" in e.text for e in open_reader(start=str(folder)).view().entries())

    assert not has_memory(other)
    chat.work()
    assert has_memory(owner) and not has_memory(other)
    run_job(live(other).work(*TAX).reader, "capture")
    assert not has_memory(other) and "uses it too" in init(other).notices[0]
    assert (requests_in(owner), requests_in(other)) == ([REQUEST], [TAX[0]])
