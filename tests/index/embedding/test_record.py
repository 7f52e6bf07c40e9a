import json
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import onnx
import onnxruntime
import pytest
from tokenizers import Tokenizer, processors

from helix.errors import HelixError
from helix.index.embedding.calibration import REFERENCE_IDENTITY
from helix.index.embedding.model import Embedder
from helix.index.embedding.record import Usage, read_record
from helix.index.hub import NotDownloadedError, model_files
from helix.store.config import Embedding
from tests.support.embedding_models import (
    E5_PROMPTS,
    POOLING,
    PROMPTS,
    SENTENCE,
    default_graph,
    model_folder,
)
from tests.support.hub import hub

TEXT = "why do refunds round down"


def modules(*steps):
    listed = [{"type": f"sentence_transformers.models.{kind}", "path": at} for kind, at in steps]
    return {"modules.json": listed}


def default_tokenizer():
    tokenizer = Tokenizer.from_file(model_files(Embedding().model).tokenizer)
    tokenizer.no_padding()
    return tokenizer


@pytest.fixture
def record_with(tmp_path, monkeypatch):
    """The record of the default's files with these. What is cached of it stays in this test."""
    (tmp_path / "cache/helix/models").mkdir(parents=True)
    downloaded = Path(model_files(Embedding().model).tokenizer).parent
    (tmp_path / "cache/helix/models" / downloaded.name).symlink_to(downloaded)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folders = (tmp_path / f"model-{number}" for number in range(99))
    return lambda files, **more: read_record(model_folder(next(folders), files, **more))


def test_the_configuration_is_read(record_with):
    cases = [
        ({}, Usage()),
        ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, "cls"),
        ({POOLING: {"pooling_mode": "lasttoken"}}, "lasttoken"),
        (modules(("Pooling", "p")) | {"p/config.json": {"pooling_mode": ["max"]}}, "max"),
        ({POOLING: {"pooling_mode": "mean", "include_prompt": False}}, Usage(pools_prefix=False)),
        (E5_PROMPTS, Usage(query_prefix="query: ", passage_prefix="passage: ")),
        ({PROMPTS: {"prompts": {"query": "Find: ", "document": ""}}}, Usage(query_prefix="Find: ")),
        (
            {PROMPTS: {"prompts": {"all": "A: ", "other": "B: "}, "default_prompt_name": "all"}},
            Usage(query_prefix="A: ", passage_prefix="A: "),
        ),
        ({SENTENCE: {"max_seq_length": 128}}, Usage(window=128)),
        ({SENTENCE: {"max_seq_length": 32768, "do_lower_case": True}}, Usage(lowercase=True)),
        ({"tokenizer_config.json": {"model_max_length": 77}}, Usage(window=77)),
        ({"tokenizer_config.json": {"model_max_length": 10**30}}, Usage()),
        ({"config.json": {"max_position_embeddings": 64}}, Usage(window=64)),
    ]
    for files, expected in cases:
        usage = Usage(pooling=expected) if isinstance(expected, str) else expected
        assert record_with(files).usage == usage, files


def test_an_unusable_configuration_is_refused_with_its_cause(record_with):
    both = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}
    cases = [
        ({POOLING: b"{cut sho"}, "1_Pooling/config.json is malformed"),
        ({POOLING: both}, "pools by cls and mean"),
        ({POOLING: {"pooling_mode": "median"}}, "pools by median"),
        ({POOLING: {}}, "pools by nothing"),
        (modules(("Transformer", ""), ("Dense", "2_Dense")), "has a Dense step"),
        (modules(("Pooling", "1_Pooling")), "1_Pooling/config.json, which is missing"),
        (modules(("Pooling", "../elsewhere")), "outside the model"),
        ({"modules.json": {"type": "Pooling"}}, "modules.json is malformed"),
        ({PROMPTS: {"prompts": {"query": 7}}}, f"{PROMPTS} is malformed"),
        ({SENTENCE: {"max_seq_length": -1}}, "max_seq_length"),
        ({SENTENCE: {"max_seq_length": 8}}, "window of 8 tokens leaves no room"),
        ({PROMPTS: {"prompts": {"query": "word " * 300}}}, "leaves no room"),
    ]
    for files, cause in cases:
        with pytest.raises(HelixError, match=cause):
            Embedder(record_with(files))


