"""Each tool's arguments. The schemas, the command options and the reference all come from here."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from helix.entry.kinds import Category

Scope = Literal["project", "global"]
ReadScope = Literal["project", "global", "all"]
WideScope = Literal["project", "global", "all", "everywhere"]
Words = tuple[str, ...]
Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Span = Annotated[float, Meta(gt=0, le=1_000_000)]


def about(description: str) -> Meta:
    return Meta(description=description)


class StoreArguments(Struct, frozen=True):
    text: Annotated[str, about("One fact and its reason")]
    topic: Annotated[str, about("Default: its folder")] = ""
    tags: Annotated[Words, about("invariant, gotcha")] = ()
    source: Annotated[str, about("path:line, folder or glob")] = ""
    lesson: Annotated[Category | None, about("Its kind")] = None
    when: Annotated[Words, about("always, run:X, edit:GLOB, error:X; alone, a rule")] = ()
    hold: Annotated[bool, about("Send the first call back")] = False
    confidence: Annotated[float, Meta(ge=0, le=1), about("Low for a guess")] = 1.0
    links: Annotated[Words, about("Related ids")] = ()
    supersedes: Annotated[Words, about("Ids that this corrects")] = ()
    scope: Annotated[Scope, about("global: in every project")] = "project"
    date: Annotated[str, about("Default: now")] = ""
    force: Annotated[bool, about("Even a copy")] = False
    terse: Annotated[bool, about("Omit similar ones")] = False


class BatchArguments(Struct, frozen=True):
    entries: Annotated[tuple[StoreArguments, ...], about("As for store")]
    verbose: Annotated[bool, about("List them")] = False
    force: Annotated[bool, about("Even copies")] = False


class SearchArguments(Struct, frozen=True):
    query: Annotated[str, about("May hold tag:, topic:, source:")] = ""
    queries: Annotated[Words, about("Or several")] = ()
    detail: Annotated[
        Literal["medium", "brief", "full", "grouped", "topics", "count"], about("How much")
    ] = "medium"
    expand: Annotated[bool, about("Whole texts")] = False
    lines: Annotated[Count, about("Lines per hit")] = 2
    limit: Annotated[int, Meta(ge=1, le=1_000_000), about("Most hits")] = 10
    after: Annotated[str, about("From: a date, last tuesday")] = ""
    before: Annotated[str, about("Up to")] = ""
    days: Annotated[Span | None, about("The last N days")] = None
    hours: Annotated[Span | None, about("The last N hours")] = None
    tag: Annotated[Words, about("All of these")] = ()
    topic: Annotated[str, about("With its subtopics")] = ""
    mode: Annotated[
        Literal["hybrid", "semantic", "and", "or"], about("and, or: by keyword alone")
    ] = "hybrid"
    scope: Annotated[WideScope, about("everywhere: all projects")] = "all"


class BriefArguments(Struct, frozen=True):
    query: Annotated[str, about("Topic, glob or words")] = ""
    detail: Annotated[
        Literal["summary", "scan", "full", "context"],
        about("context: what matters now"),
    ] = "summary"
    since: Annotated[Span | None, about("The last N hours")] = None
    focus: Annotated[Words, about("Such as gotchas")] = ()
    compact: Annotated[bool, about("Shorter")] = False
    budget: Annotated[Count | None, about("Most tokens")] = None


class ReadArguments(Struct, frozen=True):
    topic: Annotated[str, about("A topic")] = ""
    index: Annotated[Count | None, about("One, from 0")] = None
    id: Annotated[Words, about("Or these ids")] = ()
    scope: Annotated[WideScope, about("Stores")] = "all"


class EditArguments(Struct, frozen=True):
    action: Annotated[
        Literal[
            "append",
            "revise",
            "delete",
            "tag",
            "rename",
            "merge",
            "move",
            "restore",
            "mute",
            "unmute",
            "dismiss",
            "repeat",
        ],
        about("Action"),
    ]
    id: Annotated[str, about("The entry")] = ""
    topic: Annotated[str, about("The topic")] = ""
    index: Annotated[Count | None, about("Its position")] = None
    match_str: Annotated[str, about("Or text in it")] = ""
    tag: Annotated[str, about("Or a tag")] = ""
    text: Annotated[str, about("For append, revise")] = ""
    source: Annotated[str, about("For revise")] = ""
    when: Annotated[Words, about("For revise, or none")] = ()
    hold: Annotated[bool | None, about("For revise")] = None
    tags: Annotated[Words, about("Tags to add")] = ()
    remove: Annotated[Words, about("Tags to remove")] = ()
    all: Annotated[bool, about("The whole topic")] = False
    revision: Annotated[str, about("Last seen, or to restore")] = ""
    new_name: Annotated[str, about("For rename")] = ""
    into: Annotated[str, about("merge: a topic. move: a scope")] = ""
    scope: Annotated[ReadScope, about("Stores")] = "all"


class TopicsArguments(Struct, frozen=True):
    action: Annotated[
        Literal[
            "list",
            "recent",
            "entries",
            "stats",
            "xref",
            "graph",
            "stale",
            "prune",
            "compact",
            "export",
            "import",
            "reindex",
            "session",
            "checkpoint",
            "resume",
            "clear_checkpoint",
            "spiral",
            "insights",
        ],
        about("Action"),
    ] = "list"
    topic: Annotated[str, about("Only this topic")] = ""
    days: Annotated[Span | None, about("For recent, prune")] = None
    hours: Annotated[Span | None, about("Or these")] = None
    after: Annotated[str, about("recent: from")] = ""
    before: Annotated[str, about("Up to")] = ""
    detail: Annotated[Literal["default", "tags", "index"], about("For stats")] = "default"
    index: Annotated[Count | None, about("entries: this one")] = None
    match_str: Annotated[str, about("entries: with this")] = ""
    focus: Annotated[str, about("graph: a topic or glob")] = ""
    json: Annotated[str, about("import: an export")] = ""
    refresh: Annotated[bool, about("stale: show the code")] = False
    apply: Annotated[bool, about("compact: merge copies")] = False
    log: Annotated[bool, about("compact: erase deleted text")] = False
    mask: Annotated[bool, about("compact: mask secrets")] = False
    task: Annotated[str, about("checkpoint: the task")] = ""
    done: Annotated[str, about("Steps, split by ;")] = ""
    next: Annotated[str, about("Steps, split by ;")] = ""
    hypotheses: Annotated[str, about("Split by ;")] = ""
    blocked: Annotated[str, about("Obstacles")] = ""
    files: Annotated[Words, about("Key files")] = ()
    scope: Annotated[ReadScope | None, about("Stores")] = None
