"""Turn the commits that explain something into entries on the files that they touched."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from helix.entry.entry import Entry
from helix.entry.ids import id_for
from helix.entry.kinds import ALSO_CHANGED, Commit
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.index.view import View
from helix.store import files
from helix.store.layout import FED_COMMIT
from helix.text.explanations import explains
from helix.text.formatting import clip, plural
from helix.text.languages import is_foreign
from helix.text.prose import word_count
from helix.text.scripts import MARKS
from helix.transfer.bulk import Advance, unwatched, write_in_chunks
from helix.transfer.feed import file_types
from helix.transfer.feed.continuity import is_deleted
from helix.transfer.feed.documents import unwrapped
from helix.transfer.feed.history import CommitLog, CurrentFiles, LoggedCommit
from helix.transfer.feed.ledger import changing_ledger, read_ledger
from helix.transfer.omissions import omission_lines
from helix.writer.change import Change
from helix.writer.writer import Writer

COMMITS_PER_CALL = 500
NAMED_FILES = 4
LONGEST_MESSAGE = 4_000
EXPLAINING_WORDS = 12  # in a body that gives no explicit reason
REASONED_WORDS = 8  # in a whole message that gives one
SOMEONE = "someone"

_BOT = re.compile(r"\[bot\]|\bbot$|^(dependabot|renovate)", re.IGNORECASE)
_CHORE = re.compile(
    r"^\W*(merge|bump|release|prepare|wip|fixup|squash|lint|(chore|style|ci)(\(.*\))?!?:|v?\d+\.\d)"
    r"(?![a-z]{3})|\b(typos?|spelling|white ?space|pre-commit|change ?log|formatting|clean ?up"
    r"|docs?|docstrings?|documentation|comments?)\b",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(because|so that|otherwise|in order to|due to|to (avoid|prevent)|since (it|the|we)"
    r"|caus(es?|ed|ing)|would (fail|break|crash)|work ?around)\b",
    re.IGNORECASE,
)
# A line such as `Signed-off-by: …`, `Change-Id: 12ab`, `Cc: …` or `Fixes #12`.
_TRAILER = re.compile(
    r"^[ \t*>-]*([\w-]+[- ](by|to|id):.*|(cc|author|reviewers?):.*|\w+(-\w+)+: \S+"
    r"|(\w+:? )?((#|https?://)\S++ ?)+|\(cherry picked from .*)[ \t]*$\n?",
    re.IGNORECASE | re.MULTILINE,
)
_ADDRESS = re.compile(r" ?<?\b[\w.+-]{1,64}@[\w-]+(\.[\w-]+)*\.[a-z]{2,}\b(?!:\w)>?", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^ *[*+-] .*", re.MULTILINE)
_WORD = re.compile(rf"(?:[^\W\d_]|[{MARKS}]){{2,}}")
_CLAUSE_BREAK = re.compile(r"[,;，；、،]|\n\s*\S")


class FedCommits(Struct):
    """What a feed of commits did."""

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
    """Add an entry for each commit since the last feed that explains something."""
    reader = writer.reader
    view = reader.view()
    cursor = view.store.file(FED_COMMIT)  # the commit that was checked out at the last feed
    after = files.read_or_empty(cursor).decode(errors="replace").strip()
    if not (after.isalnum() and view.listed(keys.TOPIC)):
        after = ""  # the cursor is damaged, or has outlived the log
    history = CommitLog(reader.project.root, after)
    commits = list(history.commits())
    report = FedCommits(len(commits))
    report.left_out += Counter(merge=history.merges())
    if not (commits or report.left_out):
        return report

    draft = writer.draft(view)
    messages = read_ledger(view.store).commits | _logged_messages(view)
    deleted = {message for entry_id, message in messages.items() if is_deleted(reader, entry_id)}
    entries: dict[str, Entry] = {}  # by text: a cherry-pick or a rebase repeats a message
    for entry in _entries(reader, history, commits, report.left_out, advance):
        try:
            validated = draft.validated(entry, entry.origin)
        except HelixError as error:
            report.problems.append(f"{entry.origin}: {error}")
            continue
        if _message_hash(validated) in deleted:
            report.left_out["deleted by you"] += 1
        elif validated.text in entries or draft.copies(validated):
            report.left_out["repeated message"] += 1
        else:
            entries[validated.text] = validated

    def add_if_new(change: Change, entry: Entry) -> None:
        if not view.history(entry.id):  # another feed may have been quicker
            change.put(entry)
            report.added += 1

    _remember(writer, messages | {entry.id: _message_hash(entry) for entry in entries.values()})
    notices = write_in_chunks(writer, view, list(entries.values()), add_if_new)
    report.notices = draft.notices() + notices
    # A history that is cut off may yet gain older commits.
    if not (history.is_shallow() or any(commit.is_grafted for commit in commits)):
        files.replace(cursor, [history.head.encode()])
    return report


def explanation(message: str, authors: Iterable[str]) -> str:
    """The message as an entry's text, or "" if it only says what the diff says."""
    if _is_chore(message):
        return ""
    subject, body = (_TRAILER.sub("", part) for part in _subject_and_body(message))
    if _gives_reason(f"{subject} {body}") or _may_give_reason(subject, body):
        is_enough = _words_in(f"{subject} {body}") >= REASONED_WORDS
    else:
        # A squashed branch lists the subjects of its commits, and those explain nothing.
        is_enough = _words_in(_LIST_ITEM.sub("", body)) >= EXPLAINING_WORDS
    if not is_enough:
        return ""
    paragraphs = [part.strip("\n").rstrip() for part in re.split(r"\n\s*\n", body) if part.strip()]
    text = "\n".join((subject, *map(unwrapped, paragraphs)))
    return clip(_without_people(text, authors).strip(), LONGEST_MESSAGE)


