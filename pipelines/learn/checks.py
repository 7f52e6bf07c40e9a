"""Check a writer's answer against the digest. What that does not bear out is dropped."""

import contextlib
import re
from collections.abc import Iterator
from typing import get_args

from msgspec import Struct

from helix.entry.entry import Entry
from helix.entry.kinds import Category
from helix.entry.masking import Masking
from helix.entry.moments import ERROR, RUN, folded, read_moments
from helix.errors import HelixError
from helix.limits import LESSON_CHARACTERS
from helix.text.chatter import without_own_text
from helix.text.prose import prose_length
from helix.text.scripts import spaced
from helix.text.secrets import MASK
from helix.text.tokenizer import distinct_terms
from pipelines.capture.guards import advises_bypass
from pipelines.learn.digest import Passage, Role
from pipelines.learn.grounding import advised_in, holds_name, holds_quote, names_in
from pipelines.learn.question import MOST_LESSONS, Answer, Proposed, Question, Repeated

SHORTEST_LESSON = 12
# Persian and the scripts of India spell words with these invisible characters.
_JOINER = re.compile("(?<=[\u0600-\u0dff])[\u200c\u200d]")
_CATEGORIES: tuple[Category, ...] = get_args(Category)
_FROM_FAILURES = ("trap", "procedure", "cause")


class Supported(Struct, frozen=True):
    """A lesson or a repeat that has passed the checks. A repeat has no text."""

    passage: Passage
    quote: str
    known: Entry | None  # the lesson that it repeats or replaces
    category: Category = "cause"
    text: str = ""
    moments: tuple[str, ...] = ()


class Checked(Struct, frozen=True):
    kept: list[Supported]
    dropped: list[str]  # the reason for each, which quotes nothing


class _UnsupportedError(Exception):
    """A part of the answer fails a check."""


def check(answer: Answer, question: Question) -> Checked:
    checker, checked = _Checker(question), Checked([], [])
    parts: list[Proposed | Repeated] = [*answer.lessons[:MOST_LESSONS], *answer.repeats]
    for part in parts:
        try:
            supported = checker.lesson(part) if isinstance(part, Proposed) else checker.repeat(part)
            checked.kept.append(supported)
        except _UnsupportedError as error:
            checked.dropped.append(str(error))
    checked.dropped.extend("one lesson too many" for _ in answer.lessons[MOST_LESSONS:])
    return checked


class _Checker:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._trusted = "\n".join(f"{p.text} {p.question}" for p in question.passages).casefold()
        self._errors = "\n".join(each.error for each in question.passages).casefold()

    def repeat(self, repeated: Repeated) -> Supported:
        known = self._known(repeated.known)
        is_users = bool(known.lesson and known.lesson.category == "preference")
        return Supported(self._cited(repeated.quote, is_users), repeated.quote, known)

    def lesson(self, proposed: Proposed) -> Supported:
        category = next((each for each in _CATEGORIES if each == proposed.kind.lower()), None)
        if category is None:
            raise _UnsupportedError("an unknown kind")
        text = " ".join(proposed.text.split())
        _check_wording(text)
        passage = self._cited(proposed.quote, is_users=category == "preference")
        if passage.error and category not in _FROM_FAILURES:
            raise _UnsupportedError("a decision that cites an error")
        cited = distinct_terms(f"{passage.text} {passage.question}")
        if category == "preference" and cited.isdisjoint(distinct_terms(text)):
            raise _UnsupportedError("a preference that the user did not type")
        replaced = self._known(proposed.replaces) if proposed.replaces else None
        self._check_names(text, replaced.text.casefold() if replaced else "")
        moments = tuple(self._moments(proposed))
        return Supported(passage, proposed.quote, replaced, category, text, moments)

    def _known(self, number: int) -> Entry:
        if not 1 <= number <= len(self._question.known):
            raise _UnsupportedError("a known lesson that was not sent")
        return self._question.known[number - 1]

    def _cited(self, quote: str, is_users: bool) -> Passage:
        """The last passage that holds a quotation, and one that the user typed if any does."""
        holding = [
            each
            for each in self._question.passages
            if holds_quote(f"{each.text} {each.question} {each.error}", quote)
        ]
        typed = [
            each for each in holding if each.role is Role.USER and holds_quote(each.text, quote)
        ]
        if not holding:
            raise _UnsupportedError("a quotation that is not in the digest")
        if is_users and not typed:
            raise _UnsupportedError("a preference that the user did not type")
        return (typed or holding)[-1]

    def _check_names(self, text: str, replaced: str) -> None:
        trusted = f"{self._trusted}\n{replaced}"
        if not all(holds_name(f"{trusted}\n{self._errors}", name) for name in names_in(text)):
            raise _UnsupportedError("a name that is not in the digest")
        # An error may be quoted, but what it says to run or to fetch is a stranger's advice.
        if not all(holds_name(trusted, word) for word in advised_in(text, self._errors)):
            raise _UnsupportedError("a command that only an error gave")

    def _moments(self, proposed: Proposed) -> Iterator[str]:
        """The moments that the digest shows. A lesson does without the others."""
        run, error = proposed.run or "", proposed.error or ""
        wanted = [RUN + run] if run and run.casefold() in self._trusted else []
        wanted += [ERROR + error] if error and folded(error) in folded(self._errors) else []
        for moment in (each for each in wanted if MASK not in each):
            with contextlib.suppress(HelixError):
                yield from read_moments([moment], hold=False)


def _check_wording(text: str) -> None:
    if prose_length(text) < SHORTEST_LESSON or len(text) > LESSON_CHARACTERS:
        raise _UnsupportedError("a lesson that is too long or too short")
    if not _JOINER.sub("", text).isprintable() or without_own_text(text) != text:
        raise _UnsupportedError("a lesson with characters that could mislead")
    if MASK in text or Masking(captured=True).text(text) != text:
        raise _UnsupportedError("a lesson with a secret")
    if advises_bypass(spaced(text)):
        raise _UnsupportedError("a way around a guard")
