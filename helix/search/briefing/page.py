"""Write a briefing: a line for each point, what they link to, and a count of what is left out."""

import re
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from helix import clock
from helix.entry.entry import Entry
from helix.entry.ids import COMMANDS_ID
from helix.entry.kinds import Episode, Trait
from helix.index.links import link_target
from helix.index.reader import Found, Reader
from helix.search import render
from helix.search.briefing.decisions import decision_in, strength_of
from helix.search.briefing.points import Point, choose
from helix.search.briefing.subject import Subject
from helix.search.spiral.summaries import Summary
from helix.text.categories import CATEGORIES, DECISIONS, HOW_TO, Category, has_cue
from helix.text.formatting import clip, fitting, plural
from helix.text.prose import COLONS, STOPS, split_sentences, without_code

COMMANDS, LINKED = "COMMANDS", "LINKED"
TITLES = (COMMANDS, *(category.title for category in CATEGORIES), LINKED)

READ_CHARACTERS = 2_000
PHRASE_CHARACTERS = 90  # of a heading, or of an earlier version
MOST_NAMED = 6  # topics or files
MOST_EARLIER = 2
MOST_ORIGINALS = 3

_ITEM = re.compile(r"\n *(?:(?=\n)|[-*#]+ )")  # a paragraph, a list's item or a heading
_STOPS = (*STOPS, *COLONS, ";", ",")
_MARKUP = re.compile(r"<!--.*?-->|:(?:class|meth|func|attr|ref|paramref):(?=`)|\(https?://\S+\)")
_BOLD = re.compile(r"(?<![\w`/(])\*\*(\w[^*\n]*)\*\*")
# Fences within a line, indented blocks, prompts, directives and tables.
_CODE = re.compile(r"```[^`]*(?:```|\Z)|\n(?:    |\t|>>> |\$ |\.\. |\|).*")


class Size(Struct, frozen=True):
    """The size of a briefing."""

    lines: int
    characters: int  # of each line's text
    links: int  # lines for linked entries, at most


class Line(Struct, frozen=True):
    title: str
    text: str
    found: Found
    speaks_for: set[str]


