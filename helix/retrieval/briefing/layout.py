"""Write a briefing's lines."""

from collections import Counter

from helix import clock
from helix.index.stores import Found, Stores
from helix.retrieval import render
from helix.retrieval.briefing.excerpts import excerpt
from helix.retrieval.briefing.points import Point
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.spiral.summaries import Summary
from helix.store.log.entry import FROM_WEB
from helix.text.formatting import clip, fitting, plural
from helix.text.similarity import wording

MOST_NAMED = 6
EARLIER_CHARACTERS = 90
MOST_EARLIER = 2
MOST_ORIGINALS = 3


def heading(stores: Stores, subject: Subject) -> str:
    """The subject's size and age, and where its entries gather."""
    first, last = subject.dates()
    line = f"{clip(subject.name, 80)}: {plural(subject.size, 'entry')}"
    line += f" since {clock.day(first)}, the latest {clock.age(last, stores.now())}"
    if len(topics := subject.topics()) > 1:
        return f"{line}; {plural(len(topics), 'topic')}: {_largest(topics)}"
    busy = Counter({file: count for file, count in subject.files.items() if count > 1})
    return f"{line}; busy files: {_largest(busy)}" if busy else line


def point_line(stores: Stores, point: Point, size: int, subject: str) -> str:
    found = point.versions.current
    text = ("> " if found.entry.kind == FROM_WEB else "") + point.excerpt.text(size)
    where = found.place.source or (found.entry.topic if found.entry.topic != subject else "")
    if point.summary:
        text = _summarised(point.summary, found, text, size)
        where = "; ".join(filter(None, (where, _originals(point.summary, found))))
    return _line(stores, found, text, where) + _history(stores, point)


def linked_line(stores: Stores, found: Found, source: Found, size: int) -> str:
    where = f"{found.entry.topic}; linked from #{source.entry.id}"
    return _line(stores, found, render.gist(found.entry, size), where)


def _line(stores: Stores, found: Found, text: str, where: str) -> str:
    facts = (where, clock.age(found.entry.date, stores.now()), *render.marks(stores, found))
    return f"#{found.entry.id} {text} ({'; '.join(filter(None, facts))})"


def _summarised(summary: Summary, found: Found, own: str, size: int) -> str:
    """The original that earned the line comes first, and then as much as fits of the others."""
    if summary.headline:
        return f"{own} | model-written: {clip(summary.headline, size)}"
    said = wording(found.entry.text)
    parts = (part.strip("-• ") for part in summary.text.splitlines())
    others = (part for part in parts if not wording(part) <= said)
    return " | ".join((own, *fitting(others, size // 2 - len(own))))


def _originals(summary: Summary, found: Found) -> str:
    others = [f"#{each}" for each in summary.originals if each != found.entry.id]
    named = " ".join(others[:MOST_ORIGINALS]) + (" …" if others[MOST_ORIGINALS:] else "")
    return f"summary of {len(summary.originals)}, with {named}"


def _history(stores: Stores, point: Point) -> str:
    """A version that would give the very same line counts as a copy."""
    versions = point.versions
    earlier = [
        f for f in versions.earlier if excerpt(f.entry.text, point.category) != point.excerpt
    ]
    copies = versions.copies + len(versions.earlier) - len(earlier)
    notes = [f" ×{copies + 1}"] if copies else []
    older = [("superseded", found) for found in versions.replaced]
    older += (("earlier", found) for found in earlier)
    said = versions.current.entry.text
    for relation, found in older[:MOST_EARLIER]:
        age = clock.age(found.entry.date, stores.now())
        notes.append(f" ← {relation} #{found.entry.id}, {age}: {_change(found.entry.text, said)}")
    if len(older) > MOST_EARLIER:
        notes.append(f" ← {len(older) - MOST_EARLIER} more")
    return "".join(notes)


def _change(old: str, new: str) -> str:
    """The old text, from a little before the place where the new one departs from it."""
    words = old.split()
    pairs = enumerate(zip(words, new.split(), strict=False))
    start = max(0, next((place for place, (a, b) in pairs if a != b), 0) - 6)
    shown = clip(" ".join(words[start : start + EARLIER_CHARACTERS]), EARLIER_CHARACTERS)
    return f'"{"…" if start else ""}{shown}"'


def _largest(counts: Counter[str]) -> str:
    named = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(MOST_NAMED))
    return named + (", …" if len(counts) > MOST_NAMED else "")
