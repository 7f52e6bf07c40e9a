"""Turn text into unit vectors, with a sentence model on onnxruntime."""

import os
import re
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from helix.errors import HelixError
from helix.index.embedding.pooling import POOLINGS, unit
from helix.index.embedding.pooling import Vectors as Vectors
from helix.index.embedding.record import ModelRecord
from helix.index.embedding.session import (
    COREML,
    open_coreml_session,
    open_session,
    operators_by_provider,
)
from helix.text.tokenizer import STOPWORDS

OVERLAP = 0.19  # the share of a passage that the next one repeats
LEAST_ROOM = 24  # tokens of a window that its markers and prefix must leave for the text
QUERY_CHARACTERS = 2_000
MULTILINGUAL_VOCABULARY = 100_000  # a model of English has about 30,000 tokens
TOKEN_STATES = ("last_hidden_state", "token_embeddings")  # what exporters call that output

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


class Framed(Struct, frozen=True):
    """A text's tokens, apart from those that go around each passage of it."""

    head: list[int]  # the opening markers, of which there may be none, and the prefix
    body: list[int]
    tail: list[int]  # the closing markers
    window: int

    @property
    def room(self) -> int:
        return self.window - len(self.head) - len(self.tail)

    def passage(self, start: int) -> list[int]:
        return [*self.head, *self.body[start : start + self.room], *self.tail]

    def passages(self) -> list[list[int]]:
        overlap = int(OVERLAP * self.room)
        starts = range(0, max(1, len(self.body) - overlap), self.room - overlap)
        return [self.passage(start) for start in starts]


class Embedder:
    """A loaded model. Vectors compare only if its `identity`, a hash of its record, is the same.

    A text that it cannot read gets a vector of zeros.
    """

    def __init__(self, record: ModelRecord, threads: int = 1, coreml_weights: str = "") -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        from tokenizers import Tokenizer

        self.record = record
        self.identity = record.identity()
        self._usage, files = record.usage, record.files
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer)
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            self.is_multilingual = self._tokenizer.get_vocab_size(False) >= MULTILINGUAL_VOCABULARY
            self._check_room()
            # Second, so that it fills the gaps in the heap that reading the vocabulary left.
            self._session = (
                open_coreml_session(coreml_weights)
                if coreml_weights
                else open_session(files.weights, self.identity, threads)
            )
            self._inputs = {found.name for found in self._session.get_inputs()}
            outputs = [found.name for found in self._session.get_outputs()]
            self._output = next((name for name in outputs if name in TOKEN_STATES), outputs[0])
            self.dimensions = len(self._embed_start(self._usage.query_prefix, "any text"))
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
        return self.is_multilingual or is_english(text, lambda word: known(word) is not None)

    def embed_query(self, text: str) -> Vectors:
        if not self.reads(text):
            return np.zeros(self.dimensions, np.float32)
        return self._embed_start(self._usage.query_prefix, text[:QUERY_CHARACTERS])

    def embed_passages(self, text: str) -> Vectors:
        """One row for each overlapping passage, so that the end of a long text counts too."""
        prefix = self._usage.passage_prefix
        vectors = [self._embed(prefix, tokens) for tokens in self.passages(text)]
        return np.stack(vectors) if vectors else np.zeros((1, self.dimensions), np.float32)

    def passages(self, text: str) -> list[list[int]]:
        """The tokens of each. A text that the model cannot read has none."""
        if not self.reads(text):
            return []
        return list(filter(None, self._framed(self._usage.passage_prefix, text).passages()))

    def _check_room(self) -> None:
        prefixes = (self._usage.query_prefix, self._usage.passage_prefix)
        if min(self._framed(prefix, "any text").room for prefix in prefixes) < LEAST_ROOM:
            raise ValueError(f"its window of {self._usage.window} tokens leaves no room for a text")

    def _framed(self, prefix: str, text: str) -> Framed:
        if self._usage.lowercase:
            prefix, text = prefix.lower(), text.lower()
        # The two are encoded as one, since the prefix's last space may belong to the first word.
        # Half a surrogate pair, as JSON can carry, is no string to the tokenizer.
        encoded = self._tokenizer.encode((prefix + text).encode("utf-8", "replace").decode())
        ids, start, end = encoded.ids, 0, len(encoded)

        def ends_at(token: int) -> int:
            """The place of a token's end in the string. A marker has none."""
            span = encoded.token_to_chars(token)
            return span[1] if span else 0

        while start < end and ends_at(start) <= len(prefix):
            start += 1
        while start < end and not ends_at(end - 1):
            end -= 1
        return Framed(ids[:start], ids[start:end], ids[end:], self._usage.window)

    def _embed_start(self, prefix: str, text: str) -> Vectors:
        """The vector of as much of a text as fits the window."""
        tokens = self._framed(prefix, text).passage(0)
        return self._embed(prefix, tokens) if tokens else np.zeros(self.dimensions, np.float32)

    def _embed(self, prefix: str, tokens: list[int]) -> Vectors:
        # One text at a time: a quantized model's vectors vary with what shares their batch.
        ids = np.array([tokens], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(len(tokens), dtype=np.int64)[None],
        }
        inputs = {name: value for name, value in known.items() if name in self._inputs}
        states = self._session.run([self._output], inputs)[0][0].astype(np.float32, copy=False)
        if states.ndim == 1:  # the graph has pooled them itself
            return unit(states)
        start = min(self._unpooled(prefix), len(tokens) - 1)
        return unit(POOLINGS[self._usage.pooling](states, start))

    def _unpooled(self, prefix: str) -> int:
        """How many tokens at the start of a passage are left out of its vector."""
        if self._usage.pools_prefix or not prefix:
            return 0
        return len(self._framed(prefix, "any text").head)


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
