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
from helix.entry.entry import Entry
from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.derived import TAGS, Tagging, TaggingCursor
from helix.index.embedding.embedded import Embedded
from helix.search.render import gist
from helix.store.layout import LOG, VECTORS
from helix.text.categories import category_of
from helix.text.hashing import hash_text
from pipelines.autotag.vote import Examples, Vote
from pipelines.models.backend import about_notes
from pipelines.runtime.budget import Budget, shuffled
from pipelines.runtime.compute import Models, Step
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

TRIALS = 30
LEAST_ANSWERS = 15  # among them
LEAST_PRECISION = 0.8
MOST_WRONG = round(TRIALS * (1 - LEAST_PRECISION))


class TagQuestion(Struct, frozen=True):
    model: str  # the identity that the answer must have
    entry_id: str
    text: str
    options: tuple[str, ...]


class TagAnswer(Struct, frozen=True):
    model: str
    tag: str  # one of the options, or ""


class Tagger:
    """One run of the job. `untagged` has the row of each entry that may get tags, by id."""

    def __init__(self, workspace: Workspace) -> None:
        self.view = view = workspace.view
        table = view.derived.table(TAGS)
        self.taggings, self.cursor = table.all(), table.cursor or TaggingCursor()
        self._workspace = workspace
        self._embedded = Embedded(view).refresh()
        self.examples = Examples(self._embedded)
        needs_none = view.arrays.flagged(keys.TAGGED) | view.arrays.having(Trait.QUOTED)
        rows = np.flatnonzero(view.arrays.searchable & ~needs_none)
        self.untagged = {view.id_at(row): row for row in rows[::-1].tolist()}
        backing = np.uint64(hash_text(str(self.examples.backing)))  # every vote rests on it too
        self._contents = self._embedded.content_hashes() ^ backing

    def vote(self) -> int:
        """Bring the taggings up to date, newest first. Gives the number left for later."""
        taggings = self.taggings
        for entry_id, tagging in list(taggings.items()):
            row = self.untagged.get(entry_id)
            if row is None or tagging.content != self._contents[row]:
                del taggings[entry_id]
        self._reopen_votes()
        waiting = [row for entry_id, row in self.untagged.items() if entry_id not in taggings]
        rows = np.array(waiting, np.intp)
        embedded = self._embedded.has_vector[rows]
        unvoted = ((row, self.examples.no_vote) for row in rows[~embedded].tolist())
        votes = itertools.chain(self.examples.votes(rows[embedded]), unvoted)
        for done, (row, vote) in enumerate(votes, start=1):
            if entry := self.view.entry(row):
                taggings[entry.id] = _tagging(entry, vote, int(self._contents[row]))
            if self._workspace.out_of_time():
                return len(rows) - done
        return 0

    def publish(self) -> None:
        TAGS.publish(self.view.store, self.taggings, self.cursor)

    def _reopen_votes(self) -> None:
        """Drop the taggings that an example's coming, going or changing may have changed."""
        taggings, before = self.taggings, self.cursor.examples
        rows = {self.view.id_at(row): row for row in self.examples.tags}
        now = {
            entry_id: Tagging(int(self._contents[row]), tuple(self.examples.tags[row]))
            for entry_id, row in rows.items()
        }
        withdrawn = {tag for key, old in before.items() if now.get(key) != old for tag in old.tags}
        for entry_id in [key for key, each in taggings.items() if withdrawn & set(each.voted)]:
            del taggings[entry_id]
        if added := [rows[key] for key, example in now.items() if before.get(key) != example]:
            has_vector = self._embedded.has_vector
            ids = [key for key in taggings if has_vector[self.untagged[key]]]
            judged = np.array([self.untagged[key] for key in ids], np.intp)
            closest = self.examples.closest(judged, np.array(added))
            for entry_id, similarity in zip(ids, closest.tolist(), strict=True):
                if similarity >= taggings[entry_id].reach:
                    del taggings[entry_id]
        before.clear()
        before.update(now)


