"""The registry of every file that Helix writes in a home or a store.

Compaction, the doctor and the uninstaller walk it. `docs/maintenance.md` says what the files hold.
Outside a home there are only the models, the plugin and the sockets: see `docs/installing.md`.
"""

import glob
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

Format = Literal["index", "vectors", "table", "database"]


class File(Struct, frozen=True):
    pattern: str  # a glob, from the home or the store
    kept: bool  # it cannot be rebuilt, so uninstalling leaves it
    erased: bool  # it may hold traces of deleted entries, so compaction removes it
    format: Format | None  # how the doctor verifies it


REGISTRY: list[File] = []


def _register(
    name: str,
    more: str = "",
    *,
    kept: bool = False,
    erased: bool = False,
    format: Format | None = None,
) -> str:
    """Add a file to the registry and return its name. `more` globs what may follow the name."""
    REGISTRY.append(File(name + more, kept, erased, format))
    return name


# In every store: what the user wrote or did.
LOG = _register("data.log", kept=True)
TORN_TAIL = _register("data.log.torn-", "*", kept=True, erased=True)
FORMAT_1_LOG = _register("data.log.v1-", "*", kept=True, erased=True)
ORIGINALS_DRAFT = _register("data.log.tmp", kept=True)  # an empty folder: see `writer/appender.py`
DAMAGED_RECORDS = _register("data.log.damaged-", "*", kept=True)
ROOTS = _register("roots", kept=True)
REPOSITORY = _register("repository.json", kept=True)
CLONES = _register("clones", "/*", kept=True)  # which clone wrote which entries
CHECKPOINT = _register("checkpoint.json", kept=True)
FURTHER_CHECKPOINT = _register("checkpoint-", "*.json", kept=True)
DAMAGED_CHECKPOINT = _register("checkpoint.json.damaged-", "*", kept=True)
SNAPSHOTS = _register("snapshots", "/9999-99-99.log".replace("9", "[0-9]"), kept=True)
DATABASE = _register("spiral.db", kept=True, format="database")
DATABASE_JOURNAL = _register("spiral.db-journal", kept=True)
USES = _register("uses.journal", kept=True)
OLD_USES = _register("uses.journal.old", kept=True)
CONVERSATION_ORDER = _register("conversations.order", kept=True)  # it has no name or text
FED_COMMIT = _register("fed-commit", kept=True)
FED_FILES = _register("fed.json", kept=True)  # which files the `refeed` job follows
WEB_LEDGER = _register("web.json", kept=True)
# What the code of imported entries was like when it was first seen cannot be derived again.
TRAILS = _register("trails.bin", kept=True, erased=True, format="table")
TRAILS_V1 = _register("derived/trails.bin", kept=True, erased=True)

SYNCED = _register("synced.bin", kept=True, format="table")  # it has no text
SYNC_STATUS = _register("sync.json", kept=True)
PLACES = _register("places.json", kept=True)
RELINKED_PLACES = _register("places.json.relinked-", "*", kept=True)  # until a sync has left them
CAPTURE_SWITCHES = _register("capture-switches.json", kept=True)  # when it was turned off and on
READING_LIST = _register("reading.list", kept=True)  # what the writer has read; it has no text
ERASING = _register("erasing", kept=True)  # empty; an erasure was cut off while it is there

