"""Join a view's rows to their vectors, and find the rows nearest to a query."""

import numpy as np
from numpy.typing import NDArray

from helix.index.arrays import Mask, Rows
from helix.index.embedding.calibration import REFERENCE, known_calibration
from helix.index.embedding.model import Embedder, Vectors
from helix.index.embedding.vectors import NO_KEY, VectorFile, sign_bits
from helix.index.view import View
from helix.store.layout import VECTORS

NO_SLOT = -1
FAR = np.iinfo(np.uint16).max


class Embedded:
    """A view's rows with their vectors. Both only grow, so `refresh` joins just the new ones.

    The cosines that it gives are calibrated.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.file = VectorFile(view.store.file(VECTORS))
        self.slots: NDArray[np.intp] = np.zeros(0, np.intp)  # each row's first slot
        self.calibration = REFERENCE
        self._generations = (-1, -1)
        self._seen: tuple[object, ...] = (None, None)
        self._joined_slots = 0
        self.waiting: Rows = self.slots  # the live rows with no vector yet
        self._later_slots: Rows = self.slots  # passages after a text's first
        self._their_firsts: Rows = self.slots

    def refresh(self, model: Embedder | None = None) -> "Embedded":
        """With `model`, the vectors of any other model count as missing.

        So do those of a model that has not been calibrated, since their cosines would mislead.
        """
        self.file.refresh()
        header = (self.file.model, self.file.dimensions)  # it has no checksum
        wanted = (model.identity, model.dimensions) if model else header
        calibration = known_calibration(wanted[0])
        self.calibration = calibration or REFERENCE
        usable = calibration is not None and header == wanted
        generations = (self.view.generation, self.file.generation if usable else -1)
        arrays = self.view.arrays
        unchanged = arrays is self._seen[0] and self.file.keys is self._seen[1]
        if generations != self._generations:
            self._generations, self.slots, self._joined_slots = generations, self.slots[:0], 0
        elif unchanged:
            return self
        self._seen = (arrays, self.file.keys)
        self._join(usable)
        self.waiting = np.flatnonzero(arrays.live & (self.slots == NO_SLOT))
        return self

    @property
    def has_vector(self) -> Mask:
        """Not so for a row that waits, or whose text the model cannot read."""
        return self.are_read(np.arange(len(self.slots)))

    def are_read(self, rows: Rows) -> Mask:
        slots = self.slots[rows]
        found: Mask = slots != NO_SLOT
        found[found] = self.file.slots["scale"][slots[found]] > 0
        return found

    def content_hashes(self) -> NDArray[np.uint64]:
        """Each row's content hash, which here also changes when it gets a vector or a new one."""
        model = (self.slots != NO_SLOT) * np.uint64(self.file.model ^ self.calibration.key)
        hashes: NDArray[np.uint64] = self.view.arrays["content"] ^ model
        return hashes

    def first_vectors(self, rows: Rows) -> Vectors:
        """The vector of each row's first passage. Every row must have one."""
        return self.file.decoded(self.slots[rows])

    def between(self, rows: Rows, others: Rows) -> Vectors:
        """The cosine of each row's first passage with that of each of the others."""
        return self.calibration.of_entries(self.first_vectors(rows) @ self.first_vectors(others).T)

    def pairwise(self, rows: Rows, others: Rows, **bonuses: float) -> tuple[Vectors, Vectors]:
        """Two matrices: the cosines, and those with a bonus for each column that two rows share."""
        cosines = self.between(rows, others)
        closeness = cosines.copy()
        for name, bonus in bonuses.items():
            ours, theirs = self.view.arrays[name][rows][:, None], self.view.arrays[name][others]
            closeness += np.float32(bonus) * ((ours == theirs) & (ours != 0))
        return cosines, closeness

    def nearest(self, query: Vectors, allowed: Mask, count: int) -> Rows:
        """About `count` of the allowed rows that are likely to be the nearest, in no order."""
        if not len(self.file.keys) or self._generations[1] < 0:
            return self.slots[:0]
        by_slot = np.zeros(len(self.file.keys) + 1, np.uint16)
        for signs, word in zip(self.file.signs, sign_bits(query[None])[0], strict=True):
            by_slot[:-1] += np.bitwise_count(signs ^ word)
        by_slot[NO_SLOT] = FAR
        np.minimum.at(by_slot, self._their_firsts, by_slot[self._later_slots])
        distances = by_slot.take(self.slots).astype(np.int32)  # which numpy partitions far faster
        distances[~allowed] = FAR
        reach = FAR if count >= len(distances) else np.partition(distances, count)[count]
        return np.flatnonzero(distances <= min(reach, FAR - 1))[: 4 * count]

    def cosines(self, rows: Rows, query: Vectors) -> Vectors:
        """Each row's best cosine over its passages, or NaN if it has no vector."""
        cosines = np.full(len(rows), np.nan, np.float32)
        present = self.are_read(rows)
        if len(slots := self.slots[rows[present]]):
            parts = self.file.parts[slots].astype(np.intp)
            starts = np.cumsum(parts) - parts
            passages = np.repeat(slots - starts, parts) + np.arange(parts.sum())
            cosines[present] = np.maximum.reduceat(self.file.cosines(passages, query), starts)
        return self.calibration.of_query(cosines)

    def _join(self, usable: bool) -> None:
        texts, keys = self.view.arrays["text"], self.file.keys
        known = min(len(self.slots), len(texts))
        self.slots = np.concatenate((self.slots[:known], np.full(len(texts) - known, NO_SLOT)))
        if not usable:
            return
        self._match(np.flatnonzero(self.slots[:known] == NO_SLOT), self._joined_slots)
        self._match(np.arange(known, len(texts)), 0)
        keyed = np.flatnonzero(keys[self._joined_slots :] != NO_KEY)
        self._joined_slots += int(keyed[-1]) + 1 if len(keyed) else 0
        long = np.flatnonzero(self.file.parts > 1)
        more = self.file.parts[long].astype(np.intp) - 1
        self._their_firsts = np.repeat(long, more)
        steps = np.arange(more.sum()) - np.repeat(np.cumsum(more) - more, more) + 1
        self._later_slots = self._their_firsts + steps

    def _match(self, rows: Rows, first_slot: int) -> None:
        keys = self.file.keys[first_slot:]
        if not (len(rows) and len(keys)):
            return
        texts, numbers = np.unique(self.view.arrays["text"][rows], return_inverse=True)
        places = np.minimum(np.searchsorted(texts, keys), len(texts) - 1)
        hits = np.flatnonzero(texts[places] == keys)
        slot_of_text = np.full(len(texts), NO_SLOT)
        slot_of_text[places[hits]] = hits + first_slot
        self.slots[rows] = slot_of_text[numbers]
