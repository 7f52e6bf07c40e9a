from types import SimpleNamespace

import numpy as np
import pytest

from helix.index.embedding.calibration import REFERENCE_IDENTITY
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.vectors import HEADER, VectorFile, append_slots, keep_only, make_slots
from helix.index.keys import text_key

MODEL, DIMENSIONS = REFERENCE_IDENTITY, 384


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, DIMENSIONS)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def whole_keys(path):
    return [key for key in VectorFile(str(path)).refresh().keys.tolist() if key]


@pytest.fixture
def path(tmp_path):
    """A file with three texts: 1 has one passage, 2 has three, and 3 has one."""
    path = tmp_path / "embeddings.bin"
    slots = [make_slots(key, unit_vectors(parts, key)) for key, parts in ((1, 1), (2, 3), (3, 1))]
    append_slots(VectorFile(str(path)), MODEL, DIMENSIONS, slots)
    return path


def test_a_stored_vector_keeps_its_cosines(path):
    query = unit_vectors(1, 9)[0]
    stored = VectorFile(str(path)).refresh().cosines(np.arange(1, 4), query)
    assert stored == pytest.approx(unit_vectors(3, 2) @ query, abs=0.003)


def test_a_flipped_byte_loses_its_own_text_and_no_other(path):
    sound = path.read_bytes()
    slot_size = (len(sound) - HEADER.size) // 5
    for place in range(HEADER.size, len(sound), 3):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0x80]) + sound[place + 1 :])
        hit = (1, 2, 2, 2, 3)[(place - HEADER.size) // slot_size]
        assert whole_keys(path) == [key for key in (1, 2, 3) if key != hit]


def test_appending_after_a_torn_text_loses_nothing_more(path):
    sound = path.read_bytes()
    path.write_bytes(sound[: len(sound) * 6 // 10 + 50])
    follower = VectorFile(str(path)).refresh()
    again = [make_slots(2, unit_vectors(3, 2))]
    append_slots(VectorFile(str(path)), MODEL, DIMENSIONS, again)
    assert whole_keys(path) == [key for key in follower.refresh().keys.tolist() if key] == [1, 2]


def test_unwanted_texts_can_be_dropped(path):
    keep_only(VectorFile(str(path)), np.array([2], np.uint64))
    assert whole_keys(path) == [2]
    assert len(VectorFile(str(path)).refresh().slots) == 3


def test_another_models_vectors_replace_the_file(path):
    append_slots(VectorFile(str(path)), MODEL + 1, DIMENSIONS, [make_slots(4, unit_vectors(1))])
    assert whole_keys(path) == [4]


def test_the_nearest_rows_include_one_that_is_near_by_its_last_passage(reader, call):
    call("batch", entries=[{"text": f"text {n}"} for n in range(400)])
    model = SimpleNamespace(identity=MODEL, dimensions=DIMENSIONS)
    embedded, query = Embedded(reader.view()).refresh(model), unit_vectors(1, 999)
    for start in (0, 200):  # in two appends, which the join must follow
        vectors = {n: unit_vectors(1, n) for n in range(start, start + 200)}
        if start:
            vectors[321] = np.vstack((unit_vectors(2, 321), query))
        slots = [make_slots(text_key(f"text {n}"), found) for n, found in vectors.items()]
        append_slots(VectorFile(embedded.file.path), MODEL, DIMENSIONS, slots)
        assert len(embedded.refresh(model).waiting) == 200 - start
    assert 321 in embedded.nearest(query[0], reader.view().arrays.live, 5)
    assert embedded.cosines(np.array([321]), query[0]) == pytest.approx([1], abs=0.01)
    model.identity += 1
    assert len(embedded.refresh(model).waiting) == 400
