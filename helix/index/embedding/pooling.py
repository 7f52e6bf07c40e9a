"""The ways to make one vector of a passage's token states, by sentence-transformers' names."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Each takes the states and the place of the first one that counts. A sum serves for a mean, since
# the result is scaled to unit length.
POOLINGS: dict[str, Callable[[Vectors, int], Vectors]] = {
    "cls": lambda states, start: states[start],
    "lasttoken": lambda states, _: states[-1],
    "max": lambda states, start: states[start:].max(axis=0),
    "mean": lambda states, start: states[start:].sum(axis=0),
    "mean_sqrt_len_tokens": lambda states, start: states[start:].sum(axis=0),
    "weightedmean": lambda states, start: (
        np.arange(start + 1, len(states) + 1, dtype=np.float32) @ states[start:]
    ),
}


def unit(vector: Vectors) -> Vectors:
    scaled: Vectors = vector / (np.linalg.norm(vector) or 1)
    return scaled
