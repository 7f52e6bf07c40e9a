"""Turn the commits that explain something into notes on the files that they touched."""

import os
import re

from msgspec import Struct

from helix.disk import files
from helix.errors import HelixError
from helix.feed import kinds
from helix.feed.history import Commit, History
from helix.feed.messages import People, explanation
from helix.index import keys
from helix.log.entry import FROM_COMMIT, Entry
from helix.memory import Memory
from helix.render import plural
from helix.transfer.bulk import Advance, add_in_chunks, id_for, unwatched
from helix.writing.change import Change

CURSOR = "fed-commit"  # the commit that was checked out when the history was last fed
COMMITS_PER_CALL = 500
SWEEPING_FILES = 30  # a commit that touches more is about none of them
NAMED_FILES = 4
_BOT = re.compile(r"\[bot\]|\bbot$|^(dependabot|renovate)", re.IGNORECASE)


class FedCommits(Struct):
    commits: int = 0
    added: int = 0
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        return f"read {plural(self.commits, 'new commit')}: {plural(self.added, 'entry')} added"


def feed_commits(memory: Memory, advance: Advance = unwatched) -> FedCommits:
    view, history, report = memory.view(), History(memory.project.root), FedCommits()
    if not (head := history.head()):
        return report
    cursor = view.store.file(CURSOR)
    after = files.read_or_empty(cursor).decode(errors="replace").strip()
    if not (after.isalnum() and view.labelled(keys.KIND + FROM_COMMIT)):
        after = ""  # the notes are gone, or the cursor is damaged
    commits = list(history.commits(head, after))
    report.commits = len(commits)
    if commits:
        entries = _new_entries(
            memory, history, commits, history.renames(head, after), report, advance
        )
        written, notices = add_in_chunks(memory, view, entries, unwatched)
        report.added = len(written)
        report.notices += notices
    if commits and not history.is_shallow():  # a shallow clone may yet gain older commits
        files.replace(cursor, [head.encode()])
    return report


def _new_entries(
    memory: Memory,
    history: History,
    commits: list[Commit],
    renames: dict[str, str],
    report: FedCommits,
    advance: Advance,
) -> list[Entry]:
    view, people = memory.view(), People(history.authors())
    draft = Change(memory, view)  # never committed: it screens, so that no lock is held for that
    explained = [
        (commit, text)
        for commit in commits
        if not _BOT.search(commit.author)
        and not view.history(id_for(FROM_COMMIT, commit.hash))
        and (text := explanation(commit.message, people))
    ]
    entries: dict[str, Entry] = {}  # by text: a cherry-pick repeats a message
    for start in range(0, len(explained), COMMITS_PER_CALL):
        advance(start, len(explained))
        batch = explained[start : start + COMMITS_PER_CALL]
        changes = history.changes([commit.hash for commit, _ in batch])
        for commit, text in batch:
            if paths := _subjects(memory.project.root, changes[commit.hash], renames, text):
                try:
                    entry = draft.screened(_entry(commit, text, paths, memory))
                except HelixError as error:
                    report.problems.append(f"commit {commit.hash[:12]}: {error}")
                    continue
                if not draft.copies(entry):
                    entries.setdefault(entry.text, entry)
    advance(len(explained), len(explained))
    report.notices += draft.notices()
    return list(entries.values())


def _subjects(root: str, changed: dict[str, int], renames: dict[str, str], text: str) -> list[str]:
    """The files that a commit is about, by their names today, the main one first."""
    if len(changed) > SWEEPING_FILES:
        return []
    # What a commit says about a document, the document says better.
    paths = [
        path for path in changed if not (kinds.is_document(path) or kinds.is_bookkeeping(path))
    ]
    words = set(re.findall(r"\w+", text.lower()))

    def importance(path: str) -> tuple[bool, bool, int]:
        is_named = os.path.splitext(os.path.basename(path))[0].lower() in words
        is_product = kinds.is_code(path) and not kinds.is_test(path)
        return (
            is_product,
            is_named and 3 * changed[path] >= max(map(changed.__getitem__, paths)),
            changed[path],
        )

    current = [_current_name(root, path, renames) for path in sorted(paths, key=importance)[::-1]]
    # If the main file is gone, so is what the message explains.
    return list(dict.fromkeys(filter(None, current))) if current and current[0] else []


def _current_name(root: str, path: str, renames: dict[str, str]) -> str:
    names = (path, renames.get(path, path))
    return next((name for name in names if os.path.isfile(os.path.join(root, name))), "")


def _entry(commit: Commit, text: str, paths: list[str], memory: Memory) -> Entry:
    main, *others = paths
    if others:
        text += f"\nAlso changed: {', '.join(others[:NAMED_FILES])}"
    return Entry(
        topic=kinds.topic_of(main),
        text=text,
        date=min(commit.date, memory.now()),
        id=id_for(FROM_COMMIT, commit.hash),
        source=main,
        origin=f"{FROM_COMMIT}:{commit.hash}",
    )
