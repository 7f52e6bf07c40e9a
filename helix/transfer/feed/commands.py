"""Learn how a project is built, tested and linted, from its task runners, manifests and CI."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from helix.entry.entry import Entry
from helix.entry.ids import COMMANDS_ID
from helix.entry.kinds import Document
from helix.errors import HelixError
from helix.text.categories import HOW_TO
from helix.text.secrets import well_formed
from helix.transfer.decoder import read_text
from helix.transfer.feed.choices import restored, save_choices
from helix.transfer.feed.conflicts import has_conflict_markers
from helix.transfer.feed.ledger import read_ledger
from helix.writer.writer import Writer

HEADING = "How to build, test and lint this project:"
MOST_OF_A_KIND = 2
MOST_LINES = 12
LONGEST_COMMAND = 100
LARGEST_FILE = 500_000

# What a command is for, by its words. The first that fits wins.
_PURPOSES = {
    "format": r"fmt|format|prettier|black",
    "test": r"tests?|pytest|jest|vitest|rspec|ctest|tox|nox",
    "lint": r"lint|eslint|clippy|vet|ruff|flake8|rubocop|mypy|pyright|type-?check|tsc|check",
    "build": r"build|compile",
}
_ORDER = ("build", "test", "lint", "format")
_NOT_WORK = re.compile(
    r"\b(?:install|add|setup|publish|deploy|release|upload|docker|echo|curl|watch|clean|docs?)\b"
    r"|^(?:test|\[|if|cd|rm|mkdir|cp|mv|git|gh|export|cat|ls|#)(?: |$)|[$\\|>]"
)
_NO_PART = re.compile(r"(?:^|/)(?:\.|(?:node_modules|vendor|third.party|examples?|tests?)(?:/|$))")
_TARGET = re.compile(r"^([a-z][\w-]*)(?: [^:\n]*)?:(?!=)", re.MULTILINE)
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock*": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check .", "mypy": "mypy .", "flake8": "flake8"}
_MISE_SCRIPTS = "mise-tasks/*"

Unread = dict[str, str]  # the name of each file that could not be read, and why
CommandFinder = Callable[[Path, str], Iterator[str]]  # of the project's root and a file's text


def feed_commands(writer: Writer, keeps_unread: bool = False) -> list[str]:
    """Keep the entry that lists the project's commands current, and give any problems.

    With `keeps_unread`, an entry that cites a file which cannot be read now stays as it is.
    """
    reader = writer.reader
    unread: Unread = {}
    text = describe_commands(Path(reader.worktree.root), unread)
    problems = [f"no commands were read from {name}: {cause}" for name, cause in unread.items()]
    view = reader.view()
    if not text and (leaving := view.get(COMMANDS_ID)):
        save_choices(writer, [leaving])
    with writer.changing(view) as change:
        stored = change.latest(COMMANDS_ID)
        if stored and (stored.modified or stored.is_marker):
            return problems  # the user has had their say
        if keeps_unread and stored and any(f"({name})" in stored.text for name in unread):
            return problems
        if not text:
            change.withdraw(COMMANDS_ID)
            return problems
        entry = Entry("commands", text, reader.now(), COMMANDS_ID, (HOW_TO.tag,), kind=Document())
        entry = change.validated(entry)
        if not stored or stored.text != entry.text:
            # The user's tags and links stay.
            before = view.latest(COMMANDS_ID) or restored(view, entry, read_ledger(view.store))
            change.add(before.changed(text=entry.text, date=entry.date))
    return problems


def command_folders(root: Path) -> tuple[str, ...]:
    """The folders that the commands are read from, given from the root."""
    parts = [] if _lines(root, root, {}) else filter(command_files, _parts(root))
    names = (str(folder.relative_to(root)) for folder in (root, *parts))
    return tuple(name for name in names if well_formed(name) == name)


def command_files(folder: Path) -> list[Path]:
    """The files that a folder's own commands depend on."""
    patterns = (*_FINDERS, *_NODE_RUNNERS, *_PYTHON_RUNNERS, _MISE_SCRIPTS)
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def describe_commands(root: Path, unread: Unread) -> str:
    """The commands of the root, or if it has none, as in many a monorepo, those of its parts."""
    lines = _lines(root, root, unread)
    if not lines:
        for part in _parts(root):
            lines += (f"in {part.relative_to(root)}, {line}" for line in _lines(root, part, unread))
    return "\n".join((HEADING, *lines[:MOST_LINES])) if lines else ""


def _parts(root: Path) -> list[Path]:
    near = (path for pattern in ("*/", "*/*/") for path in root.glob(pattern))
    return sorted(p for p in near if not _NO_PART.search(p.relative_to(root).as_posix()))


