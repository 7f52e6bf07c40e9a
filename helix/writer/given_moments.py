"""Read the moments that a user or an agent has just given, from the folder where they stand.

Moments that arrive by import or sync were stored once already, so they are taken as they are.
"""

import os
import re
import unicodedata
from collections.abc import Iterable

from helix.entry.moments import EDIT, FORMS, spelt_out, values, why_never
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.text.globs import fixed_folder, is_anchored
from helix.text.secrets import quoted

_IN_QUOTES = re.compile(r"^(\w+:)\s*(['\"`])([^'\"`]+)\2$")


def given_moments(when: Iterable[str], reader: Reader, view: View) -> tuple[str, ...]:
    """The moments as they are to be stored in a view. One that can never match is refused."""
    is_global = view.store.scope == GLOBAL
    placed: list[str] = []
    for given in when:
        for moment in spelt_out(_IN_QUOTES.sub(r"\1\3", given.strip())):
            if moment.startswith(EDIT) and "://" not in moment:
                globs = _from_root(moment.removeprefix(EDIT), reader, is_global)
                placed += (_checked(EDIT + glob, given) for glob in globs)
            else:
                placed.append(_checked(moment, given))
    return tuple(placed)


def missing_folder(moments: Iterable[str], root: str) -> str:
    """The folder that the first glob begins with, if no glob's folder exists. Else ""."""
    globs = values(moments, EDIT)
    if not globs or any(_has_folder(glob, root) for glob in globs):
        return ""
    return fixed_folder(globs[0])


def _checked(moment: str, given: str) -> str:
    if cause := why_never(moment):
        raise HelixError(f'"when" has {quoted(given)}, which can never match: {cause}; {FORMS}')
    return moment


def _from_root(glob: str, reader: Reader, is_global: bool) -> list[str]:
    """A glob from the project's root. If it may mean two places, it is stored for both."""
    glob, root = unicodedata.normalize("NFC", glob), reader.worktree.root
    if glob.startswith(("/", "~/")):
        inside = reader.worktree.relative(os.path.expanduser(glob))
        return [_tidy(glob if is_global or os.path.isabs(inside) else f"/{inside}", glob)]
    here = reader.worktree.relative(reader.folder)
    here = "." if os.path.isabs(here) else here
    local = _tidy(f"{here}/{glob}", glob)
    if is_global:
        return [_for_any_project(glob, here != "." and _has_folder(local, root))]
    if glob.partition("/")[0] in (".", ".."):
        return [local if local.startswith("../") else _tidy(f"/{local}", glob)]
    if here == "." or not is_anchored(glob):
        return [_tidy(glob, glob)]
    places = [local, _tidy(glob, glob)]
    if glob.startswith(f"{here}/"):
        del places[0]
    return [place for place in places if _has_folder(place, root)] or places


def _for_any_project(glob: str, is_in_package: bool) -> str:
    """A global rule's glob. Other projects have other packages, so it names none."""
    if glob.startswith("./"):
        return _tidy(f"/{glob}", glob)
    is_deep = is_in_package and is_anchored(glob) and not glob.startswith("../")
    return _tidy(f"**/{glob}" if is_deep else glob, glob)


def _tidy(glob: str, given: str) -> str:
    """A glob without `./` and `a/..`. It keeps a slash at the end, which names a folder."""
    normal = os.path.normpath(glob) if glob else ""
    if normal in (".", "/"):
        return "**"
    return f"{normal}/" if given.endswith("/") else normal


def _has_folder(glob: str, root: str) -> bool:
    """Whether the folder that a glob begins with exists, in the project or else on the disk."""
    folder = os.path.expanduser(fixed_folder(glob))
    tops = (root, "/") if glob.startswith("/") else (root,)
    return any(os.path.isdir(os.path.join(top, folder)) for top in tops)
