"""Put a briefing together: its points, what they link to, and a count of what is left out."""

from functools import cached_property

from msgspec import Struct

from helix.index.stores import Found, Stores
from helix.retrieval.briefing import layout
from helix.retrieval.briefing.outlines import Selection, published_selection
from helix.retrieval.briefing.points import Chooser, Point
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.briefing.survey import Survey, survey
from helix.store.log.entry import COMMANDS_ID, FROM_FIX
from helix.text.categories import CATEGORIES, HOW_TO, Category
from helix.text.formatting import clip, fitting
from helix.writing.links import link_target

COMMANDS, LINKED = "COMMANDS", "LINKED"
TITLES = (COMMANDS, *(category.title for category in CATEGORIES), LINKED)


class Shape(Struct, frozen=True):
    lines: int
    characters: int  # of each line's text
    links: int  # lines for linked entries, at most


USUAL = Shape(lines=13, characters=280, links=2)


class Line(Struct, frozen=True):
    title: str
    text: str
    found: Found
    speaks_for: frozenset[str]


class Briefing:
    def __init__(
        self, stores: Stores, subject: Subject, categories: tuple[Category, ...], shape: Shape
    ) -> None:
        self._stores = stores
        self._subject = subject
        self._categories = categories
        self._shape = shape

    @cached_property
    def _surveys(self) -> list[Survey]:
        return [survey(part, self._stores.now()) for part in self._subject.parts]

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._stores, self._subject, self._surveys)

    def select(self) -> Selection:
        commands = self._commands()
        self._chooser.covered.update(line.found.entry.id for line in commands)
        points = self._chooser.choose(self._categories, self._shape.lines - len(commands))
        return Selection(points, self._chooser.covered, self._subject.files)

    def summary(self) -> list[Line]:
        """The most valuable first."""
        is_usual = (self._categories, self._shape) == (CATEGORIES, USUAL)
        chosen = (is_usual and published_selection(self._stores, self._subject)) or self.select()
        self._subject.files.update(chosen.files)
        lines = self._commands()
        lines += (self._line(point, point.category.title) for point in chosen.points)
        linked = self._linked(chosen)[: self._shape.links]
        kept = lines[: self._shape.lines - len(linked)]
        # A link whose own point has just lost its line would lead from nowhere.
        sources = {line.found.entry.id for line in kept}
        followed = [line for source, line in linked if source in sources]
        return lines[: self._shape.lines - len(followed)] + followed

    def scan(self) -> list[Line]:
        return [
            self._line(point, f"{category.title} ({self._count(category):,})")
            for category in self._categories
            for point in self._chooser.choose((category,), self._shape.lines)
        ]

    def page(self, lines: list[Line], room: int, rest: str) -> tuple[str, list[Line]]:
        """The text, within `room` characters, and its lines in the order shown."""
        heading = clip(layout.heading(self._stores, self._subject), 1 + room // 3)
        is_whole = self._categories == CATEGORIES
        total = self._subject.size if is_whole else sum(map(self._count, self._categories))
        footer = f"({{:,}} more left out; {rest})"
        spare = room - len(heading) - len(footer.format(total)) - 1
        if spare < 0:
            return f"{total:,} left out; raise the budget"[:room], []
        shown = lines[: len(fitting((line.text for line in lines), spare))]
        shown.sort(key=lambda line: TITLES.index(line.title))
        spoken = frozenset().union(*(line.speaks_for for line in shown))
        left = total - self._subject.among(spoken)
        ending = [footer.format(left)] if left > 0 else [] if total else ["none in that focus"]
        return "\n".join((heading, *(line.text for line in shown), *ending)), shown

    def _commands(self) -> list[Line]:
        """A newcomer's first question. One line of it would not answer that."""
        found = self._stores.find(COMMANDS_ID)
        if not (found and self._subject.covers(found) and HOW_TO in self._categories):
            return []
        lines = found.entry.text.splitlines()
        text = clip("; ".join(lines[1:] or lines), 2 * self._shape.characters)
        return [
            Line(COMMANDS, f"{COMMANDS} #{COMMANDS_ID} {text}", found, frozenset([COMMANDS_ID]))
        ]

    def _count(self, category: Category) -> int:
        return sum(each.count(category) for each in self._surveys)

    def _line(self, point: Point, label: str) -> Line:
        text = layout.point_line(self._stores, point, self._shape.characters, self._subject.name)
        ids = point.versions.ids.union(point.summary.originals if point.summary else ())
        return Line(point.category.title, f"{label} {text}", point.versions.current, ids)

    def _linked(self, chosen: Selection) -> list[tuple[str, Line]]:
        """What the points link to beyond the subject, each with the id that led to it."""
        stores, linked = self._stores, {}
        for source in (point.versions.current for point in chosen.points):
            for link in source.entry.links:
                found = link_target(stores, link, source.view)
                if found is None or self._subject.covers(found) or found.entry.kind == FROM_FIX:
                    continue
                if found.entry.id not in chosen.covered and found.entry.id not in linked:
                    text = layout.linked_line(stores, found, source, self._shape.characters)
                    line = Line(LINKED, f"{LINKED} {text}", found, frozenset())
                    linked[found.entry.id] = (source.entry.id, line)
        return list(linked.values())
