"""The one lexicon of categories: the wording that points to each, for tags and briefings."""

import re
from functools import cache

from msgspec import Struct

from helix.errors import HelixError
from helix.text.names import tag_name
from helix.text.tokenizer import word_terms

STRONG, FAIR, WEAK = 1.0, 0.6, 0.3
SHORTEST_STEM = 4
CLAIM_CHARACTERS = 240  # further on, a phrase is an aside and not the point
_OPENING = re.compile(r"\s*([A-Za-z]+(?:[ -][A-Za-z]+)?):(?!:)")


class Cue(Struct, frozen=True):
    """A phrase. The index knows which entries have its words; only a text shows their order."""

    spelling: str  # after a space, and without its last word's ending
    terms: tuple[str, ...]
    weight: float


class Category(Struct, frozen=True, eq=False):
    """A kind of statement. Its wording is listed from the surest to the loosest."""

    title: str
    tag: str
    worth: float  # to a newcomer, beside the other categories
    aliases: str = ""  # other words that may open a text, as its tag may
    headings: str = ""  # a pattern for the headings and names of documents
    claims: str = ""  # a pattern that is clear enough to tag an entry by
    cues: tuple[Cue, ...] = ()  # these only rank the entries of a briefing


def _cues(strong: str, fair: str = "", weak: str = "") -> tuple[Cue, ...]:
    lists = ((strong, STRONG), (fair, FAIR), (weak, WEAK))
    return tuple(
        _cue(phrase.split(), weight)
        for phrases, weight in lists
        for phrase in phrases.split(",")
        if phrase
    )


def _cue(words: list[str], weight: float) -> Cue:
    terms = [word_terms(word.encode())[0] for word in words]
    last, stem = words[-1], terms[-1]
    is_close = last.startswith(stem) and len(stem) >= max(SHORTEST_STEM, len(last) - 3)
    ending = stem if is_close else last
    ending += " " if len(ending) < SHORTEST_STEM else ""
    spelling = " ".join(("", *words[:-1], ending))
    return Cue(spelling, tuple(terms), weight)


ARCHITECTURE = Category(
    "ARCHITECTURE",
    "architecture",
    worth=1.2,
    aliases="overview design",
    headings="architecture|internals|design",
    claims=r"(?:the|our) architecture (?:is|has)|is responsible for|is (?:split|divided) into"
    r"|(?:system|service|module|app|application|package|layer) consists of",
    cues=_cues(
        "architecture, responsible for, consists of, abstraction, subsystem, infrastructure",
        "layer, introduce, central, encapsulate, framework, concept, design, state machine, "
        "rework, internal api, new api, lives in",
        "interface, module, component, generic, manages, holds, keeps, provides, implements",
    ),
)
DATA_FLOW = Category(
    "DATA FLOW",
    "data-flow",
    worth=0.8,
    aliases="dataflow flow",
    headings="life ?cycle|data flow",
    claims=r"(?:data|requests?|events?|messages?) (?:flows?|go|goes) (?:from|through)",
    cues=_cues(
        "data flows, flows through, passes through, goes through, lifecycle, life cycle",
        "pipeline, passed to, passed down, passes the, forwarded to, handed to, chain of, "
        "dispatched, in turn",
        "phase, stage, chain, queue, receives, writes, reads, callback",
    ),
)
INVARIANTS = Category(
    "INVARIANTS",
    "invariant",
    worth=1.1,
    aliases="rule",
    headings="invariants?|conventions",
    claims=r"must (?:never|always|not|only)|(?:should|may) never|invariant is|^never",
    cues=_cues(
        "invariant, must not, must never, must always, should never, from now on",
        "must, convention, guaranteed, may only, can only, should only, not allowed, banned, "
        "always use, never use, for consistency",
        "never, always, required, ensure, needs to, has to, rule",
    ),
)
GOTCHAS = Category(
    "GOTCHAS",
    "gotcha",
    worth=1.1,
    aliases="warning caveat pitfall bug",
    headings="gotchas?|pitfalls?|caveats?|troubleshooting|known issues",
    claims=r"beware|watch out|be careful|pitfall|silently (?:fails|ignores|drops|truncates)"
    r"|fails silently|surprisingly",
    cues=_cues(
        "gotcha, beware, pitfall, caveat, be careful, subtle, surprising, not safe, "
        "error prone, not thread safe, easy to miss, easy to forget",
        "turns out, deadlock, use after free, race condition, dangling, unsafe, even though, "
        "silently, corrupt, side effect, not guaranteed, cannot rely, invalidates, recursive",
        "crash, leak, hang, otherwise, unless, even if, overflow, unexpected, cannot, stall, "
        "freed, might, may",
    ),
)
DECISIONS = Category(
    "DECISIONS",
    "decision",
    worth=1.0,
    aliases="decided",
    headings="decisions?|rationale|why",
    claims=r"we (?:have )?(?:decided|chose|chosen|opted|settled on|went with)|decided to",
    cues=_cues(
        "we decided, decided to, we chose, deliberately, on purpose, trade off, tradeoff, "
        "rationale, drop support, remove support",
        "in favor of, in favour of, intentionally, not worth, no longer support, we prefer, "
        "stop using, now requires",
        "instead of, rather than, because, by default, reason, simpler, decision, policy",
    ),
)
HOW_TO = Category(
    "HOW-TO",
    "how-to",
    worth=0.8,
    aliases="howto",
    headings="contributing|hacking|running (the )?tests|^building$|^releasing$",
    claims=r"^how (?:to|do)|^to \w+[^.\n]{0,80}[,:] (?:run|use|set|call|pass)",
    cues=_cues(
        "to reproduce, can be enabled, you can, to use it, to enable it",
        "how to, to enable, environment variable, can be used, can be set, you need",
        "tracing, command, example, debugging, steps, usage, to run, to build",
    ),
)
PERFORMANCE = Category(
    "PERFORMANCE",
    "performance",
    worth=0.85,
    aliases="perf",
    headings="performance",
    claims=r"(?:\d ?[x×%]|times) (?:faster|slower)|speeds? up|speedup|bottleneck"
    r"|(?:improves?|better) (?:the )?performance|performance (?:improvements?|regression)",
    cues=_cues(
        "times faster, speedup, speeds up, throughput, bottleneck, quadratic",
        "faster, performance, latency, slower, benchmark, expensive, overhead, hot path, cpu",
        "optimize, optimise, efficient, slow, measured",
    ),
)
GAPS = Category(
    "GAPS",
    "gap",
    worth=0.8,
    aliases="todo missing",
    headings="limitations|roadmap|todo",
    claims=r"^todo|^fixme|(?:is|are) not (?:yet )?implemented"
    r"|not yet supported|not supported yet|known limitation|still needs? to be",
    cues=_cues(
        "todo, fixme, not yet supported, not yet implemented, future work, known issue, "
        "known limitation, remains to be",
        "for now, not implemented, limitations, untested, still missing",
        "still needs, not yet, not supported, workaround, lacks, in the future",
    ),
)
NOTES = Category("NOTES", "note", worth=0.35)
CATEGORIES = (
    ARCHITECTURE,
    DATA_FLOW,
    INVARIANTS,
    GOTCHAS,
    DECISIONS,
    HOW_TO,
    PERFORMANCE,
    GAPS,
    NOTES,
)

