"""Write a briefing's lines."""

from collections import Counter

from helix import clock, render
from helix.briefing.points import Point
from helix.briefing.sentences import excerpt
from helix.briefing.subject import Subject
from helix.log.entry import FROM_WEB
from helix.memory import Found, Memory
from helix.spiral.summaries import Summary
from helix.text.likeness import wording

MOST_NAMED = 6
EARLIER_CHARACTERS = 90
MOST_EARLIER = 2
MOST_ORIGINALS = 3


def heading(memory: Memory, subject: Subject, files: Counter[str]) -> str:
    """The subject's size and age, and where its entries gather."""
    first, last = subject.dates()
    line = f"{render.clip(subject.name, 80)}: {render.plural(subject.size, 'entry')}"
    line += f" since {clock.day(first)}, the latest {clock.age(last, memory.now())}"
    if len(topics := subject.topics()) > 1:
        return f"{line}; {render.plural(len(topics), 'topic')}: {_largest(topics)}"
    busy = Counter({file: count for file, count in files.items() if count > 1})
    return f"{line}; busy files: {_largest(busy)}" if busy else line


def point_line(memory: Memory, point: Point, size: int, subject: str) -> str:
    found = point.versions.current
    text = ("> " if found.entry.kind == FROM_WEB else "") + point.excerpt.text(size)
    where = found.place.source or (found.entry.topic if found.entry.topic != subject else "")
    if point.summary:
        text = _summarised(point.summary, found, text, size)
        where = "; ".join(filter(None, (where, _originals(point.summary, found))))
    return _line(memory, found, text, where) + _history(memory, point)


def linked_line(memory: Memory, found: Found, source: Found, size: int) -> str:
    where = f"{found.entry.topic}; linked from #{source.entry.id}"
    return _line(memory, found, render.gist(found.entry, size), where)


def _line(memory: Memory, found: Found, text: str, where: str) -> str:
    facts = (where, clock.age(found.entry.date, memory.now()), *render.marks(memory, found))
    return f"#{found.entry.id} {text} ({'; '.join(filter(None, facts))})"


def _summarised(summary: Summary, found: Found, own: str, size: int) -> str:
    """The original that earned the line comes first, and then as much as fits of the others."""
    if summary.headline:
        return f"{own} | model-written: {render.clip(summary.headline, size)}"
    said = wording(found.entry.text)
    parts = (part.strip("-• ") for part in summary.text.splitlines())
    others = (part for part in parts if not wording(part) <= said)
    return " | ".join((own, *render.fitting(others, size // 2 - len(own))))


def _originals(summary: Summary, found: Found) -> str:
    others = [f"#{each}" for each in summary.originals if each != found.entry.id]
    named = " ".join(others[:MOST_ORIGINALS]) + (" …" if others[MOST_ORIGINALS:] else "")
    return f"summary of {len(summary.originals)}, with {named}"


def _history(memory: Memory, point: Point) -> str:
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
        age = clock.age(found.entry.date, memory.now())
        notes.append(f" ← {relation} #{found.entry.id}, {age}: {_change(found.entry.text, said)}")
    if len(older) > MOST_EARLIER:
        notes.append(f" ← {len(older) - MOST_EARLIER} more")
    return "".join(notes)


def _change(old: str, new: str) -> str:
    """The old text, from a little before the place where the new one departs from it."""
    words = old.split()
    pairs = enumerate(zip(words, new.split(), strict=False))
    start = max(0, next((place for place, (a, b) in pairs if a != b), 0) - 6)
    shown = render.clip(" ".join(words[start : start + EARLIER_CHARACTERS]), EARLIER_CHARACTERS)
    return f'"{"…" if start else ""}{shown}"'


def _largest(counts: Counter[str]) -> str:
    named = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(MOST_NAMED))
    return named + (", …" if len(counts) > MOST_NAMED else "")
