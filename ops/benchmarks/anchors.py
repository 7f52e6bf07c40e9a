"""Replay a repository's history under notes anchored at its start, and judge the stale marks.

The truth owes nothing to Helix's fingerprints. Python's own parser says which lines a note
describes, and `git blame --reverse` says which of those lines are still there, and where.
"""

import ast
import io
import os
import random
import subprocess
import sys
import tokenize
from collections import Counter
from functools import cache
from pathlib import Path

from msgspec import Struct

from helix.agent.tools.calls import call_tool
from helix.entry.entry import split_source
from helix.index.reader import Reader, open_reader
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench, scratch_bench
from pipelines.anchor import JOB
from pipelines.runtime.runner import Runner

REPOSITORY = "HELIX_BENCH_REPOSITORY"
COMMITS = 300
COMMITS_PER_LOOK = 10
NOTES = 1_000


class Code(Struct, frozen=True):
    """A statement or a function, and the lines of it that hold more than a comment."""

    path: str
    lines: tuple[int, ...]


class Fate(Struct, frozen=True):
    path: str
    line: int


def run(bench: Bench) -> None:
    if not os.environ.get(REPOSITORY):
        print(f"anchors: skipped; set {REPOSITORY} to a git repository of Python code")
        return
    replay(bench, Path(os.environ[REPOSITORY]))


def replay(bench: Bench, repository: Path, last: str = "HEAD", count: int = COMMITS) -> None:
    root = bench.folder("repository")
    log = _git(repository, "rev-list", "--first-parent", f"--max-count={count + 1}", last)
    commits = log.split()[::-1]
    _git(root, "clone", "--quiet", "--shared", "--no-checkout", str(repository.resolve()), ".")
    _git(root, "checkout", "--quiet", commits[0])
    described = _sample(root)
    reader = open_reader(str(bench.folder("store")), start=str(root))
    notes = [{"text": "a note", "source": f"{c.path}:{c.lines[0]}"} for c in described]
    stored = call_tool(Writer(reader), "batch", {"entries": notes, "force": True}).entries
    runner = Runner(reader.home)
    # The worker does not see every commit either: a pull brings many at once.
    for commit in (*commits[::COMMITS_PER_LOOK], commits[-1]):
        _git(root, "checkout", "--quiet", commit)
        runner.run(JOB, reader.view().store, force=True)
    print(f"anchors: {len(described):,} notes, {commits[0][:8]}..{commits[-1][:8]}", end=" ")
    print(f"({len(commits) - 1} commits)")
    _report(
        reader.refresh(),
        root,
        commits,
        {f.entry.id: c for f, c in zip(stored, described, strict=True)},
    )


def _report(reader: Reader, root: Path, commits: list[str], notes: dict[str, Code]) -> None:
    first, last = commits[0], commits[-1]
    paths = {code.path for code in notes.values()}
    # Code that was changed and changed back survives only when history is taken in one leap.
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@localhost")
    leap = _git(root, *identity, "commit-tree", "-p", first, "-m", "leap", f"{last}^{{tree}}")
    fates = {
        path: [_fates(root, first, end, path) for end in (last, leap.strip())] for path in paths
    }
    touched = _git(root, "diff", "--no-renames", "--name-only", first, last).splitlines()
    helix: Counter[str] = Counter()
    by_file: Counter[str] = Counter()
    for entry_id, code in notes.items():
        found = reader.find(entry_id)
        assert found
        stepwise, at_once = (_intact(root, code, each) for each in fates[code.path])
        truth = stepwise or at_once
        place = found.place
        helix[_verdict(truth, bool(place.stale), Fate(*split_source(place.source)))] += 1
        by_file[_verdict(truth, code.path in touched, Fate(code.path, code.lines[0]))] += 1
    print(f"{'':42}{'Helix':>8}{'the file changed':>18}")
    for verdict in _VERDICTS:
        print(f"  {verdict:40}{helix[verdict]:8}{by_file[verdict]:18}")


_VERDICTS = (
    "code intact: followed to its line",
    "code intact: put on another line",
    "code intact: wrongly marked stale",
    "code changed: rightly marked stale",
    "code changed: not marked",
)


def _verdict(truth: Fate | None, stale: bool, place: Fate) -> str:
    if truth is None:
        return _VERDICTS[3 if stale else 4]
    return _VERDICTS[2 if stale else 0 if place == truth else 1]


def _sample(root: Path) -> list[Code]:
    """Half are functions, and half are simple statements."""
    functions, statements = [], []
    for path in _git(root, "ls-files", "*.py").splitlines():
        text = (root / path).read_text(errors="replace")
        try:
            nodes = list(ast.walk(ast.parse(text)))
        except SyntaxError:
            continue
        written = _code_lines(text)
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.Assign | ast.Return | ast.Raise):
                span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                code = Code(path, tuple(line for line in span if line in written))
                (functions if isinstance(node, ast.FunctionDef) else statements).append(code)
    chance = random.Random(0)
    kinds = (functions, statements)
    return [code for kind in kinds for code in chance.sample(kind, min(len(kind), NOTES // 2))]


@cache
def _code_lines(text: str) -> set[int]:
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    lines = text.split("\n")
    return {
        line
        for token in tokens
        if token.string.strip() and token.type != tokenize.COMMENT
        for line in range(token.start[0], token.end[0] + 1)
        if lines[line - 1].strip()
    }


def _fates(root: Path, first: str, last: str, path: str) -> dict[int, Fate]:
    """Where each line of the file is in the last commit, if it lived that long."""
    options = ("--reverse", f"{first}..{last}", "--first-parent", "-w", "-M", "-C")
    fates, header = {}, []
    for line in _git(root, "blame", "--line-porcelain", *options, "--", path).split("\n"):
        header = header or line.split()
        if line.startswith("filename ") and header[0] == last:
            fates[int(header[2])] = Fate(line.partition(" ")[2], int(header[1]))
        elif line.startswith("\t"):
            header = []
    return fates


def _intact(root: Path, code: Code, fates: dict[int, Fate]) -> Fate | None:
    """Where the code starts now, if all its lines survive and are still one whole statement."""
    if any(line not in fates for line in code.lines):
        return None
    start = fates[code.lines[0]]
    text = (root / start.path).read_text(errors="replace")
    span = range(start.line, _statement_ends(text).get(start.line, 0) + 1)
    now = {Fate(start.path, line) for line in _code_lines(text).intersection(span)}
    return start if now == {fates[line] for line in code.lines} else None


@cache
def _statement_ends(text: str) -> dict[int, int]:
    nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
    return {node.lineno: node.end_lineno or 0 for node in reversed(nodes)}


def _git(folder: Path, *arguments: str) -> str:
    command = ("git", "-C", str(folder), *arguments)
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


if __name__ == "__main__":
    with scratch_bench(Path()) as scratch:
        replay(scratch, Path(sys.argv[1]), *sys.argv[2:3])
