"""A BERT sentence model on MLX, which mlx-lm lacks. Only the model's child process imports it."""

from typing import cast

import mlx.core as mx
import msgspec
import numpy as np
from mlx.nn.layers.activations import gelu
from msgspec import Struct

from helix.index.embedding.model import Vectors
from helix.index.hub import MLX_CONFIG, MLX_WEIGHTS

TOKENS_PER_BATCH = 8_192  # with the padding
LEAST_FILL = 0.75


class BertConfig(Struct, frozen=True):
    model_type: str
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float


class Bert:
    def __init__(self, folder: str) -> None:
        with open(f"{folder}/{MLX_CONFIG}", "rb") as file:
            self._shape = msgspec.json.decode(file.read(), type=BertConfig)
        if self._shape.model_type != "bert":
            raise ValueError(f"it is a {self._shape.model_type}, and only BERT runs on MLX")
        self._weights = cast(dict[str, mx.array], mx.load(f"{folder}/{MLX_WEIGHTS}"))

    def embed(self, passages: list[list[int]]) -> Vectors:
        """A unit vector for each passage. Like lengths share a batch, so little is padding."""
        vectors = np.zeros((len(passages), self._shape.hidden_size), np.float32)
        waiting = sorted(range(len(passages)), key=lambda place: -len(passages[place]))
        while waiting:
            longest = len(passages[waiting[0]])
            fitting = waiting[: TOKENS_PER_BATCH // longest]
            batch = [place for place in fitting if len(passages[place]) >= LEAST_FILL * longest]
            vectors[batch] = self._embed_batch([passages[place] for place in batch], longest)
            del waiting[: len(batch)]
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def _embed_batch(self, passages: list[list[int]], length: int) -> Vectors:
        ids = mx.array([tokens + [0] * (length - len(tokens)) for tokens in passages])
        is_token = mx.arange(length) < mx.array([[len(tokens)] for tokens in passages])
        states = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][:length]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._norm("embeddings", states)
        for number in range(self._shape.num_hidden_layers):
            states = self._layer(f"encoder.layer.{number}", states, is_token)
        return np.array((states * is_token[..., None]).sum(axis=1), np.float32)

    def _layer(self, name: str, states: mx.array, is_token: mx.array) -> mx.array:
        heads = (*states.shape[:2], self._shape.num_attention_heads, -1)
        query, key, value = (
            self._dense(f"{name}.attention.self.{part}", states).reshape(heads).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attended = mx.fast.scaled_dot_product_attention(
            query, key, value, scale=query.shape[-1] ** -0.5, mask=is_token[:, None, None, :]
        )
        states = self._added(
            f"{name}.attention.output", attended.swapaxes(1, 2).reshape(states.shape), states
        )
        widened = gelu(self._dense(f"{name}.intermediate.dense", states))
        return self._added(f"{name}.output", widened, states)

    def _added(self, name: str, output: mx.array, states: mx.array) -> mx.array:
        return self._norm(name, self._dense(f"{name}.dense", output) + states)

    def _dense(self, name: str, states: mx.array) -> mx.array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, states: mx.array) -> mx.array:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return mx.fast.layer_norm(states, weight, bias, self._shape.layer_norm_eps)
