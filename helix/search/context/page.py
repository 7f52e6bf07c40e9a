"""Fill the context, each level within its share of a budget."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from helix.entry.kinds import Trait
from helix.index.reader import Found, Reader, load
from helix.search import render
from helix.search.context.ranking import Contender, Tier, candidates
from helix.search.query import Query
from helix.search.spiral.insights import contradicted_by
from helix.search.spiral.levels import DEEPEST, LEVELS, WEB, Level
from helix.search.spiral.summaries import summary_of
from helix.text.formatting import printable

# A longer text is a document, and would be a level's whole share: its opening stands for it.
LONGEST_WHOLE = 1_500
OPENING = 280
SHORTEST_BLOCK = 25
LONG_BLOCK = 500
MOST_OVERSIZED = 8  # entries tried in vain for some room, since each must be read
SPARE_CANDIDATES = 200  # some turn out to be superseded, copies, or part of one summary
ROOM_FOR_DETAIL = 1_500  # a smaller budget is not spent on counts by level


class Allocation(Struct, frozen=True):
    """What one level got."""

    level: Level
    characters: int
    entries: int  # shown, or stood in for by a summary
    left_out: int


class Context(Struct, frozen=True):
    """An assembled context, with what each level got."""

    text: str
    # The characters of each entry, in the text's order, but for those that a summary stands in for
    sizes: dict[Found, int]
    allocations: list[Allocation]

    @property
    def entries(self) -> list[Found]:
        return list(self.sizes)

    @property
    def left_out(self) -> int:
        return sum(allocation.left_out for allocation in self.allocations)


class Block(Struct, frozen=True):
    """An entry or a summary, as it is shown."""

    text: str
    score: float
    ids: tuple[str, ...]
    found: Found | None = None


def assemble(
    reader: Reader,
    query: str,
    characters: int,
    active_files: tuple[str, ...] = (),
    *,
    by_meaning: bool = False,
    admits: Callable[[Found], bool] | None = None,
) -> Context:
    """Assemble a context of at most `characters`.

    `by_meaning` loads the model, which a hook has no time for. A context that comes unasked has
    only the notes that a gate `admits`, and leaves unused room empty.
    """
    unasked = admits is not None
    depth = max(0, characters) // SHORTEST_BLOCK + SPARE_CANDIDATES
    asked = Query(query.strip(), "hybrid" if by_meaning else "or", active_files=active_files)
    ranked, totals = candidates(reader, asked, depth, unasked)
    detailed = characters >= ROOM_FOR_DETAIL
    page = _Page(reader, characters - len(_left_out(totals, detailed)), admits)
    tiers = {tier: [c for c in ranked if c.tier is tier] for tier in Tier}
    for first, second in ((tiers[Tier.OWN], tiers[Tier.RELEVANT]), (tiers[Tier.FILLER], [])):
        _allocate(page, first, second)
        if not unasked:
            for waiting in (first, second):
                page.fill((each for each in waiting if each.level != WEB), page.room)

    lines: list[str] = []
    sizes: dict[Found, int] = {}
    allocations = []
    for level in LEVELS:
        blocks = sorted(page.blocks[level.number], key=lambda block: -block.score)
        if blocks:
            lines += (_heading(level.number), *(block.text for block in blocks))
        sizes |= {block.found: len(block.text) for block in blocks if block.found}
        total = totals[level.number]
        shown = min(total, sum(len(block.ids) for block in blocks))
        allocations.append(Allocation(level, page.used[level.number], shown, total - shown))
    footer = _left_out({each.level.number: each.left_out for each in allocations}, detailed)
    if 0 < len(footer) <= characters and (lines or not unasked):
        lines.append(footer)
    return Context("\n".join(lines), sizes, allocations)


class _Page:
    """The blocks chosen so far. An entry is read only when its turn has come."""

    def __init__(self, reader: Reader, room: int, admits: Callable[[Found], bool] | None) -> None:
        self.room = room
        self._admits = admits
        self.blocks: dict[int, list[Block]] = {level.number: [] for level in LEVELS}
        self.used = dict.fromkeys(self.blocks, 0)
        self._reader = reader
        self._shown: set[str | int] = set()  # ids, and the keys of texts
        self._read: dict[str, Block | None] = {}

    def fill(self, waiting: Iterable[Contender], room: int, skip_from: int = 0) -> None:
        """Add candidates until one does not fit. One longer than `skip_from` is only skipped."""
        room = min(room, self.room)
        oversized = 0
        for candidate in waiting:
            if oversized >= MOST_OVERSIZED or room < SHORTEST_BLOCK:
                return
            view, row, level = candidate.view, candidate.row, candidate.level
            entry_id, text_key = view.id_at(row), view.cell("text", row)
            if entry_id in self._shown or text_key in self._shown:
                continue
            if entry_id not in self._read:
                self._read[entry_id] = self._block(candidate)
            if (block := self._read[entry_id]) is None:
                continue
            size = len(block.text) + 1 + (0 if self.blocks[level] else len(_heading(level)) + 1)
            if size > room:
                if size < skip_from:
                    return
                oversized += 1
                continue
            self._shown.update(block.ids, [text_key])
            self.blocks[level].append(block)
            self.used[level] += size
            self.room -= size
            room -= size

    def _block(self, candidate: Contender) -> Block | None:
        """A candidate's block, or None if it is superseded, unreadable or not admitted."""
        reader, view = self._reader, candidate.view
        if reader.is_superseded(view.id_at(candidate.row)):
            return None
        if not self._admits and (summary := _summary_for(reader, candidate)):
            return summary
        for found in load(view, [candidate.row]):
            # What comes unasked comes whole. A long note waits for its file or its subject.
            if not self._admits or (_is_shown_whole(found) and self._admits(found)):
                text = printable(_shown(reader, found))
                return Block(text, candidate.score, (found.entry.id,), found)
        return None