def _lines(root: Path, folder: Path, unread: Unread) -> list[str]:
    """For each purpose, the commands of the surest source that has any."""
    found: dict[str, tuple[str, list[str]]] = {}
    for name, commands in _sources(root, folder, unread):
        for command in sorted(dict.fromkeys(commands), key=len):
            if purpose := _purpose(command):
                source, known = found.setdefault(purpose, (name, []))
                if source == name and len(known) < MOST_OF_A_KIND:
                    known.append(command)
    lines = []
    for purpose in _ORDER:
        if purpose in found:
            source, commands = found[purpose]
            listed = ", ".join(f"`{each}`" for each in commands)
            lines.append(f"{purpose}: {listed} ({source})")
    return lines


def _purpose(command: str) -> str:
    if len(command) > LONGEST_COMMAND or _NOT_WORK.search(command):
        return ""
    named = (p for p, words in _PURPOSES.items() if re.search(rf"(?<![\w-])(?:{words})\b", command))
    return next(named, "")


def _sources(root: Path, folder: Path, unread: Unread) -> Iterator[tuple[str, list[str]]]:
    for pattern, commands_in in _FINDERS.items():
        for path in sorted(folder.glob(pattern), key=lambda path: (len(path.name), path.name)):
            if path.is_file() and path.stat().st_size <= LARGEST_FILE:
                name = str(path.relative_to(folder))
                try:
                    yield name, list(commands_in(folder, _source_text(root, path)))
                except (HelixError, ValueError, yaml.YAMLError, RecursionError) as error:
                    unread[name] = str(error).partition("\n")[0]


def _source_text(root: Path, path: Path) -> str:
    if not path.resolve().is_relative_to(root.resolve()):
        raise HelixError("a link leads out of the project")
    if has_conflict_markers(text := read_text(str(path))):
        raise HelixError("it has an unresolved merge conflict")
    return text


def _table(document: object, *path: str) -> dict[str, object]:
    """The table at a path in a document, or an empty one."""
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _targets(program: str) -> CommandFinder:
    return lambda _, text: (f"{program} {name}" for name in _TARGET.findall(text))


def _always(*commands: str) -> CommandFinder:
    return lambda _root, _text: iter(commands)


def _mise(root: Path, text: str) -> Iterator[str]:
    scripts = [path.name for path in root.glob(_MISE_SCRIPTS)]
    return (f"mise run {name}" for name in (*_table(tomllib.loads(text), "tasks"), *scripts))


def _task(_: Path, text: str) -> Iterator[str]:
    return (f"task {name}" for name in _table(yaml.load(text, yaml.BaseLoader), "tasks"))


def _node(root: Path, text: str) -> Iterator[str]:
    manifest = _table(json.loads(text))
    locked = (runner for lock, runner in _NODE_RUNNERS.items() if any(root.glob(lock)))
    runner = str(manifest.get("packageManager", "")).partition("@")[0] or next(locked, "npm")
    for name, script in _table(manifest, "scripts").items():
        if "no test specified" not in str(script):
            yield f"{runner} run {name}"


def _python(root: Path, text: str) -> Iterator[str]:
    tomllib.loads(text)  # to report one that is broken
    runner = next((each for lock, each in _PYTHON_RUNNERS.items() if (root / lock).exists()), "")
    return (runner + command for tool, command in _PYTHON_TOOLS.items() if tool in text)


def _ci(_: Path, text: str) -> Iterator[str]:
    """A CI file's one-line commands, wherever they stand under `run`, `script` or `command`."""
    key = ""
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.ScalarEvent):
            if key in ("run", "script", "command"):
                yield from map(str.strip, event.value.splitlines())
            key = key if key == "script" else event.value
        elif not isinstance(event, yaml.SequenceStartEvent):
            key = ""


# The surest first: what the project has named, what its CI runs, and what its tools do anywhere.
_FINDERS: dict[str, CommandFinder] = {
    "mise.toml": _mise,
    ".mise.toml": _mise,
    "[Jj]ustfile": _targets("just"),
    "Taskfile.y*ml": _task,
    "[Mm]akefile": _targets("make"),
    "package.json": _node,
    ".github/workflows/*.y*ml": _ci,
    ".gitlab-ci.yml": _ci,
    ".circleci/config.yml": _ci,
    "pyproject.toml": _python,
    "tox.ini": _always("tox"),
    "Cargo.toml": _always("cargo build", "cargo test", "cargo clippy", "cargo fmt"),
    "go.mod": _always("go build ./...", "go test ./...", "go vet ./..."),
    "Package.swift": _always("swift build", "swift test"),
    "gradlew": _always("./gradlew build", "./gradlew test"),
    "pom.xml": _always("mvn compile", "mvn test"),
    "mix.exs": _always("mix compile", "mix test"),
    ".rspec": _always("bundle exec rspec"),
    "CMakeLists.txt": _always("cmake -B build && cmake --build build"),
}
