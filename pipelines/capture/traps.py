"""Make lessons of the mistakes that capture has seen.

A mistake with a cure is remembered for its error. In a second conversation it becomes a trap, and
in a second project one of the machine's goes to the global store. A lesson quotes one conversation
alone, and so is forgotten with that.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from helix import clock
from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.ids import conversation_key
from helix.entry.kinds import Author, Fix, Occurrence
from helix.entry.moments import ERROR, folded, is_error_of
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.reader import OpenProject
from helix.index.sightings import Mistake, Remedy
from helix.index.view import View
from helix.inject.lessons.news import leave_news
from helix.inject.rules.commands import runs_any
from helix.inject.shell.trace import trace
from helix.inject.sources.moments import moment_labels
from helix.store import journal
from helix.store.home import GLOBAL, Store
from helix.writer.change import Change
from helix.writer.writer import Writer
from pipelines.capture.advice import lesson_text, moments_of
from pipelines.capture.patterns import Pattern, mistakes_of, patterns_in, patterns_of_machine

TRAPS_TOPIC, FIXES_TOPIC = "traps", "remembered-fixes"


def learn_from_mistakes(writer: Writer) -> int:
    """Bring the lessons that Helix makes into line with the mistakes. Count the new traps."""
    reader = writer.reader
    (view := reader.view()).refresh()
    forgotten = Forgotten(reader, view)
    seen = mistakes_of(view.store, forgotten)
    learned = _settle(writer, view, list(patterns_in(seen)))
    if view.store.path != reader.home.path:
        home = Store(reader.home.path, GLOBAL)
        shared = OpenProject(reader.home, reader.project, stores=[home], now=reader.now).reader()
        patterns = list(patterns_of_machine(reader.home, seen, forgotten))
        _settle(structs.replace(writer, reader=shared), shared.view(), patterns)
    return learned


def _settle(writer: Writer, view: View, patterns: list[Pattern]) -> int:
    """Write what has changed. Usually nothing has, which a trial finds out with no lock."""
    _Learner(trial := Change(writer.reader, view, writer.masks), patterns).learn()
    if not trial.pending:
        return 0
    with writer.changing(view) as change:
        new = _Learner(change, patterns).learn()
    leave_news(view.store, new)
    return sum(lesson.category == "trap" for lesson in new.values())


class _Learner:
    """Works out one change of a store's lessons."""

    def __init__(self, change: Change, patterns: list[Pattern]) -> None:
        self._change, self._reader, self._view = change, change.reader, change.view
        self._patterns = patterns
        self._owners = {signature: each for each in patterns for signature in each.signatures}
        self._new: dict[str, Fix] = {}

    def learn(self) -> dict[str, Fix]:
        """Make the change. Give, by id, the lessons that are new or have become traps."""
        for entry in self._view.entries(self._view.rows(keys.FIXES)):
            self._uncount_forgotten(entry)
        for pattern in self._patterns:
            self._learn(pattern)
        return self._new

    def _uncount_forgotten(self, entry: Entry) -> None:
        """Stop counting forgotten conversations. A trap that rested on one goes with it."""
        lesson, is_marked = _fix_of(entry), self._change.forgotten.is_marked
        left = tuple(each for each in lesson.occurrences if not is_marked(each.conversation))
        if left == lesson.occurrences:
            return
        if len(left) > 1 or entry.modified:
            self._change.replace(entry.with_lesson(structs.replace(lesson, occurrences=left)))
        else:
            self._change.void(entry)

    def _learn(self, pattern: Pattern) -> None:
        earlier = self._earlier(pattern)
        if any(each.is_marker and each.author is not Author.HELIX for each in earlier):
            return  # the user has deleted or moved it
        live = [each for each in earlier if not each.is_marker]
        if worded := self._taken_over(live) or self._stored_for(pattern):
            self._count(worded, pattern)
            spare = list(filter(self._is_helixs, live))
        else:
            self._write(pattern, live)
            spare = live[1:]
        for entry in spare:
            self._change.void(entry)

    def _earlier(self, pattern: Pattern) -> list[Entry]:
        """The last word on each of a pattern's lessons, in an order that any machine would find."""
        labels = map(keys.fix_label, pattern.signatures)
        labelled = {self._view.id_at(row) for label in labels for row in self._view.labelled(label)}
        found = filter(None, map(self._change.latest, joined(pattern.ids, sorted(labelled))))
        # Once its errors have different cures, a lesson stays with the first.
        return [e for e in found if e.is_marker or self._is_of(pattern, _fix_of(e).signature)]

    def _is_of(self, pattern: Pattern, signature: str) -> bool:
        return self._owners.get(signature, pattern) is pattern

    def _is_helixs(self, entry: Entry) -> bool:
        is_replaced = entry.modified or self._reader.is_superseded(entry.id)
        return isinstance(entry.kind, Fix) and not is_replaced

    def _taken_over(self, live: list[Entry]) -> Entry | None:
        """What somebody has made of Helix's lesson: a rule, other words, or a successor."""
        for entry in live:
            if not self._is_helixs(entry):
                successors = [found.entry.id for found in self._reader.successors(entry.id)]
                return self._change.live([entry.id, *successors][-1]) or entry
        return None

    def _stored_for(self, pattern: Pattern) -> Entry | None:
        """The lesson that the agent has stored for this error, or for this command and cure."""
        best, errors = pattern.best, folded("\n".join(each.error for each in pattern.seen))
        calls = trace(best.command).calls
        moments = (ERROR, *moment_labels(calls))
        rows = {row for moment in moments for row in self._view.labelled(keys.LESSON_AT + moment)}
        for entry in self._view.entries(sorted(rows)):
            if isinstance(entry.kind, Fix) or self._reader.is_superseded(entry.id):
                continue
            is_on_command = runs_any(calls, entry.moments, entry.text)
            if (is_on_command and best.cure in entry.text) or is_error_of(entry.moments, errors):
                return self._change.live(entry.id)
        return None

    def _count(self, entry: Entry, pattern: Pattern) -> None:
        counted = entry.came_up(self._occurrences(pattern, entry))
        if isinstance(counted.kind, Fix):
            counted = counted.with_lesson(_ranked(counted.kind))
        if counted != entry:
            self._change.replace(counted)

    def _write(self, pattern: Pattern, live: list[Entry]) -> None:
        """Write Helix's own lesson on a pattern, in the place of the first that is live."""
        old = live[0] if live else Entry("", "", 0, pattern.ids[0], kind=Fix())
        lesson = self._gathered(pattern, live or [old])
        if lesson.times < 2 and not _is_worth_remembering(pattern.best):
            return
        is_news = not live or lesson.category != _fix_of(old).category
        last = min(clock.from_unix(lesson.occurrences[-1].at), self._reader.now())
        entry = old.changed(kind=lesson, date=max(0, last), muted=any(each.muted for each in live))
        if quoted := pattern.best if is_news else _to_quote(pattern, old):
            entry = _worded(entry, quoted, pattern.is_global)
        if entry != old:
            self._change.add(entry)
        if is_news:
            self._new[entry.id] = lesson

    def _gathered(self, pattern: Pattern, entries: list[Entry]) -> Fix:
        """The first entry's lesson, with the errors and occurrences of all, and the pattern's."""
        kinds = list(map(_fix_of, entries))
        known = joined(*((kind.signature, *kind.also) for kind in kinds), pattern.signatures)
        signature, *also = (each for each in known if each and self._is_of(pattern, each))
        before = (each for kind in kinds for each in kind.occurrences)
        lesson = kinds[0].came_up((*before, *self._occurrences(pattern, entries[0])))
        return _ranked(structs.replace(lesson, signature=signature, also=tuple(also)))

    def _occurrences(self, pattern: Pattern, entry: Entry) -> Iterator[Occurrence]:
        """The pattern's conversations that a lesson does not count yet."""
        lesson = entry.lesson or Fix()
        counted = {each.conversation for each in lesson.occurrences}
        for mistake in pattern.seen:
            if (key := conversation_key(mistake.conversation)) not in counted:
                was_told = None
                if lesson.category != "cause":
                    was_told = journal.was_told(self._reader.home, mistake.conversation, entry.id)
                yield Occurrence(key, max(0, int(mistake.at)), was_told)


