"""List the files in a folder that git would not ignore, in a repository or outside one."""

import contextlib
import os
from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from helix.errors import HelixError
from helix.ingest.decoding import read_text
from helix.store.project import find_project

INSTALLED = ("node_modules", "__pycache__", "site-packages")
Rules = list[tuple[str, GitIgnoreSpec]]  # each with the folder that it applies to, nearest first


def walk(folder: str) -> Iterator[str]:
    """Leaves out hidden files, which hold settings and secrets, and links, which lead anywhere."""
    folder = os.path.realpath(folder)
    project = find_project(folder)
    rules = _rules(project.root, os.path.join(project.identity, "info/exclude"))
    above = project.root
    for part in os.path.relpath(folder, project.root).split(os.sep) if folder != above else ():
        rules = _rules(above) + rules
        above = os.path.join(above, part)
        if _is_ignored(f"{above}/", rules):
            rules = []  # the user named an ignored folder, and so wants it
    waiting = [(folder, rules)]
    while waiting:
        here, rules = waiting.pop()
        rules = _rules(here) + rules
        for child in _children(here):
            if child.is_dir(follow_symlinks=False):
                if child.name not in INSTALLED and not _is_ignored(f"{child.path}/", rules):
                    waiting.append((child.path, rules))
            elif child.is_file(follow_symlinks=False) and not _is_ignored(child.path, rules):
                yield child.path


def _children(folder: str) -> list[os.DirEntry[str]]:
    with contextlib.suppress(PermissionError), os.scandir(folder) as children:
        return sorted((c for c in children if c.name[0] != "."), key=lambda child: child.name)
    return []


def _rules(folder: str, path: str = "") -> Rules:
    try:
        lines = read_text(path or os.path.join(folder, ".gitignore")).splitlines()
    except HelixError:
        return []
    return [(folder.rstrip("/"), GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """Git passes over a pattern that it cannot read, where the library refuses the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, rules: Rules) -> bool:
    for folder, spec in rules:
        if (ignored := spec.check_file(path[len(folder) + 1 :]).include) is not None:
            return ignored
    return False
