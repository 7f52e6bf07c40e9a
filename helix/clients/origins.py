"""Tell whose conversation it was, once the checkout that it took place in is gone."""

import os
import re

from helix.clients.exchange import Origin
from helix.git import Git, GitError
from helix.store.project import Project, find_project
from helix.store.repository import Checkout, address_of

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def is_removed(folder: str) -> bool:
    """Whether the checkout around a folder may be gone. Removing one can leave a plain folder."""
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    return not (os.path.isdir(folder) and find_project(folder).is_repository)


def is_origin(project: Project, origin: Origin) -> bool:
    """Whether a checkout was one of this project's.

    The remote decides, since a fork or a template shares its commits with other projects.
    """
    if not project.is_repository:
        return False
    remote = Checkout.of(project).remote
    if remote or origin.remote:
        return bool(origin.remote) and address_of(origin.remote, project.main_root) == remote
    return has_commit(project, origin.commit)


def has_commit(project: Project, commit: str) -> bool:
    if not _COMMIT.fullmatch(commit):
        return False
    try:
        Git(project.root).run("cat-file", "-e", commit)
    except GitError:
        return False
    return True
