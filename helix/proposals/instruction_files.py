"""Find the instruction files that agents load in a project, and read where each applies."""

import os
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct, structs

from helix.clients import NAMES, client_named
from helix.clients.client import at_any_depth
from helix.errors import HelixError
from helix.store.home import GLOBAL
from helix.store.layout import matching
from helix.store.paths import is_within
from helix.store.project import Project
from helix.text.globs import is_anchored, split_list
from helix.text.instructions import imported_by
from helix.transfer.imports.source import Source
from helix.transfer.walk import walk_project

CURSOR = (".cursorrules", *at_any_depth(".cursor/rules", "*.md*"))
MOST_LISTED = 50_000  # of the project's files, in the search for its packages' instructions
MOST_FILES = 300
READ_CHARACTERS = 100_000


class InstructionFile(Struct, frozen=True):
    """A file of instructions, and where they apply."""

    path: str
    folder: str = ""  # the package that it is for, from the root
    scope: str | None = None  # `GLOBAL` for the user's own, which every project loads
    globs: tuple[str, ...] = ()  # from the root
    body: str = ""

    def from_root(self, glob: str) -> str:
        """A glob of this file's, which counts from its package."""
        if not self.folder or glob.startswith((f"{self.folder}/", "~/")):
            return glob
        between = "" if is_anchored(glob) or glob.startswith("**/") else "**/"
        return f"{self.folder}/{between}{glob.removeprefix('./').lstrip('/')}"


def instruction_files(project: Project, problems: list[str]) -> Iterator[InstructionFile]:
    """Each file once, with those that it imports. One that cannot be read goes to `problems`."""
    waiting = list(_places(project, problems))
    seen: set[str] = set()
    for place in waiting:  # which grows by what each file imports
        real = os.path.realpath(place.path)
        if real in seen or len(seen) >= MOST_FILES or not os.path.isfile(real):
            continue
        seen.add(real)
        try:
            yield (file := _read(place))
        except (HelixError, OSError) as error:
            problems.append(f"{place.path}: {str(error).removeprefix(f'{place.path}: ')}")
            continue
        waiting += (structs.replace(file, path=path) for path in imported_by(file.path, file.body))


def _places(project: Project, problems: list[str]) -> Iterator[InstructionFile]:
    """The root's files, then those of its packages, the folders above it, and the user."""
    root, clients = project.root, [client_named(name) for name in NAMES]
    names = [*(name for client in clients for name in client.instruction_names(root)), *CURSOR]
    of_user = [path for client in clients for path in client.user_instructions(root)]
    for folder in (root, *_packages(project, names, problems), *_above(root)):
        package = os.path.relpath(folder, root) if is_within(folder, root) else "."
        paths = (path for name in names for path in matching(folder, name) if path not in of_user)
        yield from (InstructionFile(path, "" if package == "." else package) for path in paths)
    yield from (InstructionFile(path, scope=GLOBAL) for path in of_user)


def _packages(project: Project, names: list[str], problems: list[str]) -> list[str]:
    """The project's folders that may have an instruction file, even one that git ignores."""
    firsts = {name.partition("/")[0] for name in names}
    try:
        listed = [] if project.is_global else [*islice(walk_project(project.root), MOST_LISTED)]
    except HelixError as error:
        problems.append(str(error))
        return []
    places = (os.path.split(each.path) for each in listed)
    return sorted({folder for folder, name in places if name in firsts})


def _above(root: str) -> Iterator[str]:
    while root != (parent := os.path.dirname(root)):
        yield (root := parent)


def _read(place: InstructionFile) -> InstructionFile:
    source = Source(place.path, 0)
    listed = source.front_matter.texts("paths", "globs")  # as Claude Code and Cursor name them
    given = (glob.strip("'\"") for each in listed for glob in split_list(each))
    own = [place.from_root(glob) for glob in given if not glob.startswith("!")]
    whole = [f"{place.folder}/**"] if place.folder else []
    globs = tuple(own or place.globs or whole)
    return structs.replace(place, globs=globs, body=source.body[:READ_CHARACTERS])