# In every store: what the jobs derive.
ERASED = _register("erased.json")  # which markers of forgetting have been carried out
TEAM_STATUS = _register("team.json")
TEAM_ASKED = _register("team.asked")  # the worktrees whose `.helix/` a reader found changed
INDEX = _register("index.bin", format="index")
VECTORS = _register("embeddings.bin", format="vectors")
USAGE = _register("derived/standings.bin", format="table")
TAGS = _register("derived/tags.bin", erased=True, format="table")
RELATIONS = _register("derived/relations.bin", erased=True, format="table")
ANCHORS = _register("derived/anchors.bin", erased=True, format="table")
COUPLING = _register("derived/coupling.bin", erased=True, format="table")
SUMMARIES = _register("derived/summaries.bin", erased=True, format="table")
JUDGEMENTS = _register("derived/judgements.bin", erased=True, format="table")
INSIGHTS = _register("derived/insights.bin", erased=True, format="table")
MISTAKES = _register("derived/mistakes.bin", erased=True, format="table")
REQUESTS = _register("derived/requests.bin", erased=True, format="table")
ENDINGS = _register("derived/endings.bin", erased=True, format="table")
TALKS = _register("derived/talks.bin", format="table")  # where the captured transcripts are
QUOTATIONS = _register("derived/quotations.bin", erased=True, format="table")
UNSTORED_ANSWER = _register("writer-answer.json")  # only until its lessons are in the log
LEARNING_DUE = _register("writer-due.json")
NEW_LESSONS = _register("lessons.new")  # the ids of those that the user has not been shown
GIVEN = _register("given.tally", erased=True)  # when the gate let which entry pass
JOB_FILES = _register("jobs", "/*")
INBOX = _register("transcripts", "/*.json")  # of the conversations that are being captured
CAPTURE_HEALTH = _register("capture.json")
CODE_TOUCHED = _register("code.touched")  # empty; its time tells the anchor job to look

# In every store: what earlier releases derived. It quotes conversations, so `upkeep` removes it.
RETIRED = tuple(
    _register(pattern, erased=True)
    for pattern in (
        "derived/outlines.bin",
        "derived/sayings.bin",
        "derived/proposals.bin",
        "fixes/*.json",
    )
)

# Locks that writers share. Removing one under a running writer would let a second one in.
STORE_LOCK = _register(".lock", kept=True)
SNAPSHOTS_LOCK = _register("snapshots.lock", kept=True)
SYNC_LOCK = _register("sync.lock", kept=True)
DATABASE_LOCK = _register("spiral.db.lock", kept=True)
CONFIG_LOCK = _register("config.toml.lock", kept=True)

# In the home, and in a project with settings of its own.
CONFIG = _register("config.toml", kept=True)

# In the home alone.
PROJECTS = _register("projects", kept=True)
WRITER_STATE = _register("writer.json", kept=True)  # its trials, failures and bill
WRITER_LOCK = _register("writer.lock", kept=True)
QUEUE = _register("queue.db", "*")
DAEMON_LOCK = _register("daemon.lock")
DAEMON_FILE = _register("daemon.json")
DAEMON_LOG = _register("daemon.log", "*")
SERVERS_LOCK = _register("servers-2.lock")  # each running server holds it shared
ERROR_LOG = _register("hooks/errors.log", erased=True)
CONVERSATIONS = _register("hooks/conversations", "/*/*")
HOOK_RUNS = _register("hooks/ran", "/*")  # empty; each has the time when a client last ran a hook
LAST_SWEEP = _register("hooks/swept")
PAST_SPENDING = _register("hooks/spent.tally", kept=True)  # what the expired journals added up to
WEB_CACHE = _register("web-cache", "/*")

# What `files.replace` calls a file until it is complete.
DRAFT_SUFFIX = ".tmp"
_DRAFT = f"*.{'[0-9a-f]' * 8}{DRAFT_SUFFIX}"


def files_in(folder: str, wanted: Callable[[File], bool]) -> Iterator[str]:
    """The paths of the wanted files that a home or a store has."""
    return (path for file in filter(wanted, REGISTRY) for path in matching(folder, file.pattern))


def retired_in(folder: str) -> Iterator[str]:
    return files_in(folder, lambda file: file.pattern in RETIRED)


def drafts_in(folder: str) -> set[str]:
    """The unfinished versions of its files. A home may hold the user's own `.tmp` files too."""
    return {path for file in REGISTRY for path in matching(folder, file.pattern + _DRAFT)}


def matching(folder: str, pattern: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(folder)}/{pattern}", include_hidden=True))
