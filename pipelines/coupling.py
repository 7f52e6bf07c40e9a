"""Find the files that git's history shows changing together."""

import os
from collections import Counter
from itertools import permutations

from helix.code.trails import has_code
from helix.git import FileChange, Git, is_repository
from helix.index.derived import COUPLING
from helix.store.project import find_project
from pipelines.runtime.job import Job, Workspace

COMMITS = 1_000
LARGEST_COMMIT = 12  # a larger one is a sweep, which says nothing of any two files in it
LEAST_TOGETHER = 3
LEAST_SHARE = 0.4  # of a file's commits, for the other to be its partner
# A file that changes with everything, such as a changelog, is there by chance.
LEAST_SHARE_OF_PARTNER = 0.15
MOST_PARTNERS = 5


def partners(commits: list[list[str]]) -> dict[str, list[str]]:
    """Each file's partners, the closest first."""
    small = [paths for paths in commits if len(paths) <= LARGEST_COMMIT]
    alone = Counter(path for paths in small for path in paths)
    pairs = Counter(pair for paths in small for pair in permutations(paths, 2))
    found: dict[str, list[str]] = {}
    for (path, other), together in sorted(pairs.items(), key=lambda item: (-item[1], item[0])):
        least = max(LEAST_SHARE * alone[path], LEAST_SHARE_OF_PARTNER * alone[other])
        if together >= max(LEAST_TOGETHER, least):
            found.setdefault(path, []).append(other)
    return {path: others[:MOST_PARTNERS] for path, others in found.items()}


def under_latest_names(commits: list[list[FileChange]]) -> list[list[str]]:
    """The files of each commit. The commits come newest first."""
    latest: dict[str, str] = {}
    named = []
    for changes in commits:
        named.append(sorted({latest.get(new, new) for _, _, new in changes}))
        latest |= {old: latest.get(new, new) for letter, old, new in changes if letter == "R"}
    return named


def coupling(workspace: Workspace) -> int:
    view, root = workspace.view, workspace.reader.project.root
    if not (has_code(view, root) and is_repository(root)):
        return 0
    git = Git(root)
    head = git.head()
    workspace.reader.home.keep_record(view.store, find_project(root))
    if head != view.derived.table(COUPLING).cursor:
        changes = git.changes(f"-{COMMITS}", "--no-merges")
        if changes.gap and not changes.commits:
            raise changes.gap
        table = {}
        for path, others in partners(under_latest_names(changes.commits)).items():
            present = [other for other in others if os.path.exists(os.path.join(root, other))]
            if present:
                table[path] = present
        COUPLING.publish(view.store, table, head)
    return 0


JOB = Job(
    "coupling",
    coupling,
    queue="code",
    reads=(),
    writes=(COUPLING.name,),
    reads_outside=True,
    every=10,
)
