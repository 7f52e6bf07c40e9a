"""The real MLX, on whatever device it has here."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from helix.doctor.models import check_embedding_model
from helix.errors import HelixError
from helix.index import hub
from helix.index.embedding.embedded import Embedded
from helix.index.embedding.model import Embedder
from helix.index.embedding.record import read_record
from helix.store.config import Embedding
from pipelines.models.batch_embedding import MlxEmbedder
from tests.support.embedding_models import POOLING, model_folder
from tests.support.processes import helix, helix_bg, wait_for

pytestmark = pytest.mark.skipif(not find_spec("mlx"), reason="needs MLX")

TEXTS = [
    "Mail is retried three times",
    "Amounts are kept in cents, because floats lose pennies when orders are summed",
    "Deploys happen on Tuesdays. " * 60,
    "Ветки называем по номеру задачи",
]


def cosines(reader):
    """Of each published vector with onnxruntime's."""
    view, model = reader.refresh().view(), Embedder(read_record(Embedding().model))
    embedded = Embedded(view).refresh(model)
    if len(embedded.waiting):
        return None
    ours = embedded.first_vectors(np.arange(view.size))
    return [v @ model.embed_passages(e.text)[0] for v, e in zip(ours, view.entries(), strict=True)]


def test_through_the_queue_mlx_embeds_beside_onnxruntimes_vectors(call, reader, monkeypatch):
    call("store", text="Fonts are subset at build time", terse=True)
    helix("config", "embedding.provider", "cpu")
    helix_bg("one-shot")
    helix("config", "embedding.provider", "mlx")
    call("batch", entries=[{"text": text} for text in TEXTS])
    monkeypatch.delenv("HELIX_AUTOSTART")
    helix("store", "This write starts the daemon", "--terse")
    first, *others, unread, _ = wait_for(lambda: cosines(reader), 200)
    assert first > 0.999 and all(0.97 < each < 0.999 for each in others) and unread == 0
    assert (
        "cents" in call("search", query="rounding of money", mode="semantic").entries[0].entry.text
    )
    assert "with MLX, on" in list(check_embedding_model(reader))[1].message


def test_if_mlx_fails_the_job_goes_on_and_the_doctor_says_why(call, reader, tmp_path):
    folder = tmp_path / "all-MiniLM-L6-v2"
    folder.mkdir()
    for path in map(Path, hub.model_files(Embedding().model)):
        (folder / path.name).symlink_to(path)
    (folder / "config.json").symlink_to(f"{hub.mlx_folder(Embedding().model)}/config.json")
    (folder / "model.safetensors").write_bytes(b"cut short")
    helix("config", "embedding.model", folder)
    helix("config", "embedding.provider", "mlx")
    call("store", text=TEXTS[0], terse=True)
    assert "goes on without MLX" in helix_bg("one-shot").stderr
    assert cosines(reader)[0] > 0.999
    assert "safetensors" in list(check_embedding_model(reader))[1].message


def test_a_download_that_is_not_the_pinned_file_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setitem(hub.DIGESTS, (Embedding().model, hub.TOKENIZER), "0" * 64)
    with pytest.raises(HelixError, match="other content"):
        hub.model_files(Embedding().model)
    assert not list(tmp_path.rglob(hub.TOKENIZER))


def test_mlx_declines_a_model_that_it_would_pool_wrongly(tmp_path):
    record = read_record(model_folder(tmp_path, {POOLING: {"pooling_mode": "cls"}}))
    with pytest.raises(HelixError, match="does not pool by the mean"):
        MlxEmbedder(str(tmp_path), Embedder(record))
