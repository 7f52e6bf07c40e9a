"""Choose what a briefing says: the best entries of each category, with their other versions."""

from collections import Counter
from itertools import islice

from msgspec import Struct

from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.search.briefing.decisions import decision_in, is_worth_quoting
from helix.search.briefing.subject import Source, Subject
from helix.search.sameness import versions_among, writing_order
from helix.search.spiral.summaries import Summary, summary_of
from helix.text.categories import CATEGORIES, DECISIONS, Category
from helix.text.formatting import LINE_CHARACTERS

READ_PER_LINE = 10  # at most, in each category, when nearly all are copies
MOST_REPLACED = 5


class Point(Struct, frozen=True):
    """One line of a briefing: an entry, and the others that it speaks for."""

    category: Category
    current: Found
    copies: int  # of the current text, beside itself
    replaced: list[Found]  # superseded by it, the latest first
    earlier: list[Found]  # near-identical and older, the latest first
    summary: Summary | None  # it stands in for the entry and its fellow originals
    ids: set[str]  # of all these


def choose(
    reader: Reader, subject: Subject, categories: tuple[Category, ...], count: int, said: set[str]
) -> list[Point]:
    """The best points, the most valuable first. Imported entries get only the room that is left.

    `said` has the ids that other lines speak for, and gains those of these points.
    """
    points: list[Point] = []
    taken: Counter[tuple[Category, Source]] = Counter()
    openings: set[str] = set()
    seeks_decisions = DECISIONS in subject.named
    others = (Source.IMPORTED, Source.CAPTURED) if seeks_decisions else (Source.IMPORTED,)
    for sources in ((Source.OWN,), others):
        if len(points) == count:
            break
        queues = {
            (part, category, source): islice(
                part.best_first(category, source, said), READ_PER_LINE * count
            )
            for part in subject.parts
            for category in categories
            for source in sources
            if part.sizes[CATEGORIES.index(category)]
        }
        heads = {key: hit for key, queue in queues.items() if (hit := next(queue, None))}
        while heads and len(points) < count:
            # A category's second line counts half, its third a third, and so on.
            key = max(heads, key=lambda key: heads[key].score / (1 + taken[key[1:]]))
            hit, category = heads.pop(key), key[1]
            if following := next(queues[key], None):
                heads[key] = following
            # Boilerplate in several files is no copy, but would give the same line again.
            if hit.entry.id in said or _opening(hit) in openings:
                continue
            if seeks_decisions and category is DECISIONS and not is_worth_quoting(hit.entry):
                continue
            point = _point(reader, subject, category, hit)
            if point.current.entry.id not in said:
                points.append(point)
                taken[key[1:]] += 1
                openings.add(_opening(point.current))
            said |= point.ids
    return points


def _opening(found: Found) -> str:
    """The start of what an entry's line would quote."""
    if isinstance(episode := found.entry.kind, Episode):
        return decision_in(episode).text[:LINE_CHARACTERS]
    return found.entry.text[:LINE_CHARACTERS]


def _point(reader: Reader, subject: Subject, category: Category, found: Found) -> Point:
    """Gather the versions of what an entry says. The latest that stands is the current one."""
    found = reader.current(found)
    if isinstance(found.entry.kind, Episode):  # two may be much alike, and decide differently
        return Point(category, found, 0, [], [], None, {found.entry.id})
    standing = [found]
    for part in subject.parts:
        alike = versions_among(part.view, part.mask, found)
        standing += [each for each in alike if not reader.is_superseded(each.entry.id)]
    current, *older = sorted(standing, key=writing_order, reverse=True)
    copies = set()
    for part in subject.parts:
        rows = part.view.rows(keys.text_key(current.entry.text))
        copies |= {part.view.id_at(row) for row in rows if part.mask[row]}
    copies.discard(current.entry.id)
    by_text = {each.entry.text: each for each in older if each.entry.text != current.entry.text}
    replaced = _replaced(reader, current)
    summary = summary_of(current.view, current.entry.id)
    ids = copies | {each.entry.id for each in (*standing, *replaced)}
    ids.update(summary.originals if summary else ())
    return Point(category, current, len(copies), replaced, list(by_text.values()), summary, ids)


def _replaced(reader: Reader, current: Found) -> list[Found]:
    """What an entry superseded, and what those did in turn."""
    chain = {current.entry.id: current}
    waiting = list(current.entry.supersedes)
    while waiting and len(chain) <= MOST_REPLACED:
        old = reader.find(waiting.pop(0))
        if old and old.entry.id not in chain:
            chain[old.entry.id] = old
            waiting += old.entry.supersedes
    return list(chain.values())[1:]
