"""Other embedding models, made of the default's files with another configuration or graph."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from helix.index.hub import model_files
from helix.store.config import Embedding

POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
SENTENCE = "sentence_bert_config.json"
E5_PROMPTS = {PROMPTS: {"prompts": {"query": "query: ", "passage": "passage: "}}}


def model_folder(folder, files=(), weights="onnx/model.onnx"):
    """`files` has each further file's bytes, or what it holds as JSON. Gives the folder's path."""
    default = model_files(Embedding().model)
    links = {weights: Path(default.weights), "tokenizer.json": Path(default.tokenizer)}
    for name, content in (links | dict(files)).items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content.resolve())
        else:
            path.write_bytes(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )
    return str(folder)


def default_graph():
    return onnx.load(model_files(Embedding().model).weights)


def squeezed_graph(shift=0.6):
    """One vector is added to every token's state, so that all cosines are high, as e5's are."""
    model = default_graph()
    offset = np.random.default_rng(0).choice([-shift, shift], 384).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(offset, "offset"))
    [output] = model.graph.output
    model.graph.node.append(helper.make_node("Add", [output.name, "offset"], ["shifted"]))
    output.name = "shifted"
    return model.SerializeToString()
