"""Tell which repository and branch a folder belongs to.

What hooks and tools ask at each call is read from git's files, since starting git takes 3 ms.
"""

import os
import re
from pathlib import Path

from msgspec import Struct

from helix.errors import HelixError
from helix.git import Git
from helix.store.files import read_or_empty
from helix.store.layout import matching
from helix.store.paths import as_source, real_path
from helix.text.hashing import hash_text

NAME_CHARACTERS = 40
GIT_TIMEOUT_SECONDS = 0.5  # a hook may be waiting
DETACHED = "HEAD"
REF_TABLES = "reftable/tables.list"  # changes with any ref, where git keeps those in tables
TRUNKS = ("main", "master", "trunk", "develop", DETACHED, "")  # their names say nothing of the work
# Claude Code's own worktrees, which are often gone again by the time that a path is read.
_AGENT_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")

_MANIFEST_NAMES = """package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle
build.gradle.kts Package.swift Gemfile composer.json mix.exs pubspec.yaml requirements.txt"""
_MANIFESTS = frozenset(_MANIFEST_NAMES.split())


class Project(Struct, frozen=True):
    """A checkout or a plain folder. `root` is its top, and all its worktrees share `identity`."""

    root: str
    identity: str

    @property
    def is_repository(self) -> bool:
        return self.identity != self.root

    @property
    def is_global(self) -> bool:
        """Whether this is the user's home or the top of the disk, neither of which is a project."""
        return self.identity in ("/", real_path(os.path.expanduser("~")))

    @property
    def git_folder(self) -> str:
        """Where git keeps this worktree's own HEAD and index."""
        return _git_folder(self.root)

    @property
    def branch(self) -> str:
        """The branch that is checked out, `DETACHED`, or "" if git knows or tells none."""
        head = _first_line(f"{self.git_folder}/HEAD") if self.is_repository else ""
        if head.endswith("/.invalid"):  # git keeps its refs in a table here, and not in files
            try:
                git = Git(self.root, GIT_TIMEOUT_SECONDS)
                head = "ref: " + git.find("symbolic-ref", "-q", "HEAD")
            except HelixError:
                return ""
        name = head.partition("ref: refs/heads/")[2].strip()
        return name or (DETACHED if head else "")

    @property
    def main_root(self) -> str:
        """The top folder of the main worktree, where there is one."""
        parent, name = os.path.split(self.identity)
        return parent if name == ".git" else self.root

    @property
    def folder_name(self) -> str:
        """The name of the project's folders in the home: a readable part, and a hash."""
        name = os.path.basename(self.identity.removesuffix("/.git")).removesuffix(".git")
        safe = "".join(c if c.isalnum() or c in "-_" else "-" for c in name[:NAME_CHARACTERS])
        return f"{safe or 'root'}-{hash_text(self.identity) >> 16:012x}"

    def name_now(self, branch: str) -> str:
        """A branch's name today, or the given one if git does not answer."""
        try:
            return renamed_branch(Git(self.root, GIT_TIMEOUT_SECONDS), self.identity, branch)
        except HelixError:
            return branch

    def worktrees(self) -> list[str]:
        """The top folders of the repository's worktrees that exist, the main one first."""
        pointers = matching(self.identity, "worktrees/*/gitdir") if self.is_repository else []
        linked = (os.path.join(os.path.dirname(path), _first_line(path)) for path in pointers)
        roots = (self.main_root, *(real_path(os.path.dirname(path)) for path in linked))
        return [root for root in dict.fromkeys(roots) if os.path.isdir(root)]

    def submodules(self) -> list["Project"]:
        """The submodules that are checked out."""
        if not os.path.isfile(f"{self.root}/.gitmodules"):
            return []
        query = ("--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
        try:
            settings = Git(self.root, GIT_TIMEOUT_SECONDS).run("config", *query).split("\0")
        except HelixError:  # the file names none, or is damaged
            return []
        paths = (setting.partition("\n")[2] for setting in settings)
        found = (self.holder(f"{path}/") for path in paths)
        return [each for each in found if each.root.startswith(f"{self.root}/")]

    def holder(self, path: str) -> "Project":
        """The worktree or the other repository that holds a file. If none does, this project."""
        folder = here = os.path.normpath(os.path.dirname(os.path.join(self.root, path)))
        # Most files are this worktree's own, which a few `stat` calls can tell.
        while here.startswith(f"{self.root}/") and not os.path.exists(f"{here}/.git"):
            here = os.path.dirname(here)
        if here == self.root or "\0" in folder:
            return self
        found = find_project(folder)
        return found if found.is_repository else self

    def relative(self, path: str) -> str:
        """A path as sources keep it: from its worktree's root, or absolute if it lies outside."""
        if not (os.path.isabs(path) or path.startswith("../")):
            return as_source(_AGENT_WORKTREE.sub("", os.path.normpath(path)), self.root)
        holder = self.holder(path)
        inside = (holder if holder.identity == self.identity else self).root.rstrip("/") + "/"
        path = os.path.normpath(os.path.join(self.root, path))
        if not path.startswith(inside) and (real := real_path(path)).startswith(inside):
            path = real
        if not path.startswith(inside):
            return path
        return _AGENT_WORKTREE.sub("", as_source(path.removeprefix(inside), inside))


def current_project(start: str = "") -> Project:
    """The project at `start`, by default where Claude Code or the user is."""
    return find_project(current_folder(start))


def current_folder(start: str = "") -> str:
    try:
        return real_path(start or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    except FileNotFoundError:
        raise HelixError("the current folder no longer exists; change to one that does") from None


def find_project(folder: str) -> Project:
    """The git repository around `folder`, or else the folder itself."""
    start = here = real_path(folder)
    user_home = real_path(os.path.expanduser("~"))
    # A home folder kept in git would otherwise swallow every plain folder below it.
    while here != user_home:
        if common := _common_folder(_git_folder(here)):
            return Project(here, common)
        if here == os.path.dirname(here):
            break
        here = os.path.dirname(here)
    return Project(start, start)


def renamed_branch(git: Git, identity: str, branch: str) -> str:
    """A branch's name today. A reflog moves with its branch, and records each renaming."""
    said = f"renamed refs/heads/{branch} to "
    if os.path.exists(f"{identity}/{REF_TABLES}"):
        if git.find("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}"):
            return branch
        query = ("--walk-reflogs", "--fixed-strings", f"--grep-reflog={said}", "--format=%gD")
        found = git.log("-1", *query, "--branches", "--")[0]
        return found.rpartition("@{")[0] or branch
    logs = Path(identity, "logs/refs/heads")
    if not (logs / branch).is_file():
        for log in filter(Path.is_file, logs.rglob("*")):
            if os.fsencode(said) in log.read_bytes():
                return str(log.relative_to(logs))
    return branch


def package_of(root: str, path: str) -> str:
    """The nearest folder with a manifest, from the root. The root itself is no package."""
    while root and path.strip(".") and not os.path.isabs(path):
        folder = os.path.join(root, path)
        if os.path.isdir(folder) and any(os.path.exists(f"{folder}/{name}") for name in _MANIFESTS):
            return path
        path = os.path.dirname(path)
    return ""


def _git_folder(root: str) -> str:
    dot_git = os.path.join(root, ".git")
    if os.path.isfile(dot_git):  # a worktree or a submodule
        return os.path.join(root, _first_line(dot_git).removeprefix("gitdir:").strip())
    return dot_git


def _common_folder(folder: str) -> str:
    if not os.path.isfile(os.path.join(folder, "HEAD")):
        return ""
    return real_path(os.path.join(folder, _first_line(os.path.join(folder, "commondir"))))


def _first_line(path: str) -> str:
    return os.fsdecode(read_or_empty(path)).partition("\n")[0].strip()
