"""Write files in a project, and commit them."""

import os

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.processes import run


def git(project, *arguments):
    return run("git", "-C", project, *arguments).stdout


def repository(folder, remote=""):
    """A new repository, whose first commit no other has."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch", "main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    write(folder, "README", os.urandom(8).hex())
    commit(folder)
    return folder


def tool(folder, name, **arguments):
    """A call by a process that has just started in the folder."""
    return call_tool(Writer(open_reader(start=str(folder))), name, arguments)


def notes_in(folder):
    return sorted(entry.text for entry in open_reader(start=str(folder)).view().entries())


def write(project, path, text):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_text(text)


def commit(project):
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "Change")
