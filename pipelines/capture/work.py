"""Cut a conversation into pieces of work: from a request until the user turns to something else."""

import re
from collections.abc import Iterator

from msgspec import Struct

from helix.clients.exchange import Exchange
from helix.text.chatter import approves, assents, is_bare, is_routine, objects, subject_terms
from helix.text.explanations import explains, is_receipt
from helix.text.languages import is_foreign
from helix.text.prose import COLONS, QUESTION_MARKS, prose_length
from helix.text.subject import subject_words

READ_CHARACTERS = 3_000  # of each prompt and conclusion
MOST_EXCHANGES = 12
LEAST_REQUEST_TERMS = 3
LEAST_DECISION_WORDS = 8  # of its subject, which a pleasantry does not reach
# Of an exchange's terms, the share that the work has used already, for it to go on with that work.
FAMILIAR_IN_DISCUSSION = 0.15  # the agent has asked something, or has not begun to work
FAMILIAR = 0.35
FAMILIAR_AFTER_A_BREAK = 0.65  # a commit, a long pause, or edits to other files only
PROMPT_MARGIN = 0.2  # a prompt alone has few terms, which are familiar by chance more often
LONG_PAUSE_SECONDS = 2 * 3600
# With no edit and no word from the user, an answer must be this long to have settled something.
LEAST_ANSWER = 300
LEAST_FINDING = 80  # if the agent looked for it, or gives a reason

