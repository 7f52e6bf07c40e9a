"""Turn the commits that explain something into notes on the files that they touched."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct, field

from helix.entry.entry import Entry
from helix.entry.ids import id_for
from helix.entry.kinds import Commit
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.ingest.bulk import Advance, unwatched, write_in_chunks
from helix.ingest.feed import kinds
from helix.ingest.feed.history import History, LoggedCommit
from helix.ingest.feed.messages import explanation, gives_reason, is_chore
from helix.ingest.feed.subjects import Checkout
from helix.ingest.omissions import omission_lines
from helix.store import files
from helix.store.layout import FED_COMMIT
from helix.text.formatting import plural
from helix.writer.change import Change
from helix.writer.writer import Writer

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


def feed_commits(writer: Writer, advance: Advance = unwatched) -> FedCommits:
    reader = writer.reader
    view = reader.view()
    cursor = view.store.file(FED_COMMIT)  # the commit that was checked out at the last feed
    after = files.read_or_empty(cursor).decode(errors="replace").strip()
    if not (after.isalnum() and view.listed(keys.TOPIC)):
        after = ""  # the cursor is damaged, or has outlived the log
    history = History(reader.project.root, after)
    commits = list(history.commits())
    report = FedCommits(len(commits))
    report.left_out += Counter(merge=history.merges())
    if not (commits or report.left_out):
        return report

    draft = writer.draft(view)
    entries: dict[str, Entry] = {}  # by text: a cherry-pick or a rebase repeats a message
    for entry in _notes(reader, history, commits, report.left_out, advance):
        try:
            validated = draft.validated(entry, entry.origin)
        except HelixError as error:
            report.problems.append(f"{entry.origin}: {error}")
            continue
        if validated.text in entries or draft.copies(validated):
            report.left_out["repeated message"] += 1
        else:
            entries[validated.text] = validated

    def add_if_new(change: Change, entry: Entry) -> None:
        if not view.history(entry.id):  # another feed may have been quicker
            change.put(entry)
            report.added += 1

    notices = write_in_chunks(writer, view, list(entries.values()), add_if_new)
    report.notices = draft.notices() + notices
    if not history.is_shallow():  # a shallow clone may yet gain older commits
        files.replace(cursor, [history.head.encode()])
    return report


def _notes(
    reader: Reader,
    history: History,
    commits: list[LoggedCommit],
    left_out: Counter[str],
    advance: Advance,
) -> Iterator[Entry]:
    authors = history.authors()
    explained: list[tuple[LoggedCommit, str]] = []
    for commit in commits:
        if _BOT.search(commit.author):
            left_out["by a bot"] += 1
        elif reader.view().history(id_for("git", commit.hash)):
            left_out["fed before"] += 1
        elif text := explanation(commit.message, authors):
            explained.append((commit, text))
        else:
            left_out["chore" if is_chore(commit.message) else "no explanation"] += 1
    advance(0, len(explained))
    checkout = Checkout(reader.project.root, history.renames())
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
                yield _entry(commit, text, subjects.paths, reader)
        advance(start + len(batch), len(explained))


def _entry(commit: LoggedCommit, text: str, paths: tuple[str, ...], reader: Reader) -> Entry:
    main, *others = paths
    if others:
        text += f"\nAlso changed: {', '.join(others[:NAMED_FILES])}"
    return Entry(
        topic=kinds.topic_of(main),
        text=text,
        date=min(commit.date, reader.now()),
        id=id_for("git", commit.hash),
        source=main,
        kind=Commit(commit.hash),
    )
