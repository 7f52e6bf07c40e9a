"""Globs as `.gitignore` has them, from the project's root, and the braces that people add."""

import re
from collections.abc import Callable
from functools import lru_cache

CACHED_GLOBS = 1_000
MOST_ALTERNATIVES = 100
_ITEM = re.compile(r"(?:\{(?:[^{}\s]|\{[^{}\s]{0,200}\}){0,200}\}|[^,])+")
_FIXED_START = re.compile(r"[^*?\[]*")


def is_glob(source: str) -> bool:
    """Whether a source is a glob. Brackets alone make none: `pages/[id].tsx` is a file."""
    return "*" in source and "://" not in source


def is_anchored(glob: str) -> bool:
    """Whether a glob counts from one folder, as `src/*.py` does, and `*.py` or `build/` do not."""
    return "/" in glob.rstrip("/") and not glob.startswith("**/")


def fixed_start(glob: str) -> str:
    """What every path that a glob matches begins with, leaving out a slash at the start."""
    fixed = _FIXED_START.match(glob.lstrip("/"))
    return fixed[0] if fixed and is_anchored(glob) else ""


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
    """Whether a glob matches a path from the root. One outside needs the same `/` or `~/`."""
    is_outside = path.startswith(("/", "~/"))
    return (not is_outside or glob.startswith(path[0])) and matcher(glob)(path)


@lru_cache(CACHED_GLOBS)
def matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # not at the top, where every hook would wait for it

    deep = re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", glob)  # what people mean by `src/**.py`
    bracketed = deep.replace("[", r"\[")  # as in the route `app/[id]/*.tsx`
    specs = []
    for line in dict.fromkeys((deep, bracketed)):
        try:
            specs.append(GitIgnoreSpec.from_lines([line]))
        except ValueError:
            continue
    return lambda path: any(spec.match_file(path) for spec in specs)
