"""Turn the commits that explain something into notes on the files that they touched."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct, field

from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.ingest.bulk import Advance, add_in_chunks, unwatched
from helix.ingest.feed import kinds
from helix.ingest.feed.history import Commit, History
from helix.ingest.feed.messages import explanation, gives_reason, is_chore
from helix.ingest.feed.subjects import Checkout
from helix.ingest.omissions import omission_lines
from helix.store import files
from helix.store.layout import FED_COMMIT
from helix.store.log.entry import FROM_COMMIT, Entry, id_for
from helix.text.formatting import plural
from helix.writing.change import Change

COMMITS_PER_CALL = 500
NAMED_FILES = 4
_BOT = re.compile(r"\[bot\]|\bbot$|^(dependabot|renovate)", re.IGNORECASE)


class FedCommits(Struct):
    commits: int = 0
    added: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason; `commits` has no merges
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        return f"read {plural(self.commits, 'new commit')}: {plural(self.added, 'entry')} added"

    def omissions(self) -> list[str]:
        return omission_lines(self.left_out, {})


def feed_commits(memory: Memory, advance: Advance = unwatched) -> FedCommits:
    view = memory.view()
    cursor = view.store.file(FED_COMMIT)  # the commit that was checked out at the last feed
    after = files.read_or_empty(cursor).decode(errors="replace").strip()
    if not (after.isalnum() and view.listed(keys.TOPIC)):
        after = ""  # the cursor is damaged, or has outlived the log
    history = History(memory.project.root, after)
    commits = list(history.commits())
    report = FedCommits(len(commits))
    report.left_out += Counter(merge=history.merges())
    if not (commits or report.left_out):
        return report

    draft = Change(memory, view)  # never committed: it screens, so that no lock is held for that
    entries: dict[str, Entry] = {}  # by text: a cherry-pick or a rebase repeats a message
    for entry in _notes(memory, history, commits, report.left_out, advance):
        try:
            screened = draft.screened(entry, entry.origin)
        except HelixError as error:
            report.problems.append(f"{entry.origin}: {error}")
            continue
        if screened.text in entries or draft.copies(screened):
            report.left_out["repeated message"] += 1
        else:
            entries[screened.text] = screened
    written, notices = add_in_chunks(memory, view, list(entries.values()), unwatched)
    report.added, report.notices = len(written), draft.notices() + notices
    if not history.is_shallow():  # a shallow clone may yet gain older commits
        files.replace(cursor, [history.head.encode()])
    return report


def _notes(
    memory: Memory,
    history: History,
    commits: list[Commit],
    left_out: Counter[str],
    advance: Advance,
) -> Iterator[Entry]:
    authors = history.authors()
    explained: list[tuple[Commit, str]] = []
    for commit in commits:
        if _BOT.search(commit.author):
            left_out["by a bot"] += 1
        elif memory.view().history(id_for(FROM_COMMIT, commit.hash)):
            left_out["fed before"] += 1
        elif text := explanation(commit.message, authors):
            explained.append((commit, text))
        else:
            left_out["chore" if is_chore(commit.message) else "no explanation"] += 1
    advance(0, len(explained))
    checkout = Checkout(memory.project.root, history.renames())
    for start in range(0, len(explained), COMMITS_PER_CALL):
        batch = explained[start : start + COMMITS_PER_CALL]
        changes = history.changes([commit.hash for commit, _ in batch])
        for commit, text in batch:
            subjects = checkout.subjects(changes[commit.hash], text)
            if subjects.left_out:
                left_out[subjects.left_out] += 1
            # What a test checks can be read in it. Only why it is written so is worth a note.
            elif kinds.is_test(subjects.paths[0]) and not gives_reason(text):
                left_out["tests only"] += 1
            else:
                yield _entry(commit, text, subjects.paths, memory)
        advance(start + len(batch), len(explained))


def _entry(commit: Commit, text: str, paths: tuple[str, ...], memory: Memory) -> Entry:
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
