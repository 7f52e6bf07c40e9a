"""What two sets of rows have in common: meaning, file and topic, each as a matrix."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from helix.embedding.embedded import NO_SLOT, Embedded
from helix.embedding.model import Vectors
from helix.index import keys
from helix.index.arrays import Mask, Rows
from helix.index.view import View

NO_FILE = 0


class Kinship:
    """Valid until the view changes. Only rows that are `embedded` have a cosine."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._vectors = Embedded(view).refresh()
        self.embedded: Mask = self._vectors.slots != NO_SLOT

    def cosines(self, rows: Rows, others: Rows) -> Vectors:
        return self._vectors.first_vectors(rows) @ self._vectors.first_vectors(others).T

    def same_file(self, rows: Rows, others: Rows) -> Mask:
        files = self._files[rows][:, None]
        same: Mask = (files == self._files[others]) & (files != NO_FILE)
        return same

    def same_topic(self, rows: Rows, others: Rows) -> Mask:
        topics = self.view.arrays["topic"]
        same: Mask = topics[rows][:, None] == topics[others]
        return same

    def seals(self) -> NDArray[np.uint64]:
        """For each row, a number that changes when its kinship to others may have."""
        model = self.embedded * np.uint64(self._vectors.file.model)
        arrays = self.view.arrays
        seals: NDArray[np.uint64] = arrays["text"] ^ arrays["topic"] ^ self._files ^ model
        return seals

    @cached_property
    def _files(self) -> NDArray[np.uint64]:
        files = np.full(self.view.size, NO_FILE, np.uint64)
        for path in self.view.listed(keys.FILE):
            key = keys.key_of(keys.FILE + path)
            files[self.view.rows(key)] = key
        return files