def plan_trials(tagger: Tagger, model: str) -> Iterator[TagQuestion]:
    """Ask open votes on tagged entries, if there are enough, until the model passes or fails."""
    if tagger.cursor.model != model:
        tagger.cursor.model, tagger.cursor.trials = model, {}
    trials = tagger.cursor.trials
    if _is_decided(tagger):
        return
    votes = tagger.examples.votes(tagger.examples.rows[::-1])
    questions = []
    for row, vote in votes:
        entry = tagger.view.entry(row) if vote.options else None
        if entry and entry.id not in trials:
            questions.append(TagQuestion(model, entry.id, gist(entry), tuple(vote.options)))
        if len(questions) + len(trials) == TRIALS:
            yield from itertools.takewhile(lambda _: not _is_decided(tagger), questions)
            return


def plan(tagger: Tagger, model: str, now: int) -> Iterator[TagQuestion]:
    taggings = tagger.taggings
    undecided = [entry_id for entry_id, tagging in taggings.items() if tagging.options]
    for entry_id in shuffled(undecided, now):
        if entry := tagger.view.get(entry_id):
            yield TagQuestion(model, entry_id, gist(entry), taggings[entry_id].options)


def compute(models: Models, question: TagQuestion) -> TagAnswer:
    asked = f"Which tag fits the note: {', '.join(question.options)} or none? Reply with one word."
    said = models.llm.complete(about_notes([question.text], asked, most_tokens=12)).text
    words = {word.strip(".:") for word in re.split(r"[\s,;!\"'`*]+", said.lower())}
    named = [tag for tag in question.options if tag.lower() in words]
    return TagAnswer(models.llm.name, named[0] if len(named) == 1 and "none" not in words else "")


def fits(question: TagQuestion, answer: TagAnswer) -> bool:
    return answer.model == question.model and answer.tag in ("", *question.options)


def commit_trial(tagger: Tagger, question: TagQuestion, answer: TagAnswer) -> None:
    if entry := tagger.view.get(question.entry_id):
        right = answer.tag in entry.tags if answer.tag else None
        tagger.cursor.trials[entry.id] = right


def commit(tagger: Tagger, question: TagQuestion, answer: TagAnswer) -> None:
    tagging = tagger.taggings[question.entry_id]
    tags = (*tagging.tags, answer.tag) if answer.tag else tagging.tags
    tagger.taggings[question.entry_id] = structs.replace(tagging, tags=tags, options=())


def autotag(workspace: Workspace) -> int:
    tagger = Tagger(workspace)
    backlog = tagger.vote()
    tagger.publish()
    budget = Budget(workspace, JOB.name)
    if budget.model and not backlog and any(v.options for v in tagger.taggings.values()):
        for question, answer in budget.ask(STEP, plan_trials(tagger, budget.model)):
            commit_trial(tagger, question, answer)
        if _has_passed(tagger):
            questions = plan(tagger, budget.model, workspace.reader.now())
            for question, answer in budget.ask(STEP, questions):
                commit(tagger, question, answer)
        tagger.publish()
    return backlog


def _tagging(entry: Entry, vote: Vote, content: int) -> Tagging:
    tags = filter(None, (category_of(entry.text, vote.category), *vote.tags))
    return Tagging(content, tuple(tags), vote.reach, tuple(vote.shares), tuple(vote.options))


def _outcomes(tagger: Tagger) -> list[bool | None]:
    return list(tagger.cursor.trials.values())


def _is_decided(tagger: Tagger) -> bool:
    outcomes = _outcomes(tagger)
    return len(outcomes) >= TRIALS or outcomes.count(False) > MOST_WRONG


def _has_passed(tagger: Tagger) -> bool:
    outcomes = _outcomes(tagger)
    answers = len(outcomes) - outcomes.count(None)
    precise = outcomes.count(True) >= LEAST_PRECISION * answers
    return len(outcomes) >= TRIALS and answers >= LEAST_ANSWERS and precise


STEP = Step("autotag", TagQuestion, TagAnswer, compute, fits)
JOB = Job(
    "autotag",
    autotag,
    queue="model",
    yields_to=AFTER_EMBEDDING,
    reads=(LOG, VECTORS),
    writes=(TAGS.name,),
    every=HOUR,
    min_interval=10.0,
)
