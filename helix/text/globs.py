"""Globs as `.gitignore` has them, from the project's root."""

from collections.abc import Callable
from functools import lru_cache

CACHED_GLOBS = 1_000


def is_glob(source: str) -> bool:
    """Whether a source is a glob. Brackets alone make none: `pages/[id].tsx` is a file."""
    return "*" in source and "://" not in source


def matches(glob: str, path: str) -> bool:
    return glob.lstrip("/") == path or (not path.startswith("/") and matcher(glob)(path))


@lru_cache(CACHED_GLOBS)
def matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # not at the top, where every hook would wait for it

    try:
        return GitIgnoreSpec.from_lines([glob]).match_file
    except ValueError:
        return lambda path: False
