"""A query's cosines: from the published vectors, and from a few embedded on the spot."""

import numpy as np

from helix.clock import HOUR
from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.arrays import Mask, Rows
from helix.index.embedding.embedded import NO_SLOT, Embedded
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.model import Embedder, Vectors
from helix.index.view import View

# A longer backlog is the workers' to embed: a reader would only slow them, and itself.
MOST_WAITING = 48
OWN_VECTORS = 256
LONGEST_OWN_TEXT = 2_000
CHARACTERS_PER_SEARCH = 4_000  # a tenth of a second or so; the next search goes on from there


class QueryEmbedder:
    """A reader's use of the model: for queries, and for entries that still wait for a worker."""

    def __init__(self, loader: ModelLoader) -> None:
        self.loader = loader
        self._embedded: dict[View, Embedded] = {}
        self._own: dict[int, Vectors] = {}  # by text key, the oldest first
        self._model: Embedder | None = None
        self._last: tuple[Embedder, str, Vectors] | None = None

    def model(self, wait: bool = True) -> Embedder | None:
        model = self.loader.get(wait)
        if model is not self._model:
            self._model = model
            self._own.clear()
        return model

    def embed_query(self, model: Embedder, text: str) -> Vectors:
        """The last one is remembered: a prompt is matched with notes, and then with episodes."""
        if self._last is None or self._last[:2] != (model, text):
            self._last = model, text, model.embed_query(text)
        return self._last[2]

    def embed_entry(self, model: Embedder, text: str) -> Vectors:
        """Embed an entry's text, and use the result until the workers publish theirs."""
        key = keys.text_key(text)
        if key not in self._own:
            if len(self._own) >= OWN_VECTORS:
                del self._own[next(iter(self._own))]
            self._own[key] = model.embed_passages(text[:LONGEST_OWN_TEXT])
        return self._own[key]

    def entry_as_query(self, model: Embedder, text: str) -> Vectors:
        """The vector with which to search for entries like this one."""
        passages, usage = self.embed_entry(model, text), model.record.usage
        is_symmetric = usage.query_prefix == usage.passage_prefix
        return passages[0] if is_symmetric else model.embed_query(text)

    def embedded(self, model: Embedder, view: View) -> Embedded:
        """A view's published vectors, caught up."""
        if view not in self._embedded:
            self._embedded[view] = Embedded(view)
        return self._embedded[view].refresh(model)

    def against(self, model: Embedder, view: View, query: Vectors) -> "VectorQuery":
        embedded = self.embedded(model, view)
        waiting, urgent = embedded.waiting[-OWN_VECTORS:], _urgent(view, embedded.waiting)
        own: dict[int, Vectors] = {}
        for row, key in zip(waiting.tolist(), view.arrays["text"][waiting].tolist(), strict=True):
            if key in self._own:
                own[row] = self._own[key]
        budget = CHARACTERS_PER_SEARCH
        for row in reversed(urgent):
            if budget > 0 and row not in own and (entry := view.entry(row)):
                own[row] = self.embed_entry(model, entry.text)
                budget -= len(entry.text)
        return VectorQuery(embedded, own, query)


def _urgent(view: View, waiting: Rows) -> list[int]:
    """All of a short backlog. Of a long one, the few entries just stored on purpose."""
    if len(waiting) > MOST_WAITING:
        arrays = view.arrays
        waiting = waiting[~arrays.having(Trait.BULK)[waiting]]
        waiting = waiting[arrays["date"][waiting] >= arrays["date"].max() - HOUR]
    return list(waiting.tolist()) if len(waiting) <= MOST_WAITING else []


class VectorQuery:
    """One query against the vectors of one view."""

    def __init__(self, embedded: Embedded, own: dict[int, Vectors], query: Vectors) -> None:
        self._embedded = embedded
        self._own = own
        self.query = query
        self.calibration = embedded.calibration
        self.unembedded = len(embedded.waiting) - len(own)

    def nearest(self, allowed: Mask, count: int) -> Rows:
        own = np.fromiter(self._own, np.intp)
        published = self._embedded.nearest(self.query, allowed, count)
        return np.concatenate((published, own[allowed[own]]))

    def cosines(self, rows: Rows) -> Vectors:
        """NaN for a row with no vector."""
        cosines = self._embedded.cosines(rows, self.query)
        if self._own:
            for place in np.flatnonzero(np.isnan(cosines)).tolist():
                if (passages := self._own.get(int(rows[place]))) is not None and passages.any():
                    cosines[place] = self.calibration.of_query(passages @ self.query).max()
        return cosines

    def vectors(self, rows: list[int]) -> Vectors:
        """The vector of each row's first passage, or zeros if it has none."""
        vectors = np.zeros((len(rows), len(self.query)), np.float32)
        wanted = np.array(rows, np.intp)
        if (published := self._embedded.slots[wanted] != NO_SLOT).any():
            vectors[published] = self._embedded.first_vectors(wanted[published])
        for place, row in enumerate(rows):
            if row in self._own:
                vectors[place] = self._own[row][0]
        return vectors
