"""The one lexicon of categories: the wording that points to each, for tags and briefings."""

import re
from functools import cache

from msgspec import Struct

from helix.errors import HelixError
from helix.text.names import tag_name
from helix.text.tokenizer import whole_term

CLAIM_CHARACTERS = 240  # further on, a phrase is an aside and not the point
_OPENING = re.compile(r"\s*([A-Za-z]+(?:[ -][A-Za-z]+)?):(?!:)")


class Category(Struct, frozen=True, eq=False):
    """A kind of statement, and the wording that points to it, from the surest to the loosest."""

    title: str
    tag: str
    aliases: str = ""  # other words that may open a text, as its tag may
    headings: str = ""  # a pattern for the headings and names of documents
    claims: str = ""  # a pattern that is clear enough to tag an entry by
    cues: str = ""  # words that a briefing looks up in the index, for entries with no such tag
    lesson: str = ""  # the kind of lesson that belongs to it


ARCHITECTURE = Category(
    "ARCHITECTURE",
    "architecture",
    aliases="overview design",
    headings="architecture|internals|design",
    claims=r"(?:the|our) architecture (?:is|has)|is responsible for|is (?:split|divided) into"
    r"|(?:system|service|module|app|application|package|layer) consists of",
    cues="architecture subsystem layer facade encapsulate redesign",
)
DATA_FLOW = Category(
    "DATA FLOW",
    "data-flow",
    aliases="dataflow flow",
    headings="life ?cycle|data flow",
    claims=r"(?:data|requests?|events?|messages?) (?:flows?|go|goes) (?:from|through)",
    cues="lifecycle pipeline dataflow",
)
INVARIANTS = Category(
    "INVARIANTS",
    "invariant",
    aliases="rule",
    headings="invariants?|conventions",
    claims=r"must (?:never|always|not|only)|(?:should|may) never|invariant is|^never",
    cues="invariant must never always",
)
GOTCHAS = Category(
    "GOTCHAS",
    "gotcha",
    aliases="warning caveat pitfall bug",
    headings="gotchas?|pitfalls?|caveats?|troubleshooting|known issues",
    claims=r"beware|watch out|be careful|pitfall|silently (?:fails|ignores|drops|truncates)"
    r"|fails silently|surprisingly",
    cues="gotcha beware pitfall caveat surprising silently deadlock",
    lesson="trap",
)
DECISIONS = Category(
    "DECISIONS",
    "decision",
    aliases="decided",
    headings="decisions?|rationale|why",
    claims=r"we (?:have )?(?:decided|chose|chosen|opted|settled on|went with)|decided to",
    cues="decided decision chose deliberately tradeoff rationale",
    lesson="decision",
)
HOW_TO = Category(
    "HOW-TO",
    "how-to",
    aliases="howto",
    headings="contributing|hacking|running (the )?tests|^building$|^releasing$",
    claims=r"^how (?:to|do)|^to \w+[^.\n]{0,80}[,:] (?:run|use|set|call|pass)",
    cues="howto tutorial walkthrough",
    lesson="procedure",
)
PERFORMANCE = Category(
    "PERFORMANCE",
    "performance",
    aliases="perf",
    headings="performance",
    claims=r"(?:\d ?[x×%]|times) (?:faster|slower)|speeds? up|speedup|bottleneck"
    r"|(?:improves?|better) (?:the )?performance|performance (?:improvements?|regression)",
    cues="faster slower speedup bottleneck throughput latency overhead",
)
GAPS = Category(
    "GAPS",
    "gap",
    aliases="todo missing",
    headings="limitations|roadmap|todo",
    claims=r"^todo|^fixme|(?:is|are) not (?:yet )?implemented"
    r"|not yet supported|not supported yet|known limitation|still needs? to be",
    cues="todo fixme unimplemented",
)
NOTES = Category("NOTES", "note")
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

# The tags of a decision record whose decision does not stand.
RETIRED_TAGS = ("superseded", "rejected", "deprecated", "withdrawn")


def named_categories(names: tuple[str, ...]) -> tuple[Category, ...]:
    """The categories that `focus` names, or all of them if it names none."""
    by_tag = {category.tag: category for category in CATEGORIES}
    wanted = []
    for name in filter(str.strip, ",".join(names).split(",")):
        tag = tag_name(name)
        if (category := by_tag.get(TAGS_BY_OPENING.get(tag, tag))) is None:
            known = ", ".join(each.title.lower() for each in CATEGORIES)
            raise HelixError(f'"focus" has "{name[:40]}"; give some of {known}')
        wanted.append(category)
    return tuple(category for category in CATEGORIES if category in wanted or not wanted)


def category_called(name: str) -> Category | None:
    """The category with this very name. An alias such as "bug" is more likely a word to find."""
    tag = tag_name(name)
    return next((each for each in CATEGORIES if each.tag == tag and each is not NOTES), None)


def cue_tags(text: str) -> tuple[str, ...]:
    """The tag that a text announces by its opening, if it does."""
    opening = _OPENING.match(text[:80])
    tag = TAGS_BY_OPENING.get(opening[1].lower().replace(" ", "-")) if opening else None
    return (tag,) if tag else ()


def heading_tags(*headings: str) -> tuple[str, ...]:
    """The tag of the first heading that names a category, if one does."""
    for heading in headings:
        for category in _BY_HEADING:
            if _words(category.headings).search(heading):
                return (category.tag,)
    return ()


def category_of(text: str, voted: str) -> str:
    """A category's tag, or "": the one announced, else `voted`, else the only one claimed."""
    if announced := cue_tags(text):
        return announced[0]
    if voted:
        return voted
    opening = text[:CLAIM_CHARACTERS].lstrip()
    claimed = [c.tag for c in CATEGORIES if c.claims and _words(c.claims).search(opening)]
    return claimed[0] if len(claimed) == 1 else ""


@cache
def cue_terms(category: Category) -> list[str]:
    """A category's cues as the index has them. Stop words such as "must" are kept."""
    return [whole_term(word) for word in category.cues.split()]


def has_cue(sentence: str, category: Category) -> bool:
    """Whether a sentence has the stem of one of the category's cues."""
    stems = "|".join(map(str.strip, cue_terms(category)))
    return bool(_words(rf"(?:{stems})\w*").search(sentence))


@cache
def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
