import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from helix.index.embedding.model import Embedder
from helix.index.embedding.record import read_record
from helix.store.config import Embedding

TEXT = "why do refunds round down"


@pytest.fixture
def record(tmp_path, monkeypatch):
    """The real model, with a cache of this test's own."""
    found = read_record(Embedding().model)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return found


def test_shared_weights_are_mapped_and_give_the_very_same_vectors(record, tmp_path):
    shared = Embedder(record)
    [weights] = tmp_path.rglob("weights.bin")
    assert sys.platform != "linux" or str(weights) in Path("/proc/self/maps").read_text()
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()  # so that nothing can be kept there
    assert np.array_equal(Embedder(record).embed_query(TEXT), shared.embed_query(TEXT))


@pytest.mark.parametrize("zeroed", [False, True], ids=["cut short", "zeroed"])
@pytest.mark.parametrize("name", ["weights.bin", "graph.onnx"])
def test_a_damaged_copy_is_made_again(record, tmp_path, name, zeroed):
    expected = Embedder(record).embed_query(TEXT)
    [path] = tmp_path.rglob(name)
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(data[: len(data) // 2].ljust(len(data) * zeroed, b"\0"))
    assert np.array_equal(Embedder(record).embed_query(TEXT), expected)
    assert path.stat().st_size == len(data)
