"""Ask the agent to store a lesson, or to mark a repeat, when there is cause.

An ask rides on a prompt or on a command's result, so it costs no turn. Each cause is asked for
once in a conversation.
"""

from collections import Counter
from collections.abc import Iterator

from helix.entry.kinds import Lesson
from helix.index.forgotten import Forgotten
from helix.index.reader import Found, Reader
from helix.index.sightings import REQUESTS, TypedRequest
from helix.inject.context import HookContext
from helix.inject.frame import escaped
from helix.inject.rules.rulebook import rulebook
from helix.search.query import Query
from helix.search.search import search
from helix.store import journal
from helix.store.journal import Failure
from helix.text.chatter import without_own_text
from helix.text.comparison import share_in_common
from helix.text.formatting import clip
from helix.text.requests import correction_in, instruction_in, request_terms, requests_in
from helix.text.tokenizer import distinct_terms

STRUGGLE = 3  # failures in a row, with one error
# A step that the agent left out is asked for right after its edits, in all sorts of words.
ALIKE_AFTER_EDITS = 0.5
ALIKE_ANYWHERE = 0.8
MOST_COMPARED = 30
LESSON_SHARE = 0.6  # of a request's terms, in the lesson that it may repeat
GIST_CHARACTERS = 80

INSTRUCTION = (
    "Helix: if this prompt holds a lasting instruction, store it as a rule, with `when` (always, "
    "run:WORDS or edit:GLOB), as you go on. If not, ignore this."
)
CORRECTION = (
    "Helix: if this corrects you in a way that will hold again, store what to do and why, with "
    "lesson=preference, as you go on. If not, ignore this."
)
REQUEST = (
    "Helix: the user asked for this in an earlier conversation too. If it should be done unasked, "
    "store when and how, with lesson=preference, as you go on. If not, ignore this."
)
REPEAT = (
    'Helix: if this repeats #{id} ("{gist}"), call edit with action=repeat. If not, '
    "store what will hold again."
)
CAUSE = (
    "Helix: that took {times} tries. If the cause cannot be seen in the code and will matter "
    "again, store it with lesson=cause or trap, as you go on. If not, ignore this."
)


def on_prompt(context: HookContext, prompt: str) -> str:
    """The ask that a prompt gives cause for, if the user typed it."""
    if not _cause_in(context, prompt):  # as for most, so who typed it need not be looked up
        return ""
    typed = without_own_text(context.client.typed_words(context.event))
    if not (cause := _cause_in(context, typed)):
        return ""
    ask, said = cause
    if rulebook(context.reader).covers(said):
        return ""
    if ask is INSTRUCTION:  # each is another, and the user expects it to be kept
        return ask
    if not _is_first(context, "request" if ask is REQUEST else "correction"):
        return ""
    lesson = _lesson_on(context.reader, said)
    if not (lesson and context.may_give(lesson)):
        return ask
    gist = escaped(clip(" ".join(lesson.entry.text.split()), GIST_CHARACTERS))
    return REPEAT.format(id=lesson.entry.id, gist=gist)


def on_pass(context: HookContext, ended: list[Failure]) -> str:
    """The ask for the cause of an error that outlasted several tries."""
    times = max((failure.times for failure in ended), default=0)
    is_due = times >= STRUGGLE and not context.agent and _is_first(context, "cause")
    return CAUSE.format(times=times + 1) if is_due else ""


def _cause_in(context: HookContext, prompt: str) -> tuple[str, str] | None:
    """The ask, and the sentence that is its cause."""
    if said := instruction_in(prompt):
        return INSTRUCTION, said
    if said := correction_in(prompt):
        return CORRECTION, said
    repeated = (said for said in requests_in(prompt) if _was_asked_before(context, said))
    return next(((REQUEST, said) for said in repeated), None)


def _was_asked_before(context: HookContext, said: str) -> bool:
    terms, is_follow_up = request_terms(said), context.conversation.has_edited_in_turn
    for earlier in _earlier_requests(context, terms):
        shared = len(terms.intersection(earlier.terms))
        if earlier.is_follow_up and (is_follow_up or shared > 1):
            least = ALIKE_AFTER_EDITS
        elif shared > 1:
            least = ALIKE_ANYWHERE
        else:
            continue
        if share_in_common(terms, set(earlier.terms)) >= least:
            return earlier.stands(Forgotten(context.reader, context.reader.view()))
    return False


def _earlier_requests(context: HookContext, terms: frozenset[str]) -> Iterator[TypedRequest]:
    """The requests of other conversations that share the most terms, but none of a parent's."""
    table = context.reader.view().derived.table(REQUESTS)
    sharing = Counter(key for term in sorted(terms) for key in table.labelled(term))
    for key, _ in sharing.most_common(MOST_COMPARED):
        request = table.get(key)
        is_repeated_by_fork = request and request.episode in context.conversation.episodes
        if request and not (
            request.conversation == context.conversation_name or is_repeated_by_fork
        ):
            yield request


def _lesson_on(reader: Reader, said: str) -> Found | None:
    """The lesson that a sentence may repeat."""
    terms = request_terms(said)
    if not terms or reader.is_empty:
        return None
    for hit in search(reader, Query(said, "or", episodes=False, related=False)).hits:
        is_lesson = isinstance(hit.entry.kind, Lesson) and not reader.is_superseded(hit.entry.id)
        if is_lesson and len(terms & distinct_terms(hit.entry.text)) >= LESSON_SHARE * len(terms):
            return hit
    return None


def _is_first(context: HookContext, cause: str) -> bool:
    """Whether the agent has not been asked for this cause yet. It counts as asked from now on."""
    if cause in context.conversation.asked:
        return False
    context.record(journal.ASKED, cause)
    return True