def _fix_of(entry: Entry) -> Fix:
    return entry.lesson if isinstance(entry.lesson, Fix) else Fix()


def _ranked(lesson: Fix) -> Fix:
    return structs.replace(lesson, category="trap" if lesson.times > 1 else "cause")


def _to_quote(pattern: Pattern, entry: Entry) -> Mistake | None:
    """The time to word a lesson from. It keeps its own until a later one has a commoner cure.

    Time runs one way, so two machines that have seen different cures do not take turns.
    """
    own = [each for each in pattern.seen if each.conversation == entry.conversation]
    best, quoted = pattern.best, Pattern((), own).best if own else None
    cures = Counter(each.cure for each in pattern.seen if each.cure)
    is_better = cures[best.cure] > (cures[quoted.cure] if quoted else 0)
    return best if is_better and int(best.at) > _fix_of(entry).cured_at else quoted


def _worded(entry: Entry, quoted: Mistake, is_global: bool) -> Entry:
    is_trap = _fix_of(entry).category == "trap"
    return entry.changed(
        topic=TRAPS_TOPIC if is_trap else FIXES_TOPIC,
        text=quoted.advice if is_global else lesson_text(quoted, is_trap),
        conversations=quoted.forgotten_with,
        kind=structs.replace(
            _fix_of(entry),
            moments=moments_of(quoted) if is_trap and not is_global else (),
            cured_at=int(quoted.at) if quoted.cure else 0,
        ),
    )


def _is_worth_remembering(mistake: Mistake) -> bool:
    """Whether one failure is enough. It is if the cure is plainly for that error."""
    return bool(mistake.cure) and (mistake.is_setup or mistake.remedy is Remedy.PREPARATION)