def _allocate(page: _Page, first: list[Contender], second: list[Contender]) -> None:
    """Give each level its share of the room.

    `second` is sure of half of a share, and gets more only if `first` has no use for it.
    """
    *spiral, bonus = LEVELS
    whole = page.room + sum(page.used.values())
    web = _in_level([*first, *second], WEB)
    page.fill(web, whole * bonus.share // 100 - page.used[WEB])
    room = page.room
    for level in spiral:
        share = room * level.share // 100
        end = page.used[level.number] + share
        # A worse entry must not take a better one's room by being shorter, but neither may one
        # long entry, which could never fit, cost its level the whole share.
        too_long = max(share, LONG_BLOCK)
        page.fill(_in_level(second, level.number), share // 2, too_long)
        for waiting in (first, second):
            page.fill(_in_level(waiting, level.number), end - page.used[level.number], too_long)


def _in_level(waiting: list[Contender], level: int) -> Iterable[Contender]:
    return (candidate for candidate in waiting if candidate.level == level)


def _summary_for(reader: Reader, candidate: Contender) -> Block | None:
    """The summary that stands in for an entry of the deepest level, if all of it still holds."""
    view = candidate.view
    summary = summary_of(view, view.id_at(candidate.row)) if candidate.level == DEEPEST else None
    if summary and not any(map(reader.is_superseded, summary.originals)):
        return Block(printable(summary.render()), candidate.score, summary.originals)
    return None


def _is_shown_whole(found: Found) -> bool:
    return len(found.entry.text) <= (OPENING if found.entry.has(Trait.REPLACED) else LONGEST_WHOLE)


def _shown(reader: Reader, found: Found) -> str:
    entry = found.entry
    newer = contradicted_by(found)
    header = render.header(reader, found, newer and f"may be outdated by #{newer}")
    if _is_shown_whole(found):
        return f"{header}\n{render.body(entry)}"
    return f"{header}\n  {render.gist(entry, OPENING)} (read it for the rest)"


def _heading(level: int) -> str:
    return f"{LEVELS[level - 1].title}:"


def _left_out(counts: dict[int, int], detailed: bool) -> str:
    """The footer that counts omitted entries. Smaller counts never make it longer."""
    if not (total := sum(counts.values())):
        return ""
    if not detailed:
        return f"({total:,} more left out)"
    by_level = ", ".join(f"{count:,} in L{level}" for level, count in counts.items() if count)
    return f"({total:,} more left out: {by_level}; search finds them)"
