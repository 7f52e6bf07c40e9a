"""Tell which project a folder belongs to, from git's files and without starting git."""

import os

from msgspec import Struct

from helix.store.files import read_or_empty
from helix.text.hashing import hash_text

NAME_CHARACTERS = 40


class Project(Struct, frozen=True):
    """`root` is this checkout's top folder. `identity` is the same for all its worktrees."""

    root: str
    identity: str

    @property
    def main_root(self) -> str:
        """The top folder of the main worktree, where there is one."""
        parent, name = os.path.split(self.identity)
        return parent if name == ".git" else self.root

    @property
    def folder_name(self) -> str:
        name = os.path.basename(self.identity.removesuffix("/.git")).removesuffix(".git")
        safe = "".join(c if c.isalnum() or c in "-_" else "-" for c in name[:NAME_CHARACTERS])
        return f"{safe or 'root'}-{hash_text(self.identity) >> 16:012x}"

    def relative(self, path: str) -> str:
        """A path as sources keep it: from the root, or absolute if it lies outside."""
        if not os.path.isabs(path):
            return os.path.normpath(path)
        inside = self.root.rstrip("/") + "/"
        path = os.path.normpath(path)
        if not path.startswith(inside) and (real := os.path.realpath(path)).startswith(inside):
            path = real
        return path.removeprefix(inside)


def find_project(folder: str) -> Project:
    """The git repository around `folder`, or else the folder itself."""
    start = here = os.path.realpath(folder)
    user_home = os.path.realpath(os.path.expanduser("~"))
    # A home folder kept in git would otherwise swallow every plain folder below it.
    while here != user_home:
        if common := _common_folder(os.path.join(here, ".git")):
            return Project(here, common)
        if here == (here := os.path.dirname(here)):
            break
    return Project(start, start)


def _common_folder(dot_git: str) -> str:
    if os.path.isfile(dot_git):  # a worktree or a submodule
        target = _first_line(dot_git).removeprefix("gitdir:").strip()
        dot_git = os.path.join(os.path.dirname(dot_git), target)
    if not os.path.isfile(os.path.join(dot_git, "HEAD")):
        return ""
    return os.path.realpath(os.path.join(dot_git, _first_line(os.path.join(dot_git, "commondir"))))


def _first_line(path: str) -> str:
    return os.fsdecode(read_or_empty(path)).partition("\n")[0].strip()