# The words that may open a text, as in "gotcha: …", and the tag that each gives.
TAGS_BY_OPENING = {
    word: category.tag
    for category in CATEGORIES
    if category is not NOTES
    for word in (category.tag, *category.aliases.split())
} | {"coupling": "coupling", "security": "security"}
CATEGORY_TAGS = frozenset(TAGS_BY_OPENING.values())
# Where a heading names several, as "Design decisions" does, the first of these wins.
_BY_HEADING = (DECISIONS, GOTCHAS, INVARIANTS, DATA_FLOW, ARCHITECTURE, PERFORMANCE, HOW_TO, GAPS)

# Those of a decision record whose decision does not stand.
RETIRED_TAGS = ("superseded", "rejected", "deprecated", "withdrawn")

SYNC_CONFLICT = "sync-conflict"  # the tag of a text that is kept beside another machine's

# Housekeeping, which teaches nothing about the code.
CHORES = _cues(
    "typo, whitespace, spelling, compiler warning, unused, cosmetic, indent",
    "tidy, cleanup, silence, rename, redundant, bump, revert, lint, fix, warning, tweaks",
    "build, minor, comment, test",
)
# A sentence that tells of one past event, or leans on the one before it, says little alone.
ANECDOTES = _cues(
    "previously, prior to, used to be, before this, earlier commit, fixed, thanks, reported by",
    "was, were, had, did, i, my, above, below, following, remove",
    "would, this patch, this commit, this change, test, your, example",
)


def named_categories(names: tuple[str, ...]) -> tuple[Category, ...]:
    """The categories that `focus` names, or all."""
    by_tag = {category.tag: category for category in CATEGORIES}
    wanted = []
    for name in (part for each in names for part in each.split(",") if part.strip()):
        tag = tag_name(name)
        if (category := by_tag.get(TAGS_BY_OPENING.get(tag, tag))) is None:
            known = ", ".join(each.title.lower() for each in CATEGORIES)
            raise HelixError(f'"focus" has "{name[:40]}"; give some of {known}')
        wanted.append(category)
    return tuple(category for category in CATEGORIES if category in wanted or not wanted)


def cue_tags(text: str) -> tuple[str, ...]:
    """The tag that a text announces by its opening, if it does."""
    opening = _OPENING.match(text[:80])
    tag = TAGS_BY_OPENING.get(opening[1].lower().replace(" ", "-")) if opening else None
    return (tag,) if tag else ()


def heading_tags(*headings: str) -> tuple[str, ...]:
    """The tag of the first heading that names a category, if one does."""
    named = (c.tag for text in headings for c in _BY_HEADING if _words(c.headings).search(text))
    return tuple(named)[:1]


def category_of(text: str, voted: str) -> str:
    """A category's tag, or "": the one announced, else `voted`, else the only one claimed."""
    opening = text[:CLAIM_CHARACTERS].lstrip()
    claimed = [c.tag for c in CATEGORIES if c.claims and _words(c.claims).search(opening)]
    return next(iter(cue_tags(text)), voted) or (claimed[0] if len(claimed) == 1 else "")


@cache
def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
