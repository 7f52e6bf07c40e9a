"""Fill the context, each level within its share of a budget."""

from collections.abc import Iterable

from msgspec import Struct

from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Found, load
from helix.retrieval import render
from helix.retrieval.context.claims import Claim, Claimant, claimants
from helix.retrieval.query import Query
from helix.retrieval.spiral.findings import contradicted_by
from helix.retrieval.spiral.levels import DEEPEST, LEVELS, WEB, Level
from helix.retrieval.spiral.summaries import summary_of
from helix.store.log.entry import FROM_COMMIT, FROM_FILE, FROM_WEB
from helix.text.formatting import printable

# A longer text is a document, and would be a level's whole share: its opening stands for it.
LONGEST_WHOLE = 1_500
OPENING = 280
SHORTEST_BLOCK = 25
LONG_BLOCK = 500
MOST_MISFITS = 8  # entries tried in vain for some room, since each must be read
SPARE_CLAIMANTS = 200  # some turn out to be superseded, copies, or part of one summary
READ_PER_FED = 8  # in search of one from another file
ROOM_FOR_DETAIL = 1_500  # a smaller budget is not spent on counts by level


class Portion(Struct, frozen=True):
    """What one level got."""

    level: Level
    characters: int
    entries: int  # shown, or stood in for by a summary
    left_out: int


class Context(Struct, frozen=True):
    text: str
    entries: list[Found]  # in the text's order, without those that a summary stands in for
    portions: list[Portion]

    @property
    def left_out(self) -> int:
        return sum(portion.left_out for portion in self.portions)


class Block(Struct, frozen=True):
    """An entry or a summary, as it is shown."""

    text: str
    score: float
    ids: tuple[str, ...]
    found: Found | None = None


def assemble(
    memory: Memory,
    query: str,
    characters: int,
    at_hand: tuple[str, ...] = (),
    *,
    by_meaning: bool = False,
    most_fed: int | None = None,
) -> Context:
    """At most `characters` long. `by_meaning` loads the model, which a hook has no time for.

    With `most_fed`, only so many fed entries are shown, each from another file.
    """
    depth = max(0, characters) // SHORTEST_BLOCK + SPARE_CLAIMANTS
    asked = Query(query.strip(), "hybrid" if by_meaning else "or", at_hand=at_hand)
    ranked, totals = claimants(memory, asked, depth)
    detailed = characters >= ROOM_FOR_DETAIL
    page = _Page(memory, characters - len(_left_out(totals, detailed)))
    wanted = ranked if most_fed is None else _few_fed(ranked, most_fed)
    claims = {claim: [c for c in wanted if c.claim is claim] for claim in Claim}
    _share_out(page, claims[Claim.OWN], claims[Claim.BEARING])
    _share_out(page, claims[Claim.FILLER], [])

    lines, entries, portions = [], [], []
    for level in LEVELS:
        blocks = sorted(page.blocks[level.number], key=lambda block: -block.score)
        lines += [_heading(level.number), *(block.text for block in blocks)] if blocks else []
        entries += [block.found for block in blocks if block.found]
        total = totals[level.number]
        shown = min(total, sum(len(block.ids) for block in blocks))
        portions.append(Portion(level, page.used[level.number], shown, total - shown))
    last = _left_out({portion.level.number: portion.left_out for portion in portions}, detailed)
    lines += [last] if 0 < len(last) <= characters else []
    return Context("\n".join(lines), entries, portions)


def _few_fed(claimants: list[Claimant], most: int) -> list[Claimant]:
    fed = [each for each in claimants if each.view.cell("flags", each.row) & keys.FED]
    by_file: dict[str, Claimant] = {}
    for each in fed[: most * READ_PER_FED]:
        for found in load(each.view, [each.row]):
            by_file.setdefault(found.entry.file, each)
    unwanted = set(fed).difference(list(by_file.values())[:most])
    return [each for each in claimants if each not in unwanted]


class _Page:
    """The blocks chosen so far. An entry is read only when its turn has come."""

    def __init__(self, memory: Memory, room: int) -> None:
        self.room = room
        self.blocks: dict[int, list[Block]] = {level.number: [] for level in LEVELS}
        self.used = dict.fromkeys(self.blocks, 0)
        self._memory = memory
        self._shown: set[str | int] = set()  # ids, and the keys of texts
        self._read: dict[str, Block | None] = {}

    def fill(self, waiting: Iterable[Claimant], room: int, pass_over: int = 0) -> None:
        """Add claimants in order, up to the first misfit that is shorter than `pass_over`."""
        room, misfits = min(room, self.room), 0
        for claimant in waiting:
            if misfits >= MOST_MISFITS or room < SHORTEST_BLOCK:
                return
            view, row, level = claimant.view, claimant.row, claimant.level
            entry_id, text_key = view.id_at(row), view.cell("text", row)
            if entry_id in self._shown or text_key in self._shown:
                continue
            if entry_id not in self._read:
                self._read[entry_id] = _block(self._memory, claimant)
            if (block := self._read[entry_id]) is None:
                continue
            size = len(block.text) + 1 + (0 if self.blocks[level] else len(_heading(level)) + 1)
            if size > room:
                misfits += 1 if size >= pass_over else MOST_MISFITS
                continue
            self._shown.update(block.ids, [text_key])
            self.blocks[level].append(block)
            self.used[level] += size
            self.room -= size
            room -= size


def _share_out(page: _Page, first: list[Claimant], second: list[Claimant]) -> None:
    """Give each level its share of the room, and what is left to the best of any level.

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
    for waiting in (first, second):
        page.fill((each for each in waiting if each.level != WEB), page.room)


def _in_level(waiting: list[Claimant], level: int) -> Iterable[Claimant]:
    return (claimant for claimant in waiting if claimant.level == level)


def _block(memory: Memory, claimant: Claimant) -> Block | None:
    """None for an entry that is superseded or unreadable."""
    view, entry_id = claimant.view, claimant.view.id_at(claimant.row)
    if memory.is_superseded(entry_id):
        return None
    summary = summary_of(view, entry_id) if claimant.level == DEEPEST else None
    if summary and not any(map(memory.is_superseded, summary.originals)):
        return Block(printable(summary.render()), claimant.score, summary.originals)
    for found in load(view, [claimant.row]):
        return Block(printable(_shown(memory, found)), claimant.score, (entry_id,), found)
    return None


def _shown(memory: Memory, found: Found) -> str:
    entry = found.entry
    newer = contradicted_by(found)
    header = render.header(memory, found, newer and f"may be outdated by #{newer}")
    longest = OPENING if entry.kind in (FROM_FILE, FROM_COMMIT, FROM_WEB) else LONGEST_WHOLE
    if len(entry.text) <= longest:
        return f"{header}\n{render.body(entry)}"
    return f"{header}\n  {render.gist(entry, OPENING)} (read it for the rest)"


def _heading(level: int) -> str:
    return f"{LEVELS[level - 1].title}:"


def _left_out(counts: dict[int, int], detailed: bool) -> str:
    """The last line. Smaller counts never make it longer, so its room can be set aside first."""
    if not (total := sum(counts.values())):
        return ""
    if not detailed:
        return f"({total:,} more left out)"
    by_level = ", ".join(f"{count:,} in L{level}" for level, count in counts.items() if count)
    return f"({total:,} more left out: {by_level}; search finds them)"
