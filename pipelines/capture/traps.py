"""Make lessons of the mistakes that capture has seen.

A mistake with a cure is remembered for its error. In a second conversation it becomes a trap, and
in a second project one of the machine's goes to the global store.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct, structs

from helix import clock
from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.ids import conversation_key, id_for
from helix.entry.kinds import Author, Fix, Lesson, Occurrence
from helix.entry.moments import ERROR, RUN, folded, is_error_of, values
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.reader import OpenProject
from helix.index.sightings import MISTAKES, Mistake, Remedy
from helix.index.view import View
from helix.inject.failures.runs import parse_run
from helix.inject.lessons.news import leave_news
from helix.inject.rules.rulebook import runs_any
from helix.inject.shell import split_commands
from helix.store import journal
from helix.store.home import GLOBAL, Store
from helix.writer.change import Change
from helix.writer.writer import Writer
from pipelines.capture.advice import lesson_text, moments_of

TRAPS_TOPIC, FIXES_TOPIC = "traps", "remembered-fixes"


class Pattern(Struct, frozen=True):
    """One mistake, with every time that it was seen."""

    signatures: tuple[str, ...]  # each leads to its lesson
    seen: list[Mistake]  # the earliest first
    is_global: bool = False

    @property
    def ids(self) -> list[str]:
        scope = GLOBAL if self.is_global else ""
        return [id_for("mistake", scope, signature) for signature in self.signatures]

    @property
    def quoted(self) -> Mistake:
        """The time that the lesson quotes: the latest with the commonest cure and command."""
        cures = Counter(each.cure for each in self.seen if each.cure)
        commands = Counter(each.command for each in self.seen)
        return max(reversed(self.seen), key=lambda e: (cures[e.cure], commands[e.command]))


def learn_from_mistakes(writer: Writer) -> int:
    """Bring the lessons that Helix makes into line with the mistakes. Count the new traps."""
    reader = writer.reader
    (view := reader.view()).refresh()
    forgotten = Forgotten(reader, view)
    seen = _standing(view.store, forgotten)
    learned = _settle(writer, view, list(_patterns(seen)))
    if view.store.path != reader.home.path:
        home = Store(reader.home.path, GLOBAL)
        shared = OpenProject(reader.home, reader.project, stores=[home], now=reader.now).reader()
        general = {each.advice for each in seen if each.advice}
        patterns = list(_of_the_machine(writer, general, forgotten))
        _settle(structs.replace(writer, reader=shared), shared.view(), patterns)
    return learned


def _standing(store: Store, forgotten: Forgotten) -> list[Mistake]:
    every = MISTAKES.open(store).all().values()
    return sorted((each for each in every if each.stands(forgotten)), key=lambda e: (e.at, e.error))


def _patterns(seen: list[Mistake]) -> Iterator[Pattern]:
    """Group the mistakes by error. Errors that one preparation cures are one mistake."""
    by_error: dict[str, list[Mistake]] = defaultdict(list)
    for mistake in seen:
        by_error[mistake.signature].append(mistake)
    by_cure: dict[str, list[Mistake]] = defaultdict(list)
    for signature, alike in by_error.items():
        remedies = Counter(each.remedy for each in alike)
        if remedies[Remedy.EDIT] > remedies[Remedy.PREPARATION] + remedies[Remedy.CORRECTION]:
            continue  # the code was at fault
        quoted = Pattern((), alike).quoted
        if not (quoted.cure or quoted.advice or parse_run(quoted.command)):
            continue  # it only looked at something, and there is nothing to tell
        is_prepared = quoted.remedy is Remedy.PREPARATION
        by_cure[_key_of_cure(quoted.cure) if is_prepared else signature] += alike
    for key, alike in by_cure.items():
        alike.sort(key=lambda each: each.at)
        yield Pattern(joined((each.signature for each in alike), [key]), alike)


def _key_of_cure(cure: str) -> str:
    """A preparation by its plain words, so that a build is one whichever package it is for."""
    return id_for("cure", *(word for word in cure.split() if word[0].isalpha()))


def _of_the_machine(writer: Writer, general: set[str], forgotten: Forgotten) -> Iterator[Pattern]:
    """The mistakes with this advice that two projects have shown."""
    by_advice: dict[str, dict[str, list[Mistake]]] = defaultdict(lambda: defaultdict(list))
    for store in writer.reader.home.store_folders()[1:] if general else ():
        for mistake in _standing(store, forgotten):
            if mistake.advice in general:
                by_advice[mistake.advice][store.path].append(mistake)
    for by_store in by_advice.values():
        if len(by_store) > 1:
            alike = sorted((m for each in by_store.values() for m in each), key=lambda m: m.at)
            yield Pattern((alike[0].signature,), alike, is_global=True)


def _settle(writer: Writer, view: View, patterns: list[Pattern]) -> int:
    """Write what has changed. Usually nothing has, which a first pass finds out with no lock."""
    if not _Learner(Change(writer.reader, view, writer.masks)).take(patterns).change.pending:
        return 0
    with writer.changing(view) as change:
        learner = _Learner(change).take(patterns)
    leave_news(view.store, learner.new)
    return sum(lesson.times > 1 for lesson in learner.new.values())


class _Learner:
    """Works out one change of a store's lessons."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.new: dict[str, Lesson] = {}  # by id, those that are new, or have become traps
        self._view = change.view

    def take(self, patterns: Iterable[Pattern]) -> "_Learner":
        for entry in self._view.entries(self._view.rows(keys.FIXES)):
            self._drop_forgotten(entry)
        for pattern in patterns:
            self._learn(pattern)
        return self

    def _drop_forgotten(self, entry: Entry) -> None:
        """Stop counting forgotten conversations. A trap that rested on one goes with it."""
        lesson, is_marked = entry.kind, self.change.forgotten.is_marked
        assert isinstance(lesson, Fix)
        left = tuple(each for each in lesson.occurrences if not is_marked(each.conversation))
        if left == lesson.occurrences:
            return
        if len(left) > 1 or entry.modified:
            self.change.replace(entry.with_lesson(structs.replace(lesson, occurrences=left)))
        else:
            self.change.void(entry)

    def _learn(self, pattern: Pattern) -> None:
        earlier = self._earlier(pattern)
        if any(each.is_marker and each.author is not Author.HELIX for each in earlier):
            return  # the user has deleted or moved it
        live = [each for each in earlier if not each.is_marker]
        if worded := self._worded_by_somebody(pattern, live):
            self._count(worded, pattern)
            spare = [each for each in live if self._is_helixs(each)]
        else:
            self._write(pattern, live)
            spare = live[1:]
        for entry in spare:
            self.change.void(entry)

    def _earlier(self, pattern: Pattern) -> list[Entry]:
        """The last word on each lesson that was made from one of the pattern's errors."""
        rows = (
            row for each in pattern.signatures for row in self._view.labelled(keys.fix_label(each))
        )
        ids = joined(map(self._view.id_at, rows), pattern.ids)
        return list(filter(None, map(self.change.latest, ids)))

    def _is_helixs(self, entry: Entry) -> bool:
        is_replaced = entry.modified or self.change.reader.is_superseded(entry.id)
        return isinstance(entry.kind, Fix) and not is_replaced

    def _worded_by_somebody(self, pattern: Pattern, live: list[Entry]) -> Entry | None:
        """The lesson or rule that the user or the agent has for this mistake, if there is one."""
        reader, quoted = self.change.reader, pattern.quoted
        for entry in live:
            if not self._is_helixs(entry):
                successors = [found.entry.id for found in reader.successors(entry.id)]
                return self.change.live([entry.id, *successors][-1]) or entry
        programs = (RUN + step.invocation()[0] for step in split_commands(quoted.command))
        labels = (keys.LESSON_AT + moment for moment in (ERROR, *programs))
        errors = folded("\n".join(each.error for each in pattern.seen))
        for entry in self._view.entries(
            row for each in labels for row in self._view.labelled(each)
        ):
            if isinstance(entry.kind, Fix) or reader.is_superseded(entry.id):
                continue
            # Helix has nothing to add to a lesson on the same command, unless it has another cure.
            is_on_command = quoted.cure in entry.text and runs_any(
                quoted.command, values(entry.moments, RUN)
            )
            if is_on_command or is_error_of(entry.moments, errors):
                return self.change.live(entry.id)
        return None

    def _count(self, entry: Entry, pattern: Pattern) -> None:
        counted = entry.came_up(self._occurrences(pattern, entry))
        if counted.lesson and isinstance(counted.kind, Fix) and counted.lesson.times > 1:
            counted = counted.with_lesson(structs.replace(counted.lesson, category="trap"))
        if counted != entry and self._view.row_of(entry.id) is not None:
            self.change.replace(counted)

    def _write(self, pattern: Pattern, live: list[Entry]) -> None:
        old, quoted = live[0] if live else None, pattern.quoted
        kinds = [each.kind for each in live if isinstance(each.kind, Fix)]
        before = (each for kind in kinds for each in kind.occurrences)
        lesson = Fix().came_up((*before, *self._occurrences(pattern, old)))
        if lesson.times < 2 and not _is_worth_remembering(quoted):
            return
        signature, *also = joined(*((k.signature, *k.also) for k in kinds), pattern.signatures)
        lesson = structs.replace(lesson, signature=signature, also=tuple(also))
        entry = old or Entry("", "", 0, pattern.ids[0])
        is_trap, was_trap = lesson.times > 1, any(kind.category == "trap" for kind in kinds[:1])
        moments = kinds[0].moments if kinds else ()
        # A trap keeps its words until there is a better cure, so that it reads the same each time.
        if not was_trap or (quoted.cure and f"`{quoted.cure}`" not in entry.text):
            moments = moments_of(quoted) if is_trap and not pattern.is_global else ()
            entry = entry.changed(
                topic=TRAPS_TOPIC if is_trap else FIXES_TOPIC,
                text=quoted.advice if pattern.is_global else lesson_text(quoted, is_trap),
                conversations=quoted.forgotten_with,
            )
        lesson = structs.replace(lesson, category="trap" if is_trap else "cause", moments=moments)
        last = min(clock.from_unix(lesson.occurrences[-1].at), self.change.reader.now())
        entry = entry.changed(kind=lesson, date=max(0, last), muted=any(e.muted for e in live))
        if entry != old:
            self.change.add(entry)
            if old is None or (is_trap and not was_trap):
                self.new[entry.id] = lesson

    def _occurrences(self, pattern: Pattern, lesson: Entry | None) -> Iterator[Occurrence]:
        """The pattern's conversations that a lesson does not count yet."""
        known = lesson.lesson if lesson else None
        counted = {each.conversation for each in known.occurrences} if known else set()
        for mistake in pattern.seen:
            if (key := conversation_key(mistake.conversation)) not in counted:
                was_told = None
                if lesson and known and known.category != "cause":
                    home = self.change.reader.home
                    was_told = journal.was_told(home, mistake.conversation, lesson.id)
                yield Occurrence(key, max(0, int(mistake.at)), was_told)


def _is_worth_remembering(mistake: Mistake) -> bool:
    """Whether one failure is enough: so it is if the cure is plainly for that error."""
    is_plain = mistake.is_setup or mistake.remedy is Remedy.PREPARATION
    return bool(mistake.cure) and is_plain
