"""Turn text into unit vectors, with a sentence model on onnxruntime."""

import hashlib
import os
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from helix.errors import HelixError
from helix.index.embedding.session import (
    COREML,
    open_coreml_session,
    open_session,
    operators_by_provider,
)
from helix.index.hub import ModelFiles
from helix.text.tokenizer import STOPWORDS

Vectors = NDArray[np.float32]

WINDOW_TOKENS = 254  # the model was trained on 256, with its two markers
OVERLAP_TOKENS = 48
QUERY_CHARACTERS = 2_000
MULTILINGUAL_VOCABULARY = 100_000  # a model of English has about 30,000 tokens
RECIPE = b"2"  # raise it when the same files give a text other vectors

READ_CHARACTERS = 1_000
LEAST_ENGLISH = 0.4  # of its letters. Jargon has less too, so a foreign word must bear it out.
LEAST_WORDS = 4  # so many, with no English one among them, are no jargon
SHORTEST_KNOWN = 4  # a model's vocabulary has nearly every shorter string

_WORD = re.compile(r"(?<![\w./`-])[^\W\d_]+(?![\w/(`-]|\.\w)")  # not part of a path or a name
_FOREIGN_WORDS = """
al che con da dan das de dei del della den der des det die du een ein eine einen el en est et het
il ist itu la las le les los mit na nicht nie och para por pour que um uma un una und une van yang
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())


class Embedder:
    """A loaded model. Vectors compare only if its `identity`, a hash of its files, is the same.

    A text that it cannot read gets a vector of zeros.
    """

    def __init__(self, files: ModelFiles, threads: int = 1, coreml_weights: str = "") -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        from tokenizers import Tokenizer

        self.identity = _identity(files)
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer)
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            self._is_multilingual = self._tokenizer.get_vocab_size(False) >= MULTILINGUAL_VOCABULARY
            # Second, so that it fills the gaps in the heap that reading the vocabulary left.
            self._session = (
                open_coreml_session(coreml_weights)
                if coreml_weights
                else open_session(files.weights, self.identity, threads)
            )
            self._inputs = {found.name for found in self._session.get_inputs()}
            self.dimensions = len(self._embed(self._tokens("any text")))
        except HelixError:
            raise
        except Exception as error:  # both libraries raise plain exceptions from native code
            cause = str(error).partition("\n")[0][:160]
            raise HelixError(f"the model {files.weights} cannot be loaded: {cause}") from error

    @property
    def device(self) -> str:
        """Where it really runs. A provider leaves the operators that it lacks to the CPU."""
        counts = operators_by_provider(self._session)
        if not counts and COREML in self._session.get_providers():
            return "coreml, for a share of its operators that this onnxruntime does not tell"
        return ", ".join(f"{name} ({n} operators)" for name, n in counts.items()) or "cpu"

    def reads(self, text: str) -> bool:
        known = self._tokenizer.token_to_id
        return self._is_multilingual or is_english(text, lambda word: known(word) is not None)

    def embed_query(self, text: str) -> Vectors:
        if not self.reads(text):
            return np.zeros(self.dimensions, np.float32)
        first, *tokens, last = self._tokens(text[:QUERY_CHARACTERS])
        return self._embed([first, *tokens[:WINDOW_TOKENS], last])

    def embed_passages(self, text: str) -> Vectors:
        """One row for each overlapping passage, so that the end of a long text counts too."""
        vectors = [self._embed(tokens) for tokens in self.passages(text)]
        return np.stack(vectors) if vectors else np.zeros((1, self.dimensions), np.float32)

    def passages(self, text: str) -> list[list[int]]:
        """The tokens of each. A text that the model cannot read has none."""
        if not self.reads(text):
            return []
        first, *tokens, last = self._tokens(text)
        starts = range(0, max(1, len(tokens) - OVERLAP_TOKENS), WINDOW_TOKENS - OVERLAP_TOKENS)
        windows = (tokens[start : start + WINDOW_TOKENS] for start in starts)
        return [[first, *window, last] for window in windows]

    def _tokens(self, text: str) -> list[int]:
        # Half a surrogate pair, as JSON can carry, is no string to the tokenizer.
        return list(self._tokenizer.encode(text.encode("utf-8", "replace").decode()).ids)

    def _embed(self, tokens: list[int]) -> Vectors:
        # One text at a time: a quantized model's vectors vary with what shares their batch.
        ids = np.array([tokens], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        vector: Vectors = states[0].sum(axis=0, dtype=np.float32)
        vector /= np.linalg.norm(vector) or 1
        return vector


def _identity(files: ModelFiles) -> int:
    digests = RECIPE
    for path in files:
        with open(path, "rb") as file:
            digests += hashlib.file_digest(file, "sha256").digest()
    return int.from_bytes(hashlib.sha256(digests).digest()[:8], "little")


def is_english(text: str, is_known: Callable[[str], bool]) -> bool:
    """Code and names count as English. `is_known` says whether the model has a word whole."""
    found = _WORD.findall(text[:READ_CHARACTERS])
    words = [word.lower() for word in found if word[1:].islower() or not word.isascii()]
    english = sum(
        len(word)
        for word in words
        if word in STOPWORDS or (len(word) >= SHORTEST_KNOWN and is_known(word))
    )
    share = english / len("".join(words).encode("utf-8", "replace")) if words else 1
    if any(word in _FOREIGN or not word.isascii() for word in words):
        return share >= LEAST_ENGLISH
    return share > 0 or len(words) < LEAST_WORDS
