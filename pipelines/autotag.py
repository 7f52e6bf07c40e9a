"""Give untagged entries a category, and the tags that the user gave to entries like them.

Where the vote of those entries is open, the language model may decide it, but only once it has
proved precise on entries of this store whose tags are known.
"""

import itertools
import re
from collections.abc import Iterator

import numpy as np
from msgspec import Struct, structs

from helix.clock import HOUR
from helix.disk.hashing import hash_text
from helix.disk.lookup import publish_lookup
from helix.home import LOG, VECTORS
from helix.index import keys
from helix.index.derived import TAGS
from helix.log.entry import Entry
from helix.render import gist
from pipelines.compute import Models, Step
from pipelines.job import Job, Workspace
from pipelines.llm.backend import about_notes
from pipelines.llm.ration import Ration, shuffled
from pipelines.nearness.kinship import Kinship
from pipelines.tagging.category import category_of
from pipelines.tagging.ledger import Example, Ledger, Trial, Verdict
from pipelines.tagging.vote import Examples, Vote

TRIALS = 30
LEAST_ANSWERS = 15  # among them
LEAST_PRECISION = 0.8
MOST_WRONG = round(TRIALS * (1 - LEAST_PRECISION))


class Question(Struct, frozen=True):
    model: str  # the identity that the answer must have
    entry_id: str
    text: str
    options: tuple[str, ...]


class Answer(Struct, frozen=True):
    model: str
    tag: str  # one of the options, or ""


class Tagger:
    """One run of the job. `untagged` has the row of each entry that may get tags, by id."""

    def __init__(self, workspace: Workspace) -> None:
        self.view = view = workspace.view
        self.ledger = Ledger(view.store)
        self._workspace = workspace
        self._kinship = Kinship(view)
        self.examples = Examples(self._kinship)
        rows = np.flatnonzero(view.arrays.ordinary & ~view.arrays.flagged(keys.TAGGED | keys.WEB))
        self.untagged = {view.id_at(row): row for row in rows[::-1].tolist()}
        self._seals = self._kinship.seals() ^ np.uint64(hash_text(str(self.examples.backing)))

    def vote(self) -> int:
        """Bring the verdicts up to date, newest first. Gives the number left for later."""
        verdicts = self.ledger.verdicts
        for entry_id, verdict in list(verdicts.items()):
            row = self.untagged.get(entry_id)
            if row is None or verdict.seal != self._seals[row]:
                del verdicts[entry_id]
        self._reopen_votes()
        waiting = [row for entry_id, row in self.untagged.items() if entry_id not in verdicts]
        rows = np.array(waiting, np.intp)
        embedded = self._kinship.embedded[rows]
        unvoted = ((row, Vote()) for row in rows[~embedded].tolist())
        votes = itertools.chain(self.examples.votes(rows[embedded]), unvoted)
        for done, (row, vote) in enumerate(votes, start=1):
            if entry := self.view.entry(row):
                verdicts[entry.id] = _verdict(entry, vote, int(self._seals[row]))
            if self._workspace.out_of_time():
                return len(rows) - done
        return 0

    def publish(self) -> None:
        self.ledger.save()
        table: dict[str, list[str]] = {}
        for entry_id, verdict in sorted(self.ledger.verdicts.items()):
            for tag in verdict.tags:
                table.setdefault(entry_id, []).append(tag)
                table.setdefault(keys.TAG + tag, []).append(entry_id)
        values = {key: " ".join(words) for key, words in table.items()}
        publish_lookup(self.view.store.file(TAGS), values)

    def _reopen_votes(self) -> None:
        """Drop the verdicts that an example's coming, going or changing may have changed."""
        verdicts, before = self.ledger.verdicts, self.ledger.examples
        rows = {self.view.id_at(row): row for row in self.examples.tags}
        now = {
            entry_id: Example(int(self._seals[row]), tuple(self.examples.tags[row]))
            for entry_id, row in rows.items()
        }
        withdrawn = {tag for key, old in before.items() if now.get(key) != old for tag in old.tags}
        for entry_id in [key for key, each in verdicts.items() if withdrawn & set(each.voted)]:
            del verdicts[entry_id]
        if added := [rows[key] for key, example in now.items() if before.get(key) != example]:
            ids = [key for key in verdicts if self._kinship.embedded[self.untagged[key]]]
            judged = np.array([self.untagged[key] for key in ids], np.intp)
            closest = self.examples.closest(judged, np.array(added))
            for entry_id, likeness in zip(ids, closest.tolist(), strict=True):
                if likeness >= verdicts[entry_id].reach:
                    del verdicts[entry_id]
        before.clear()
        before.update(now)


