"""The categories of a briefing, and the wording that points to each."""

from os.path import commonprefix

from msgspec import Struct

from helix.errors import HelixError
from helix.index import keys
from helix.text.tokenizer import word_terms
from helix.writing.names import CUES, tag_name

STRONG, FAIR, WEAK = 1.0, 0.6, 0.3


class Cue(Struct, frozen=True):
    """A phrase. The index knows which entries have its words; only a text shows their order."""

    spelling: bytes  # after a space, and without its last word's ending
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
    ending = commonprefix((words[-1], terms[-1])) or f"{words[-1]} "
    spelling = " ".join(("", *words[:-1], ending))
    return Cue(spelling.encode(), tuple(map(keys.key_of, terms)), weight)


ARCHITECTURE = Category(
    "ARCHITECTURE",
    "architecture",
    1.1,
    _cues(
        "architecture, responsible for, consists of, abstraction, subsystem, infrastructure",
        "layer, introduce, central, encapsulate, framework, concept, design, state machine, "
        "owns, internal api, new api, lives in",
        "interface, module, component, generic, manages, holds, keeps, provides, implements, "
        "struct, class, instance, separate",
    ),
)
DATA_FLOW = Category(
    "DATA FLOW",
    "data-flow",
    0.9,
    _cues(
        "data flow, flows through, passes through, goes through, lifecycle, life cycle",
        "pipeline, passed to, passed on, passed down, forwarded to, handed, chain, dispatched, "
        "propagated, in turn",
        "and then, phase, stage, queue, receives, sends, writes, reads, callback",
    ),
)
INVARIANTS = Category(
    "INVARIANTS",
    "invariant",
    1.1,
    _cues(
        "invariant, must, should never, should always, not allowed",
        "never, always, guarantee, convention, may only, can only, should only, rule, "
        "from now on, banned",
        "required, ensure, needs to, have to, has to, every",
    ),
)
GOTCHAS = Category(
    "GOTCHAS",
    "gotcha",
    1.1,
    _cues(
        "gotcha, beware, pitfall, caveat, careful, subtle, surprising, silently, not safe, "
        "error prone",
        "turns out, deadlock, use after free, race condition, dangling, unsafe, even though, "
        "even if, even when, unless, corrupt, side effect, note that",
        "crash, leak, hang, otherwise, fails, overflow, unexpected, cannot, breaks, stall",
    ),
)
DECISIONS = Category(
    "DECISIONS",
    "decision",
    1.0,
    _cues(
        "decided, decision, we chose, deliberately, on purpose, trade off, tradeoff, "
        "rationale, drop support, remove support",
        "in favor of, in favour of, intentionally, rather than, not worth, policy, "
        "no longer support, deprecate, we prefer",
        "instead of, because, by default, reason, simpler",
    ),
)
HOW_TO = Category(
    "HOW-TO",
    "how-to",
    0.85,
    _cues(
        "how to, to reproduce, to debug, can be enabled, you can, usage is",
        "to enable, to run, to build, environment variable, can be used, you need, steps",
        "run, command, example, debugging",
    ),
)
PERFORMANCE = Category(
    "PERFORMANCE",
    "performance",
    0.9,
    _cues(
        "performance, faster, speedup, speeds up, throughput, bottleneck, quadratic",
        "latency, slower, benchmark, expensive, overhead, hot path, cpu",
        "optimize, optimise, efficient, slow, measured",
    ),
)
GAPS = Category(
    "GAPS",
    "gap",
    0.85,
    _cues(
        "todo, fixme, not yet supported, not yet implemented, future work, known issue, "
        "known limitation, remains to be",
        "for now, not implemented, limitation, untested, in the future, still needs, still missing",
        "not yet, not supported, workaround, lacks",
    ),
)
NOTES = Category("NOTES", "note", 0.5)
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
    "tidy, cleanup, silence, rename, redundant, bump, revert, lint, comment",
    "fix, warning, build, minor",
)
# A sentence that tells of one past event, or leans on the one before it, says little alone.
ANECDOTES = _cues(
    "previously, prior to, used to be, before this, earlier commit, thanks, reported by",
    "was, were, had, did, i, my, above, below",
    "would, this patch, this commit, this change, test",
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
