"""What Helix has learned: the playbook, and the other lessons, each with its record."""

from collections import Counter
from functools import partial

from helix import clock
from helix.entry.kinds import HABITS, Lesson
from helix.hook_list import ALL_HOOKS
from helix.index.reader import Found, Reader
from helix.inject.frame import on_one_line, tokens
from helix.inject.lessons.known import Known
from helix.inject.lessons.listing import beyond, known_to_claude, next_playbook
from helix.inject.lessons.playbook import LONGEST_LESSON, line_of, text_of
from helix.store import journal
from helix.text.formatting import printable
from helix.ui.cards import editable_card
from helix.ui.evidence import Evidence
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question, paged


def playbook(reader: Reader, question: Question) -> Json:
    """The lessons that the next conversation is told at its start, and the very text of that."""
    lessons, silence = next_playbook(reader), _why_silent(reader)
    text = text_of(map(line_of, lessons)) if lessons else ""
    return paged(lessons, question, _Records(reader).lesson) | {
        "text": text,
        "tokens": tokens(len(text)),
        "silence": silence,
        "is_new_project": not reader.view().arrays.live.any(),
    }


def other_lessons(reader: Reader, question: Question) -> Json:
    show = partial(_left_out, _Records(reader), known_to_claude(reader))
    return paged(beyond(reader, next_playbook(reader)), question, show)


class _Records:
    """Reads how lessons have fared. The journals are read once for all of them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._evidence = Evidence(reader)
        self._told: Counter[str] = Counter()  # by id: in how many conversations, beforehand
        for path in journal.journals_of(reader.home, project_of(reader)):
            self._told.update(journal.Conversation(path).catch_up().told)

    def lesson(self, found: Found) -> Json:
        entry = found.entry
        lesson = entry.lesson or Lesson()
        return editable_card(self._reader, found) | {
            "gist": printable(on_one_line(entry.text, LONGEST_LESSON)),
            "told": self._told[entry.id],
            "after_told": lesson.times_after_told,
            "occurrences": [
                {"at": clock.iso(clock.stamp(clock.from_unix(each.at))), "was_told": each.was_told}
                for each in lesson.occurrences
            ],
            "teaching": self._evidence.teaching(entry),
        }


def _left_out(records: _Records, known: Known, found: Found) -> Json:
    entry = found.entry
    if entry.muted:
        why = "It is muted, so the agent is never told."
    elif (entry.lesson or Lesson()).category not in HABITS:
        why = "The agent is told only when its work touches on this."
    elif known.says(entry):
        why = "A rule, CLAUDE.md or Claude Code's own memory says this already."
    else:
        why = "It has left the playbook for now, and returns if it comes up again."
    return records.lesson(found) | {"why_left_out": why}


def _why_silent(reader: Reader) -> str:
    """The setting that keeps the playbook from the agent, or ""."""
    hooks = reader.config.hooks
    if not {"session", ALL_HOOKS}.isdisjoint(hooks.disabled):
        return "`hooks.disabled` turns the session hook off, so the agent is not told the playbook."
    if "lessons" in hooks.muted:
        return "`hooks.muted` names lessons, so the agent is told none of these."
    return ""
