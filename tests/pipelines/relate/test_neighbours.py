import numpy as np

from helix.entry.entry import Entry
from helix.index.embedding.calibration import REFERENCE_IDENTITY
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.vectors import append_slots, make_slots
from helix.index.keys import text_key
from pipelines.relate import by_meaning
from tests.support.spiral import put


def test_near_vectors_are_found_among_thousands(reader):
    """Each of 2,500 directions has a twin at a cosine of about 0.9."""
    dice = np.random.default_rng(5)
    centres = np.repeat(dice.normal(size=(2_500, 384)), 2, axis=0)
    vectors = (centres + dice.normal(size=centres.shape) / 3).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    texts = [f"note {number}" for number in range(len(vectors))]
    put(reader, [Entry("notes", text, 0) for text in texts])
    embedded = Embedded(reader.view())
    slots = (make_slots(text_key(t), v[None]) for t, v in zip(texts, vectors, strict=True))
    append_slots(embedded.file, REFERENCE_IDENTITY, 384, slots)

    embedded.refresh()
    found = [by_meaning(embedded, row) for row in range(len(texts))]

    assert all(other == row ^ 1 for row, near in enumerate(found) for other, _ in near)
    assert sum(map(len, found)) >= 0.98 * len(texts)
