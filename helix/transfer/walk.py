"""List a folder's files, and give the reason for each file or folder that is left out."""

import os
import tempfile
from collections.abc import Iterator
from unicodedata import normalize

from msgspec import Struct

from helix.git import Git, is_repository
from helix.store.project import find_project

INSTALLED = ("node_modules", "__pycache__", "site-packages")


class Listed(Struct, frozen=True):
    """A file, or a folder that was not entered."""

    path: str
    left_out: str = ""  # the reason, if it is


def walk_project(folder: str) -> Iterator[Listed]:
    """List a project's folder, leaving out what git ignores, and links, which may lead anywhere."""
    return _walk(os.path.realpath(folder), is_project=True)


def walk_notes(folder: str) -> Iterator[Listed]:
    """List a folder of notes, which are wanted even if they are kept out of git or linked to."""
    return _walk(folder, is_project=False)


def _walk(folder: str, is_project: bool) -> Iterator[Listed]:
    waiting = [folder]
    ignored: set[str] = set()
    while waiting:
        here = waiting.pop()
        try:
            with os.scandir(here) as found:
                children = sorted(found, key=lambda child: child.name)
        except OSError:
            yield Listed(here, "unreadable folder")
            continue
        if is_project and (here == folder or is_repository(here)):
            ignored |= _ignored_by_git(here)
        for child in children:
            if child.name == ".git":  # nobody misses it
                continue
            reason = _reason_to_leave(child, ignored, is_project)
            if reason or not child.is_dir():
                yield Listed(child.path, reason)
            else:
                waiting.append(child.path)


def _reason_to_leave(child: os.DirEntry[str], ignored: set[str], is_project: bool) -> str:
    is_folder = child.is_dir(follow_symlinks=False)
    if child.name.startswith("."):  # these hold settings and secrets
        return "hidden folder" if is_folder else "hidden"
    if is_folder and child.name in INSTALLED:
        return "folder of installed code"
    if normalize("NFC", child.path) in ignored:
        return "folder ignored by git" if is_folder else "ignored by git"
    if child.is_symlink():
        return "" if not is_project and os.path.isfile(child.path) else "link"
    return "" if is_folder or child.is_file() else "pipe or device"


def _ignored_by_git(folder: str) -> set[str]:
    """The ignored paths of a folder's project, with accents composed, as git on a Mac gives them.

    An ignored folder is listed without its contents, so one that the user names is fed whole.
    """
    project = find_project(folder)
    options = ["-z", "--others", "--ignored", "--directory", "--exclude-standard"]
    if os.path.isfile(private_rules := os.path.join(project.identity, "info/exclude")):
        options.append(f"--exclude-from={private_rules}")
    git = Git(project.root)
    # With a scratch repository, git also answers for a folder that is in none.
    with tempfile.TemporaryDirectory() as scratch:
        git.run("init", "--bare", "--template=", scratch)
        names = git.run(f"--git-dir={scratch}", "--work-tree=.", "ls-files", *options).split("\0")
    return {normalize("NFC", os.path.join(project.root, name.rstrip("/"))) for name in names}
