"""A conversation that goes to another project, by each way that an event can come."""

import contextlib
import json
import os
import re
from pathlib import Path

import pytest

from helix.hook_client import socket_folder, socket_prefix
from helix.hook_list import HOOKS
from helix.inject.errorlog import recent_errors
from helix.store.home import Home
from tests.support.processes import helix, server, wait_for
from tests.support.repository import git, notes_in, repository, tool

MAKE = {"tool_name": "Bash", "tool_input": {"command": "make"}}


class Client:
    """Sends events as Claude Code does, whose CLAUDE_PROJECT_DIR never changes."""

    def __init__(self, route, start, session):
        self.route, self.start, self.session = route, start, session
        self.cwd = self.filed = start

    def slash_cd(self, folder):
        self.cwd = self.filed = folder

    def __call__(self, hook, **fields):
        name = re.sub(r"[^a-zA-Z0-9]", "-", str(self.filed))
        transcript = os.path.expanduser(f"~/.claude/projects/{name}/one.jsonl")
        event = {"hook_event_name": HOOKS[hook].event, "session_id": "one", "cwd": str(self.cwd)}
        event |= {"transcript_path": transcript} | fields
        if self.route == "tool":
            values = {name: event.get(name, "") for name in HOOKS[hook].fields}
            strings = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
            return self.session("hook", **strings)
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(self.start)}
        return helix("hook", hook, input=json.dumps(event), cwd=self.cwd, env=environment).stdout

    def stores_in(self, folder):
        """Whether a note goes to this folder's project."""
        if self.session:
            self.session("store", text=(text := os.urandom(4).hex()), terse=True)
        return not self.session or text in notes_in(folder)


def sockets(start):
    return list(Path(socket_folder()).glob(f"{socket_prefix(None, str(start))}*"))


@pytest.fixture(params=["tool", "socket", "alone"])
def begin(request):
    with contextlib.ExitStack() as stack:

        def start(folder):
            if request.param == "alone":
                return Client("alone", folder, None)
            session = stack.enter_context(server(cwd=folder))
            wait_for(lambda: sockets(folder))
            return Client(request.param, folder, session)

        yield start
    assert recent_errors(Home()) == []


def with_rules(folder):
    folder.mkdir(parents=True, exist_ok=True)
    tool(folder, "store", text=f"Standing in {folder.name}", when="always")
    tool(folder, "store", text=f"Holding in {folder.name}", when="run:make", hold=True)
    return folder


@pytest.mark.parametrize("is_plain", [False, True])
def test_rules_and_notes_follow_cd(begin, project, tmp_path, is_plain):
    blog = with_rules(tmp_path / "blog" if is_plain else repository(tmp_path / "blog"))
    client = begin(with_rules(project))
    assert "Standing in shop" in client("session", source="startup")
    client.slash_cd(blog)
    said = client("prompt", prompt="Go on")
    assert "Standing in blog" in said and "do not hold here" in said
    assert client("prompt", prompt="And on") == ""
    (blog / "posts").mkdir()
    client.cwd = blog / "posts"
    held = client("ambient", **MAKE)
    assert "Holding in blog" in held and "in shop" not in held and client.stores_in(blog)
    assert "Standing in blog" in client("subagent", agent_id="sub", cwd=str(tmp_path))
    client.slash_cd(project)
    assert "Holding in shop" in client("ambient", **MAKE) and client.stores_in(project)


def test_a_cd_in_the_shell_or_a_subagents_folder_changes_no_project(begin, tmp_path):
    (inner := (docs := with_rules(tmp_path / "docs")) / "inner").mkdir()
    added, stores = with_rules(repository(tmp_path / "added")), Home().store_folders()
    client = begin(docs)
    for client.cwd in (inner, tmp_path, added):
        assert client("prompt", prompt="Go on") == "" and client.stores_in(docs)
    assert "Holding in docs" in client("ambient", **MAKE)
    assert "Holding in docs" in client("ambient", **MAKE, agent_id="sub")
    assert Home().store_folders() == stores


def test_a_worktree_and_a_repository_inside_the_project_are_still_the_project(begin, project):
    git(with_rules(repository(project)), "worktree", "add", worktree := project.with_name("tree"))
    client = begin(project)
    client.cwd = repository(project / "vendor/library")
    assert client("prompt", prompt="Go on") == "" and client.stores_in(project)
    client.slash_cd(worktree)
    assert client("prompt", prompt="Go on") == "" and client.stores_in(project)


def test_a_conversation_above_several_repositories_follows_its_shell(begin, tmp_path):
    api, web = (with_rules(repository(tmp_path / "code" / name)) for name in ("api", "web"))
    client = begin(tmp_path / "code")
    for client.cwd in (api, web):
        assert f"Holding in {client.cwd.name}" in client("ambient", **MAKE)
        assert f"Standing in {client.cwd.name}" in client("prompt", prompt="Go on")
        assert client.stores_in(client.cwd)
    assert "Standing in web" in client("subagent", agent_id="sub", cwd=str(api))


def test_with_no_transcript_to_tell_another_repository_is_followed(begin, project, tmp_path):
    blog, client = with_rules(repository(tmp_path / "blog")), begin(with_rules(project))
    client.cwd = tmp_path
    assert "Holding in shop" in client("ambient", **MAKE, transcript_path="")
    client.cwd = blog
    assert "Holding in blog" in client("ambient", **MAKE, transcript_path="")


def test_another_clients_cd_does_not_take_a_servers_tools_along(project, tmp_path):
    blog = with_rules(repository(tmp_path / "blog"))
    with server() as one, server() as other:
        wait_for(lambda: len(sockets(project)) == 2)
        for number, path in enumerate(sockets(project)):
            path.rename(path.with_suffix(f".{number}"))  # as if other agents had started them
        (client := Client("socket", project, None)).slash_cd(blog)
        assert "Standing in blog" in client("prompt", prompt="Go on")
        assert all(Client("tool", project, each).stores_in(project) for each in (one, other))
    for path in sockets(project):
        path.unlink()