def plan_trials(tagger: Tagger, model: str) -> Iterator[Question]:
    """Open votes on tagged entries, until the model has passed or failed. None if too few."""
    trials = tagger.ledger.trials
    for entry_id in [key for key, trial in trials.items() if trial.model != model]:
        del trials[entry_id]
    if _is_decided(tagger):
        return
    votes = tagger.examples.votes(tagger.examples.rows[::-1])
    questions = (
        Question(model, entry.id, gist(entry), tuple(vote.options))
        for row, vote in votes
        if vote.options and (entry := tagger.view.entry(row)) and entry.id not in trials
    )
    wanted = TRIALS - len(trials)
    if len(chosen := list(itertools.islice(questions, wanted))) == wanted:
        yield from itertools.takewhile(lambda _: not _is_decided(tagger), chosen)


def plan(tagger: Tagger, model: str, now: int) -> Iterator[Question]:
    verdicts = tagger.ledger.verdicts
    undecided = [entry_id for entry_id, verdict in verdicts.items() if verdict.options]
    for entry_id in shuffled(undecided, now):
        if entry := tagger.view.get(entry_id):
            yield Question(model, entry_id, gist(entry), verdicts[entry_id].options)


def compute(models: Models, question: Question) -> Answer:
    asked = f"Which tag fits the note: {', '.join(question.options)} or none? Reply with one word."
    said = models.llm.complete(about_notes([question.text], asked, most_tokens=12)).text
    words = {word.strip(".:") for word in re.split(r"[\s,;!\"'`*]+", said.lower())}
    named = [tag for tag in question.options if tag.lower() in words]
    return Answer(models.llm.name, named[0] if len(named) == 1 and "none" not in words else "")


def fits(question: Question, answer: Answer) -> bool:
    return answer.model == question.model and answer.tag in ("", *question.options)


def commit_trial(tagger: Tagger, question: Question, answer: Answer) -> None:
    if entry := tagger.view.get(question.entry_id):
        right = answer.tag in entry.tags if answer.tag else None
        tagger.ledger.trials[entry.id] = Trial(answer.model, right)


def commit(tagger: Tagger, question: Question, answer: Answer) -> None:
    verdict = tagger.ledger.verdicts[question.entry_id]
    tags = (*verdict.tags, answer.tag) if answer.tag else verdict.tags
    tagger.ledger.verdicts[question.entry_id] = structs.replace(verdict, tags=tags, options=())


def autotag(workspace: Workspace) -> int:
    tagger = Tagger(workspace)
    backlog = tagger.vote()
    tagger.publish()
    ration = Ration(workspace, JOB.name)
    if ration.model and not backlog and any(v.options for v in tagger.ledger.verdicts.values()):
        for question, answer in ration.ask(STEP, plan_trials(tagger, ration.model)):
            commit_trial(tagger, question, answer)
        if _has_passed(tagger):
            questions = plan(tagger, ration.model, workspace.memory.now())
            for question, answer in ration.ask(STEP, questions):
                commit(tagger, question, answer)
        tagger.publish()
    return backlog


def _verdict(entry: Entry, vote: Vote, seal: int) -> Verdict:
    tags = filter(None, (category_of(entry.text, vote.category), *vote.tags))
    return Verdict(seal, tuple(tags), vote.reach, tuple(vote.shares), tuple(vote.options))


def _outcomes(tagger: Tagger) -> list[bool | None]:
    return [trial.right for trial in tagger.ledger.trials.values()]


def _is_decided(tagger: Tagger) -> bool:
    outcomes = _outcomes(tagger)
    return len(outcomes) >= TRIALS or outcomes.count(False) > MOST_WRONG


def _has_passed(tagger: Tagger) -> bool:
    outcomes = _outcomes(tagger)
    answers = len(outcomes) - outcomes.count(None)
    precise = outcomes.count(True) >= LEAST_PRECISION * answers
    return len(outcomes) >= TRIALS and answers >= LEAST_ANSWERS and precise


STEP = Step("autotag", Question, Answer, compute, fits)
JOB = Job("autotag", autotag, reads=(LOG, VECTORS), writes=(TAGS,), every=HOUR, rest_seconds=10.0)