class Briefing:
    """The lines on some categories of a subject, and the page that they make."""

    def __init__(
        self, reader: Reader, subject: Subject, categories: tuple[Category, ...], shape: Size
    ) -> None:
        self._reader = reader
        self._subject = subject
        self._categories = categories
        self._shape = shape

    def summary(self) -> list[Line]:
        """The lines of a summary, the most valuable first."""
        room, lines = self._shape.lines, self._commands()
        said = {line.found.entry.id for line in lines}
        points = choose(self._reader, self._subject, self._categories, room - len(lines), said)
        lines += (self._line(point, point.category.title) for point in points)
        linked = self._linked(points, said)[: self._shape.links]
        # A link whose own point has just lost its line would lead from nowhere.
        sources = {line.found.entry.id for line in lines[: room - len(linked)]}
        followed = [line for source, line in linked if source in sources]
        return lines[: room - len(followed)] + followed

    def scan(self) -> list[Line]:
        """The best line of each category, with the number of its entries."""
        lines, said = [], set[str]()
        for category in self._categories:
            label = f"{category.title} ({self._subject.count((category,)):,})"
            points = choose(self._reader, self._subject, (category,), self._shape.lines, said)
            lines += [self._line(point, label) for point in points]
        return lines

    def page(self, lines: list[Line], room: int, rest: str) -> tuple[str, list[Line]]:
        """The text, within `room` characters, and its lines in the order shown."""
        heading = clip(self._heading(), 1 + room // 3)
        total = self._subject.count(self._categories)
        footer = f"({{:,}} more left out; {rest})"
        spare = room - len(heading) - len(footer.format(total)) - 1
        if spare < 0:
            return f"{total:,} left out; raise the budget"[:room], []
        shown = lines[: len(fitting((line.text for line in lines), spare))]
        shown.sort(key=lambda line: TITLES.index(line.title))
        text = [heading, *(line.text for line in shown)]
        left = total - self._subject.among({each for line in shown for each in line.speaks_for})
        if left > 0:
            text.append(footer.format(left))
        elif not total:
            text.append("none in that focus")
        return "\n".join(text), shown

    def _heading(self) -> str:
        """The subject's size and age, and the topics or else the files where its entries gather."""
        subject = self._subject
        dates = np.concatenate([part.view.arrays["date"][part.rows] for part in subject.parts])
        first, latest = clock.day(int(dates.min())), clock.age(int(dates.max()), self._reader.now())
        line = f"{clip(subject.name, 80)}: {plural(len(dates), 'entry')}"
        line += f" since {first}, the latest {latest}"
        if len(topics := _counts(subject, "topic")) > 1:
            named = _largest(subject, topics, lambda entry: entry.topic)
            return f"{line}; {plural(len(topics), 'topic')}: {named}"
        if busy := [(key, count) for key, count in _counts(subject, "file") if count > 1]:
            return f"{line}; busy files: {_largest(subject, busy, lambda entry: entry.file)}"
        return line

    def _commands(self) -> list[Line]:
        """The project's commands, all on one line, since they are a newcomer's first question."""
        found = self._reader.find(COMMANDS_ID)
        if not (found and self._subject.covers(found) and HOW_TO in self._categories):
            return []
        lines = found.entry.text.splitlines()
        text = clip("; ".join(lines[1:] or lines), 2 * self._shape.characters)
        return [Line(COMMANDS, f"{COMMANDS} #{COMMANDS_ID} {text}", found, {COMMANDS_ID})]

    def _line(self, point: Point, label: str) -> Line:
        found, size = point.current, self._shape.characters
        entry = found.entry
        text = ("> " if entry.has(Trait.QUOTED) else "") + _excerpt(entry, point.category, size)
        facts = [found.place.source or (entry.topic if entry.topic != self._subject.name else "")]
        if point.summary:
            text = _summarised(point.summary, found, text, size)
            facts.append(_originals(point.summary, found))
        text = f"{label} {self._quoted(found, text, *facts)}{self._history(point)}"
        return Line(point.category.title, text, found, point.ids)

    def _linked(self, points: list[Point], said: set[str]) -> list[tuple[str, Line]]:
        """What the points link to beyond the subject, each with the id that led to it."""
        linked = {}
        for source in (point.current for point in points):
            for link in source.entry.links:
                found = link_target(self._reader, link, source.view)
                if (
                    found is None
                    or self._subject.covers(found)
                    or not found.entry.has(Trait.SEARCHED)
                ):
                    continue
                entry = found.entry
                if entry.id not in said and entry.id not in linked:
                    gist = render.gist(entry, self._shape.characters)
                    text = self._quoted(found, gist, entry.topic, f"linked from #{source.entry.id}")
                    line = Line(LINKED, f"{LINKED} {text}", found, set())
                    linked[entry.id] = (source.entry.id, line)
        return list(linked.values())

    def _quoted(self, found: Found, text: str, *facts: str) -> str:
        age, marks = self._age(found), render.marks(self._reader, found)
        return f"#{found.entry.id} {text} ({'; '.join(filter(None, (*facts, age, *marks)))})"

    def _history(self, point: Point) -> str:
        """The marks for a point's copies and older versions."""
        marks = f" ×{point.copies + 1}" if point.copies else ""
        older = [("superseded", found) for found in point.replaced]
        older += [("earlier", found) for found in point.earlier]
        for relation, found in older[:MOST_EARLIER]:
            change = _change(found.entry.text, point.current.entry.text)
            marks += f" ← {relation} #{found.entry.id}, {self._age(found)}: {change}"
        if len(older) > MOST_EARLIER:
            marks += f" ← {len(older) - MOST_EARLIER} more"
        return marks

    def _age(self, found: Found) -> str:
        return clock.age(found.entry.date, self._reader.now())


def _excerpt(entry: Entry, category: Category, size: int) -> str:
    """An entry on one line: its heading, and its prose from the sentence with the category's cue.

    A tag speaks for the whole text, so an entry that has the category's is quoted from its start.
    A decision is quoted from the sentence that makes it.
    """
    if isinstance(entry.kind, Episode):
        return clip(decision_in(entry.kind).text, size) or render.gist(entry, size)
    text = entry.text[:READ_CHARACTERS]
    prose = _BOLD.sub(r"\1", text) if "**" in text else text
    prose = _CODE.sub("", _MARKUP.sub("", without_code(prose))).strip() or text
    heading, _, body = prose.partition("\n")
    if len(heading) > PHRASE_CHARACTERS or not body:
        heading, body = "", prose
    items = _ITEM.split(f"\n{body}")
    sentences = [each for item in items for each in split_sentences(item)] or [body]
    start = 0
    if len(prose) > size and category.tag not in entry.tags:
        start = next((n for n, each in enumerate(sentences) if has_cue(each, category)), 0)
    if len(prose) > size and category is DECISIONS:
        strengths = list(map(strength_of, sentences))
        start = strengths.index(max(strengths)) if any(strengths) else start
    if start and not heading:  # the opening says what the sentence is about
        heading = clip(sentences[0], size // 3)
    lead = f"{heading.strip('#.: ')} —" if heading else ""
    shown = fitting(sentences[start:], size - len(lead)) or [sentences[start]]
    ended = [each if each.endswith(_STOPS) else f"{each};" for each in shown[:-1]]
    return clip(" ".join(" ".join((lead, *ended, shown[-1])).split()), size)


def _summarised(summary: Summary, found: Found, own: str, size: int) -> str:
    """The original that earned the line, and then as much as fits of the others."""
    if summary.headline:
        return f"{own} | model-written: {clip(summary.headline, size)}"
    said = " ".join(found.entry.text.split())
    parts = (part.strip("-• ") for part in summary.text.splitlines())
    others = (part for part in parts if part not in said)
    return " | ".join((own, *fitting(others, size // 2 - len(own))))


def _originals(summary: Summary, found: Found) -> str:
    others = [f"#{each}" for each in summary.originals if each != found.entry.id]
    named = " ".join(others[:MOST_ORIGINALS]) + (" …" if len(others) > MOST_ORIGINALS else "")
    return f"summary of {len(summary.originals)}, with {named}"


def _change(old: str, new: str) -> str:
    """The old text, from a little before the place where the new one departs from it."""
    words = old.split()
    pairs = enumerate(zip(words, new.split(), strict=False))
    start = max(0, next((place for place, (a, b) in pairs if a != b), 0) - 6)
    shown = clip(" ".join(words[start : start + PHRASE_CHARACTERS]), PHRASE_CHARACTERS)
    return f'"…{shown}"' if start else f'"{shown}"'


def _counts(subject: Subject, column: str) -> list[tuple[int, int]]:
    """The key of each of a subject's topics or files, and its number of entries, largest first."""
    values = np.concatenate([part.view.arrays[column][part.rows] for part in subject.parts])
    found, counts = np.unique(values[values != 0], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return list(zip(found[order].tolist(), counts[order].tolist(), strict=True))


def _largest(subject: Subject, counts: list[tuple[int, int]], name: Callable[[Entry], str]) -> str:
    """Name the largest topics or files. The columns have only their keys, so an entry is read."""
    named = []
    for key, count in counts[:MOST_NAMED]:
        for view in (part.view for part in subject.parts):
            if entry := next(view.entries(map(int, view.arrays.postings(key)[0])), None):
                named.append(f"{name(entry)} ({count:,})")
                break
    return ", ".join(named) + (", …" if len(counts) > MOST_NAMED else "")
