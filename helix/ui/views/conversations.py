"""The captured conversations, as their episodes."""

from collections import Counter

import numpy as np

from helix import clock
from helix.entry.entry import Entry
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.search import render
from helix.text.formatting import plural
from helix.ui.cards import card
from helix.ui.questions import Json, Question, paged
from helix.writer.change import Draft
from pipelines.capture.forgetting import going_with


def episodes(reader: Reader, question: Question) -> Json:
    """The episodes, the latest first. The page groups them by its own days."""
    view = reader.view()
    rows = np.array(view.rows(keys.EPISODES), np.intp)
    if question.before is not None:
        rows = rows[view.arrays["date"][rows] < clock.from_unix(question.before)]
    latest = rows[np.argsort(view.arrays["date"][rows], kind="stable")[::-1]].tolist()
    answer = paged(latest, question, lambda row: {"row": row})
    shown = load(view, (each["row"] for each in answer["items"]))
    return answer | {"items": [_episode(reader, found) for found in shown]}


def conversation(reader: Reader, question: Question) -> Json:
    """What forgetting a conversation would take."""
    entries = going_with(Draft(reader, reader.view(), masks=True), question.id)
    return {"extent": in_words(entries), "ids": [entry.id for entry in entries]}


def in_words(entries: list[Entry]) -> str:
    nouns = Counter(entry.kind.policy.noun for entry in entries)
    return " and ".join(plural(count, noun) for noun, count in sorted(nouns.items())) or "no entry"


def _episode(reader: Reader, found: Found) -> Json:
    entry = found.entry
    assert isinstance(entry.kind, Episode)
    return card(reader, found) | {
        "conversation": entry.conversation,
        "ended": clock.iso(clock.stamp(entry.date)),
        "branch": entry.branch,
        "conclusion": render.point_of(entry.kind),
    }
