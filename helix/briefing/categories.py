"""The categories of a briefing, and the wording that points to each."""

from msgspec import Struct

from helix.errors import HelixError
from helix.index import keys
from helix.text.tokenizer import word_terms
from helix.writing.names import CUES, tag_name

STRONG, FAIR, WEAK = 1.0, 0.6, 0.3
SHORTEST_STEM = 4


class Cue(Struct, frozen=True):
    """A phrase. The index knows which entries have its words; only a text shows their order."""

    spelling: str  # after a space, and without its last word's ending
    term_keys: tuple[int, ...]
    weight: float


class Category(Struct, frozen=True, eq=False):
    title: str
    tag: str
    worth: float  # to a newcomer, beside the other categories
    cues: tuple[Cue, ...] = ()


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
    return Cue(spelling, tuple(map(keys.key_of, terms)), weight)


ARCHITECTURE = Category(
    "ARCHITECTURE",
    "architecture",
    1.2,
    _cues(
        "architecture, responsible for, consists of, abstraction, subsystem, infrastructure",
        "layer, introduce, central, encapsulate, framework, concept, design, state machine, "
        "rework, internal api, new api, lives in",
        "interface, module, component, generic, manages, holds, keeps, provides, implements",
    ),
)
DATA_FLOW = Category(
    "DATA FLOW",
    "data-flow",
    0.8,
    _cues(
        "data flows, flows through, passes through, goes through, lifecycle, life cycle",
        "pipeline, passed to, passed down, passes the, forwarded to, handed to, chain of, "
        "dispatched, in turn",
        "phase, stage, chain, queue, receives, writes, reads, callback",
    ),
)
INVARIANTS = Category(
    "INVARIANTS",
    "invariant",
    1.1,
    _cues(
        "invariant, must not, must never, must always, should never, from now on",
        "must, convention, guaranteed, may only, can only, should only, not allowed, banned, "
        "always use, never use, for consistency",
        "never, always, required, ensure, needs to, has to, rule",
    ),
)
GOTCHAS = Category(
    "GOTCHAS",
    "gotcha",
    1.1,
    _cues(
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
    1.0,
    _cues(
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
    0.8,
    _cues(
        "to reproduce, can be enabled, you can, to use it, to enable it",
        "how to, to enable, environment variable, can be used, can be set, you need",
        "tracing, command, example, debugging, steps, usage, to run, to build",
    ),
)
PERFORMANCE = Category(
    "PERFORMANCE",
    "performance",
    0.85,
    _cues(
        "times faster, speedup, speeds up, throughput, bottleneck, quadratic",
        "faster, performance, latency, slower, benchmark, expensive, overhead, hot path, cpu",
        "optimize, optimise, efficient, slow, measured",
    ),
)
GAPS = Category(
    "GAPS",
    "gap",
    0.8,
    _cues(
        "todo, fixme, not yet supported, not yet implemented, future work, known issue, "
        "known limitation, remains to be",
        "for now, not implemented, limitations, untested, still missing",
        "still needs, not yet, not supported, workaround, lacks, in the future",
    ),
)
NOTES = Category("NOTES", "note", 0.35)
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
        if (category := by_tag.get(CUES.get(tag, tag))) is None:
            known = ", ".join(each.title.lower() for each in CATEGORIES)
            raise HelixError(f'"focus" has "{name[:40]}"; give some of {known}')
        wanted.append(category)
    return tuple(category for category in CATEGORIES if category in wanted or not wanted)
