"""What two sets of rows have in common: meaning, file and topic, each as a matrix."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from helix.index import keys
from helix.index.arrays import Mask, Rows
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.model import Vectors
from helix.index.view import View

NO_FILE = 0


class Similarity:
    """Compares rows of a view, until that changes. Only rows that are `embedded` have a cosine."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.vectors = Embedded(view).refresh()
        self.embedded: Mask = self.vectors.has_vector

    def cosines(self, rows: Rows, others: Rows) -> Vectors:
        return self.vectors.first_vectors(rows) @ self.vectors.first_vectors(others).T

    def same_file(self, rows: Rows, others: Rows) -> Mask:
        files = self._files[rows][:, None]
        same: Mask = (files == self._files[others]) & (files != NO_FILE)
        return same

    def same_topic(self, rows: Rows, others: Rows) -> Mask:
        topics = self.view.arrays["topic"]
        same: Mask = topics[rows][:, None] == topics[others]
        return same

    @cached_property
    def _files(self) -> NDArray[np.uint64]:
        files = np.full(self.view.size, NO_FILE, np.uint64)
        for path in self.view.listed(keys.FILE):
            key = keys.key_of(keys.FILE + path)
            files[self.view.rows(key)] = key
        return files