def _logged_messages(view: View) -> dict[str, str]:
    """By id, the message of each commit in the log. The ledger lacks any that was imported."""
    logged = view.entries(view.arrays.of_kind(Commit).nonzero()[0].tolist())
    return {entry.id: _message_hash(entry) for entry in logged if not entry.modified}


def _remember(writer: Writer, messages: dict[str, str]) -> None:
    """Keep the messages' hashes in the ledger, since a compaction erases a deleted one's text."""
    if messages:
        with changing_ledger(writer) as ledger:
            ledger.commits |= messages


def _message_hash(entry: Entry) -> str:
    """What a commit is known by after a rebase, which changes its hash and perhaps its files."""
    return id_for(entry.text.partition(ALSO_CHANGED)[0])


def _entries(
    reader: Reader,
    history: CommitLog,
    commits: list[LoggedCommit],
    left_out: Counter[str],
    advance: Advance,
) -> Iterator[Entry]:
    """The entries that the commits give. `left_out` counts the commits that give none."""
    authors = history.authors()
    explained: list[tuple[LoggedCommit, str]] = []
    for commit in commits:
        if _BOT.search(commit.author):
            left_out["by a bot"] += 1
        elif reader.view().history(id_for("git", commit.hash)):
            left_out["fed before"] += 1
        elif commit.is_grafted:
            left_out["parent missing"] += 1
        elif text := explanation(commit.message, authors):
            explained.append((commit, text))
        else:
            left_out["chore" if _is_chore(commit.message) else "no explanation"] += 1
    advance(0, len(explained))
    checkout = CurrentFiles(reader.project.root, history.renames())
    for start in range(0, len(explained), COMMITS_PER_CALL):
        batch = explained[start : start + COMMITS_PER_CALL]
        changes = history.changes([commit.hash for commit, _ in batch])
        for commit, text in batch:
            subjects = checkout.subjects(changes[commit.hash], text)
            if subjects.left_out:
                left_out[subjects.left_out] += 1
            # What a test checks can be read in it. Only why it is written so is worth keeping.
            elif file_types.is_test(subjects.paths[0]) and not _says_why(text):
                left_out["tests only"] += 1
            else:
                yield _entry(commit, text, subjects.paths, reader)
        advance(start + len(batch), len(explained))


def _entry(commit: LoggedCommit, text: str, paths: tuple[str, ...], reader: Reader) -> Entry:
    main, *others = paths
    if others:
        text += ALSO_CHANGED + ", ".join(others[:NAMED_FILES])
    return Entry(
        topic=file_types.topic_of(main),
        text=text,
        date=min(commit.date, reader.now()),
        id=id_for("git", commit.hash),
        source=main,
        kind=Commit(commit.hash),
    )


def _is_chore(message: str) -> bool:
    subject, _ = _subject_and_body(message)
    return bool(_CHORE.search(subject)) and not _gives_reason(subject)


def _gives_reason(text: str) -> bool:
    return bool(_REASON.search(text))


def _says_why(text: str) -> bool:
    return _gives_reason(text) or (is_foreign(text) and explains(text))


def _may_give_reason(subject: str, body: str) -> bool:
    """Whether a message in another language goes on after its first clause, and not with a list."""
    prose = "\n".join((subject, _LIST_ITEM.sub("", body)))
    return is_foreign(prose) and bool(_CLAUSE_BREAK.search(prose))


def _words_in(text: str) -> int:
    """The number of words, without numbers and single letters."""
    return word_count(" ".join(_WORD.findall(text)))


def _subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message[: 4 * LONGEST_MESSAGE].strip().replace("\r", "").partition("\n")
    return subject, body


def _without_people(text: str, authors: Iterable[str]) -> str:
    # A name of one word is as likely to be a word: Mark, root, Will.
    named = [name for name in authors if name in text and " " in name]
    for name in sorted(named, key=lambda name: (-len(name), name)):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", SOMEONE, text)
    return _ADDRESS.sub("", text)