_AGREES = re.compile(
    r"(?:yes|yeah|yep|right|exactly|correct|agreed|almost|close|but|and|actually|still|that|it)\b",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile(f"[{''.join(QUESTION_MARKS)}]")
_ASKS = re.compile(
    rf"\A(?:what|why|how|where|which|when|is|are|does|question)\b|{_QUESTION_MARK.pattern}\s*\Z",
    re.IGNORECASE,
)
_TURNS_AWAY = re.compile(
    r"\b(?:unrelated|separately|something else|moving on|switching (?:gears|topics?)"
    r"|(?:different|another|new|next|separate) (?:thing|topic|task|issue|question|problem|bug))\b",
    re.IGNORECASE,
)
_SETTLES = re.compile(
    r"\b(?:because|cause[sd]?|so|since|instead|decided|agreed|must|never|always|do not)\b",
    re.IGNORECASE,
)
_SHIPPED = re.compile(r"\b(?:committed|pushed|commit message)\b", re.IGNORECASE)
_DEAD_END = re.compile(
    r"\b(?:(?:could ?n[o']t|can ?[n']o?t|unable to|did ?n[o']t) (?:find|tell|determine|reproduce)"
    r"|not sure|do ?n[o']t know|no idea)\b",
    re.IGNORECASE,
)


class Work(Struct):
    """A run of exchanges on one subject, with the terms that they use."""

    exchanges: list[Exchange]
    terms: frozenset[str]
    before: Exchange | None = None  # the one that its first prompt answers
    earlier_request: str = ""  # the last prompt before it that named a subject

    @property
    def ending(self) -> Exchange | None:
        """The last exchange that concluded anything. "Committed." does not."""
        return next(filter(_concludes, reversed(self.exchanges)), None)

    @property
    def has_settled_something(self) -> bool:
        if (ending := self.ending) is None:
            return False
        if any(map(_is_decided, self.exchanges)) or self._has_acted_on_a_reason():
            return True
        answer = ending.conclusion
        if len(self.terms) < LEAST_REQUEST_TERMS and prose_length(answer) < LEAST_FINDING:
            return False
        if any(each.edits for each in self.exchanges) or any(map(_overrules, self.exchanges[1:])):
            return True
        asked = self.exchanges[: self.exchanges.index(ending) + 1]
        only_asks = answer.endswith(QUESTION_MARKS) and not explains(answer)
        if prose_length(answer) < 2 * LEAST_ANSWER and (only_asks or _DEAD_END.search(answer)):
            return False
        was_discussed = len(asked) > 1 or any(each.remarks or each.has_acted for each in asked)
        is_finding = was_discussed or _settles(answer)
        return prose_length(answer) >= (LEAST_FINDING if is_finding else LEAST_ANSWER)

    def _has_acted_on_a_reason(self) -> bool:
        """Whether a receipt ends work that was explained, as a fix by a command may."""
        is_done = any(each.has_acted and is_receipt(each.conclusion) for each in self.exchanges)
        prose = (text for each in self.exchanges for text in each.prose)
        return is_done and any(map(explains, prose))


def cut(exchanges: list[Exchange]) -> list[Work]:
    """The pieces of work, in the order of their beginnings. Each lies within one thread."""
    threads: dict[int, list[Exchange]] = {}
    for exchange in exchanges:
        threads.setdefault(exchange.thread, []).append(exchange)
    works = (work for thread in threads.values() for work in _cut_thread(thread))
    return sorted(works, key=lambda work: work.exchanges[0].offset)


def _cut_thread(exchanges: list[Exchange]) -> Iterator[Work]:
    work: Work | None = None
    before, request = None, ""
    for exchange in exchanges:
        if exchange.is_command and not (exchange.conclusion or exchange.has_acted):
            continue  # the client answered it, as it does /clear
        prompt = exchange.prompt[:READ_CHARACTERS] if exchange.is_users else ""
        said = subject_terms(prompt)
        terms = said | subject_terms(exchange.conclusion[:READ_CHARACTERS])
        if work and _goes_on(work, exchange, said, terms):
            work.exchanges.append(exchange)
            work.terms |= terms
        elif exchange is exchanges[-1] and not (exchange.conclusion or exchange.plans):
            break  # until it has its answer, it cannot be told where it belongs
        elif exchange.is_users:
            if work:
                yield work
            work = None if _is_chore(exchange) else Work([exchange], terms, before, request)
        before = exchange
        if not (is_bare(prompt) or is_routine(prompt)):
            request = exchange.prompt
    if work:
        yield work


def _goes_on(work: Work, exchange: Exchange, said: frozenset[str], terms: frozenset[str]) -> bool:
    """Whether an exchange continues the work. `said` has its prompt's terms, `terms` all."""
    if not exchange.is_users:
        return _adds_to(work, exchange, terms)
    if _is_chore(exchange):
        return True
    if len(work.exchanges) >= MOST_EXCHANGES or _TURNS_AWAY.search(exchange.prompt[:80]):
        return False
    last = work.exchanges[-1]
    has_edits = any(each.edits for each in work.exchanges)
    if exchange.edits and _is_finished(work) and approves(exchange.prompt):
        return False  # the next piece of work must not take the place of this one's conclusion
    if objects(exchange.prompt):
        return True
    if has_edits and not exchange.edits and _ASKS.search(exchange.prompt[:READ_CHARACTERS]):
        return False  # the answer to an aside must not take the place of the work's conclusion
    is_short = subject_words(exchange.prompt[:READ_CHARACTERS]) < LEAST_REQUEST_TERMS
    is_reply = is_short or (_AGREES.match(exchange.prompt) and not _is_elsewhere(work, exchange))
    if is_reply and not (exchange.is_command or last.commits):
        return True
    is_open = _QUESTION_MARK.search(last.conclusion[-200:]) or not last.has_acted
    if _follows_a_break(work, exchange):
        least = FAMILIAR_AFTER_A_BREAK
    elif is_open and not _ASKS.search(exchange.prompt[:200]):
        least = FAMILIAR_IN_DISCUSSION
    else:
        least = FAMILIAR
    return _share(terms, work.terms) >= least or _share(said, work.terms) >= least + PROMPT_MARGIN


def _is_finished(work: Work) -> bool:
    """Whether the work's last edits were followed by a conclusion."""
    edited = [exchange for exchange in work.exchanges if exchange.edits]
    return bool(edited and edited[-1].conclusion)


def _adds_to(work: Work, timed: Exchange, terms: frozenset[str]) -> bool:
    """Whether a turn that no user began has news of this work, unlike most that a timer begins."""
    has_news = timed.edits or timed.remarks or prose_length(timed.conclusion) >= LEAST_ANSWER
    has_room = len(work.exchanges) < MOST_EXCHANGES
    return bool(has_news) and has_room and _share(terms, work.terms) >= FAMILIAR


def _follows_a_break(work: Work, exchange: Exchange) -> bool:
    last = work.exchanges[-1]
    pause = exchange.began - last.ended if exchange.began and last.ended else 0
    is_over = bool(last.commits) or pause >= LONG_PAUSE_SECONDS
    return is_over or exchange.is_command or _is_elsewhere(work, exchange)


def _is_elsewhere(work: Work, exchange: Exchange) -> bool:
    """Whether an exchange edits only files that the work has not."""
    before = {edit.path for each in work.exchanges for edit in each.edits}
    return bool(before and exchange.edits) and before.isdisjoint(e.path for e in exchange.edits)


def _share(terms: frozenset[str], known: frozenset[str]) -> float:
    return len(terms & known) / max(1, len(terms))


def _is_chore(exchange: Exchange) -> bool:
    if exchange.edits or exchange.remarks or exchange.plans or objects(exchange.prompt):
        return False
    is_brief = prose_length(exchange.conclusion) < 2 * LEAST_ANSWER  # unlike a review's findings
    return bool(exchange.commits) or (is_brief and is_routine(exchange.prompt[:READ_CHARACTERS]))


def _is_decided(exchange: Exchange) -> bool:
    """Whether the user approved a plan, or answered a question in words of their own."""
    answers = (remark for remark in exchange.remarks if remark.question and remark.is_typed)
    return bool(exchange.plans) or any(not is_bare(answer.text) for answer in answers)


def _overrules(exchange: Exchange) -> bool:
    """Whether the user objects with a reason, which settles a matter: "no, we always…"."""
    prompt = exchange.prompt[:READ_CHARACTERS]
    return objects(prompt) and _settles(prompt)


def _settles(text: str) -> bool:
    """Whether a text gives a reason or lays something down. In another language, any may."""
    return bool(_SETTLES.search(text)) or (is_foreign(text) and not is_routine(text))


def _concludes(exchange: Exchange) -> bool:
    """Whether an exchange ends in a conclusion.

    A bare "yes" may be answered with the decision, but not with a commit or a pleasantry.
    """
    said = exchange.conclusion
    if exchange.plans:
        return True
    if not said or said.endswith(COLONS) or (not exchange.edits and _SHIPPED.search(said[:80])):
        return False
    is_decision = not exchange.has_acted and prose_length(said) >= LEAST_FINDING
    return not _is_chore(exchange) or (is_decision and _is_assented_to(exchange))


def _is_assented_to(exchange: Exchange) -> bool:
    """Whether the prompt is a bare "yes". In other languages the reply tells it from thanks."""
    prompt, reply = exchange.prompt[:READ_CHARACTERS], exchange.conclusion[:READ_CHARACTERS]
    if is_foreign(reply) and is_bare(prompt):
        return explains(reply) and subject_words(reply) >= LEAST_DECISION_WORDS
    return assents(prompt)