def test_vectors_are_keyed_by_all_that_changes_them_and_the_defaults_stay_valid(record_with):
    plain = {POOLING: {"pooling_mode_mean_tokens": True}, SENTENCE: {"max_seq_length": 256}}
    assert read_record(Embedding().model).identity() == REFERENCE_IDENTITY == 0xC5A214BCB6212942
    assert record_with(plain).identity() == REFERENCE_IDENTITY
    others = [
        {},
        E5_PROMPTS,
        {POOLING: {"pooling_mode": "cls"}},
        {SENTENCE: {"max_seq_length": 128}},
        {"onnx/model.onnx_data": b"some weights"},
        {"onnx/model.onnx_data": b"other weights"},
    ]
    assert len({record_with(files).identity() for files in others}) == len(others)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode": "mean"}, lambda states: states.mean(axis=0)),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda states: states[3:].mean(axis=0)),
        ({"pooling_mode": "cls"}, lambda states: states[0]),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        ({"pooling_mode": "max"}, lambda states: states.max(axis=0)),
        (
            {"pooling_mode": "weightedmean"},
            lambda states: sum(place * state for place, state in enumerate(states, 1)),
        ),
    ],
)
def test_queries_and_passages_get_their_own_prefix_and_the_pooling(record_with, pooling, pool):
    record = record_with(E5_PROMPTS | {POOLING: pooling})
    model, session = Embedder(record), onnxruntime.InferenceSession(record.files.weights)
    vectors = {"query: ": model.embed_query(TEXT), "passage: ": model.embed_passages(TEXT)[0]}
    for prefix, vector in vectors.items():
        ids = np.array([default_tokenizer().encode(prefix + TEXT).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        expected = pool(session.run(None, inputs)[0][0])
        assert np.allclose(vector, expected / np.linalg.norm(expected), atol=1e-4)


@pytest.mark.parametrize("template", ["[CLS] $A [SEP]", "$A [SEP]", "[CLS] [CLS] $A", "$A"])
def test_each_passage_has_the_markers_and_the_prefix_and_fits_the_window(record_with, template):
    tokenizer = default_tokenizer()
    markers = [(marker, tokenizer.token_to_id(marker)) for marker in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=markers)
    files = {"tokenizer.json": json.loads(tokenizer.to_str()), SENTENCE: {"max_seq_length": 40}}
    model = Embedder(record_with(files | E5_PROMPTS))
    opening, closing = (part.split() for part in template.replace("$", "passage : $").split("$A"))
    numbers, seen = list(map(str, range(100))), set()
    for passage in model.passages(" ".join(numbers)):
        tokens = list(map(tokenizer.id_to_token, passage))
        body = tokens[len(opening) : len(tokens) - len(closing)]
        assert tokens == opening + body + closing and len(tokens) <= 40
        seen.update(body)
    assert seen == set(numbers)
    assert model.embed_query("").shape == model.embed_passages("")[0].shape == (384,)


def test_weights_in_a_file_beside_the_graph_are_used(record_with, tmp_path):
    graph = tmp_path / "split/model.onnx"
    model_folder(graph.parent, weights="unused")
    onnx.save(default_graph(), graph, save_as_external_data=True, location="model.onnx_data")
    split, whole = Embedder(read_record(str(graph.parent))), Embedder(record_with({}))
    assert np.allclose(split.embed_query(TEXT), whole.embed_query(TEXT), atol=1e-4)


@pytest.fixture(params=["hub", "mirror"])
def published(request, record_with, tmp_path, monkeypatch):
    """A folder that a hub on loopback serves under any name."""
    (folder := tmp_path / "published").mkdir()
    with hub(folder, is_mirror=request.param == "mirror") as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", address)
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield folder


def test_a_hub_name_brings_the_configuration_and_the_publishers_onnx_file(published):
    files = modules(("Pooling", "1_Pooling")) | {POOLING: {"pooling_mode_cls_token": True}}
    model_folder(published, files, weights="onnx/model_quint8_avx2.onnx")
    with pytest.raises(NotDownloadedError):
        read_record("acme/embedder", download=False)
    record = read_record("acme/embedder")
    assert record.usage.pooling == "cls" and record.files.weights.endswith("quint8_avx2.onnx")
    assert read_record("acme/embedder", download=False) == record


def test_a_model_with_no_onnx_file_says_so_and_is_read_anew_once_it_has_one(published):
    model_folder(published, weights="model.safetensors")
    for model in ("acme/embedder", str(published)):
        with pytest.raises(HelixError, match="has no ONNX file"):
            read_record(model)
    (published / "model.safetensors").rename(published / "model.onnx")
    (published / SENTENCE).write_text('{"max_seq_length": 128}')
    assert read_record("acme/embedder").usage.window == 128
