"""Globs as `.gitignore` has them, from the project's root, and the braces that people add."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import Generic, TypeVar

CACHED_GLOBS = 1_000
MOST_ALTERNATIVES = 100
_ITEM = re.compile(r"(?:\{(?:[^{}:]|\{[^{}:]{0,200}\}){0,200}\}|[^,])+")
_WILDCARD = re.compile(r"[*?\[]")

Item = TypeVar("Item")


def is_glob(source: str) -> bool:
    """Whether a source is a glob. Brackets alone make none: `pages/[id].tsx` is a file."""
    return "*" in source and "://" not in source


def is_anchored(glob: str) -> bool:
    """Whether a glob counts from one folder, as `src/*.py` does, and `*.py` or `build/` do not."""
    return "/" in glob.rstrip("/") and not glob.startswith("**/")


def fixed_folder(glob: str) -> str:
    """The folder that holds all that a glob matches, without a slash at the start. Else ""."""
    fixed = _WILDCARD.split(glob.lstrip("/"))[0]
    return fixed.rpartition("/")[0] if is_anchored(glob) else ""


def split_list(text: str) -> list[str]:
    """The items of a list with commas, of which one may be `*.{ts,tsx}`."""
    return [item for part in _ITEM.findall(text) if (item := part.strip())]


def without_braces(pattern: str) -> list[str]:
    """`*.ts` and `*.tsx` for `*.{ts,tsx}`. There are none if there would be too many."""
    if "{" not in pattern:
        return [pattern]
    import bracex  # not at the top, where every hook would wait for it

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        return []


def matches(glob: str, path: str) -> bool:
    """Whether a glob matches a path from the root. One outside needs its `/name` or `~/`."""
    is_outside = path.startswith(("/", "~/"))
    return (not is_outside or glob.startswith(path[:2])) and matcher(glob)(path)


class GlobIndex(Generic[Item]):
    """Items under globs, of which a path is tried only on those that begin as it does."""

    def __init__(self) -> None:
        self._by_folder: dict[str, list[tuple[str, Item]]] = {}
        self._inside: dict[str, list[Item]] = {}  # by each folder around their globs

    def add(self, glob: str, item: Item) -> None:
        self._by_folder.setdefault(fixed_folder(glob), []).append((glob, item))
        for folder in _folders_to(fixed_folder(glob)):
            self._inside.setdefault(folder, []).append(item)

    def matching(self, path: str) -> list[Item]:
        """The items whose glob matches a path, or lies inside it."""
        if not self._by_folder:
            return []
        folders = ("", *_folders_to(path.lstrip("/")))
        near = (each for folder in folders for each in self._by_folder.get(folder, ()))
        return [item for glob, item in near if matches(glob, path)] + self._inside.get(path, [])


def _folders_to(path: str) -> list[str]:
    """`a` and `a/b` for `a/b`."""
    return [*accumulate(path.split("/"), "{}/{}".format)] if path else []


@lru_cache(CACHED_GLOBS)
def matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # not at the top, where every hook would wait for it

    deep = re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", glob)  # what people mean by `src/**.py`
    bracketed = deep.replace("[", r"\[")  # as in the route `app/[id]/*.tsx`
    specs = []
    for line in {bracketed} if "[[" in glob else {deep, bracketed}:
        try:
            specs.append(GitIgnoreSpec.from_lines([line]))
        except (ValueError, re.error):
            continue
    return lambda path: any(spec.match_file(path) for spec in specs)
