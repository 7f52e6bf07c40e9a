"""List a folder's files, and give the reason for each file or folder that is left out."""

import os
from collections.abc import Iterator

from msgspec import Struct
from pathspec import GitIgnoreSpec

from helix.errors import HelixError
from helix.ingest.decoding import read_text
from helix.store.project import find_project

INSTALLED = ("node_modules", "__pycache__", "site-packages")
Rules = list[tuple[str, GitIgnoreSpec]]  # each with the folder that it applies to, nearest first


class Listed(Struct, frozen=True):
    """A file, or a folder that was not entered."""

    path: str
    left_out: str = ""  # the reason, if it is


def walk_project(folder: str) -> Iterator[Listed]:
    """Obeys git's ignore rules, also outside a repository, and takes no link: it leads anywhere."""
    folder = os.path.realpath(folder)
    project = find_project(folder)
    rules = _rules(project.root, os.path.join(project.identity, "info/exclude"))
    above = project.root
    for part in os.path.relpath(folder, project.root).split(os.sep) if folder != above else ():
        rules = _rules(above) + rules
        above = os.path.join(above, part)
        if _is_ignored(f"{above}/", rules):
            rules = []  # the user named an ignored folder, and so wants it
    return _walk(folder, rules)


def walk_notes(folder: str) -> Iterator[Listed]:
    """Notes are often kept out of git or linked to, and are wanted all the same."""
    return _walk(folder, None)


def _walk(folder: str, rules: Rules | None) -> Iterator[Listed]:
    waiting = [(folder, rules)]
    while waiting:
        here, rules = waiting.pop()
        try:
            with os.scandir(here) as found:
                children = sorted(found, key=lambda child: child.name)
        except OSError:
            yield Listed(here, "unreadable folder")
            continue
        rules = None if rules is None else _rules(here) + rules
        for child in children:
            if child.name == ".git":  # nobody misses it
                continue
            if (reason := _reason_to_leave(child, rules)) or not child.is_dir():
                yield Listed(child.path, reason)
            else:
                waiting.append((child.path, rules))


def _reason_to_leave(child: os.DirEntry[str], rules: Rules | None) -> str:
    is_folder = child.is_dir(follow_symlinks=False)
    if child.name.startswith("."):  # these hold settings and secrets
        return "hidden folder" if is_folder else "hidden"
    if is_folder and child.name in INSTALLED:
        return "folder of installed code"
    if _is_ignored(f"{child.path}/" if is_folder else child.path, rules or []):
        return "folder ignored by git" if is_folder else "ignored by git"
    if child.is_symlink():
        return "" if rules is None and os.path.isfile(child.path) else "link"
    return "" if is_folder or child.is_file() else "pipe or device"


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
