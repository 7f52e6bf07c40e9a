"""What an embedding model is: its files, pooling, prefixes and window, from its own configuration.

The configuration is that of sentence-transformers. Every file of it may be absent.
"""

import hashlib
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from helix.errors import HelixError
from helix.index.embedding.pooling import POOLINGS
from helix.index.hub import ModelFiles, external_weights, model_files, optional_file
from helix.store.files import Stamp, stamp_of

Shape = TypeVar("Shape")
Tokens = Annotated[float, Meta(ge=1)] | None  # a tokenizer with no limit says 1e30

# A longer passage blurs what each part of it says, and a longer query slows the prompt hook.
LONGEST_WINDOW = 256
CACHED_DIGESTS = 8
RECIPE = b"2"  # raise it when the same record gives a text other vectors
STEPS = ("Transformer", "Pooling", "Normalize")  # those of modules.json that Helix can take
PASSAGE_PROMPTS = ("document", "passage", "corpus")
# Before version 6, sentence-transformers wrote a flag for each way to pool.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_weightedmean_tokens": "weightedmean",
}


class Usage(Struct, frozen=True, omit_defaults=True):
    """How a model's files are to be used. The defaults hold where the configuration is silent."""

    pooling: str = "mean"
    pools_prefix: bool = True
    query_prefix: str = ""
    passage_prefix: str = ""
    lowercase: bool = False
    window: int = LONGEST_WINDOW  # in tokens, with the markers and the prefix


class ModelRecord(Struct, frozen=True):
    files: ModelFiles
    usage: Usage = Usage()
    sources: tuple[str, ...] = ()  # the configuration files that the model has

    def identity(self) -> int:
        """A hash of all that decides a text's vectors. Reads the files whole."""
        digests = RECIPE
        for path in (*self.files, *external_weights(self.files.weights)):
            digests += _digest(path, stamp_of(path))
        if self.usage != Usage():
            digests += msgspec.json.encode(self.usage)
        return int.from_bytes(hashlib.sha256(digests).digest()[:8], "little")


@lru_cache(CACHED_DIGESTS)
def _digest(path: str, _stamp: Stamp) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


class _Module(Struct):
    type: str
    path: str = ""


class _PoolingOptions(Struct):
    pooling_mode: str | list[str] = []
    include_prompt: bool = True


class _Prompts(Struct):
    prompts: dict[str, str | None] | None = None
    default_prompt_name: str | None = None

    def prefix(self, *names: str) -> str:
        prompts = self.prompts or {}
        found = (prompts.get(name) for name in (*names, self.default_prompt_name or ""))
        return next(filter(None, found), "")


class _Limits(Struct):
    """The fields on length and case, from any of three files."""

    max_seq_length: Tokens = None
    model_max_length: Tokens = None
    max_position_embeddings: Tokens = None
    do_lower_case: bool | None = None


def read_record(model: str, download: bool = True) -> ModelRecord:
    """The record of a hub name or a folder. The weights come last, if all else is sound."""
    configuration = _Configuration(model, download)
    usage = configuration.usage()
    return ModelRecord(model_files(model, download), usage, tuple(configuration.sources))


class _Configuration:
    """A model's configuration files. `sources` names those that have been read."""

    def __init__(self, model: str, download: bool) -> None:
        self._model = model
        self._download = download
        self.sources: list[str] = []

    def usage(self) -> Usage:
        pooling, pools_prefix = self._pooling()
        prompts = self._read("config_sentence_transformers.json", _Prompts) or _Prompts()
        sentence, tokenizer, network = (
            self._read(name, _Limits) or _Limits()
            for name in ("sentence_bert_config.json", "tokenizer_config.json", "config.json")
        )
        limits = (
            sentence.max_seq_length or tokenizer.model_max_length,
            network.max_position_embeddings,
            LONGEST_WINDOW,
        )
        return Usage(
            pooling=pooling,
            pools_prefix=pools_prefix,
            query_prefix=prompts.prefix("query"),
            passage_prefix=prompts.prefix(*PASSAGE_PROMPTS),
            lowercase=bool(sentence.do_lower_case),
            window=int(min(filter(None, limits))),
        )

    def _pooling(self) -> tuple[str, bool]:
        """The way to pool, and whether the prefix takes part."""
        listed = self._pooling_file()
        name = listed or "1_Pooling/config.json"
        flags = self._read(name, dict[str, Any])
        if flags is None:
            if listed:
                raise self._refusal(f"modules.json lists {name}, which is missing")
            return Usage().pooling, True
        options = self._read(name, _PoolingOptions) or _PoolingOptions()
        named = options.pooling_mode
        modes = [named] if isinstance(named, str) else named
        modes = modes or [
            POOLING_FLAGS.get(flag, flag)
            for flag, value in flags.items()
            if flag.startswith("pooling_mode_") and value is True
        ]
        if len(modes) != 1 or modes[0] not in POOLINGS:
            asked = " and ".join(modes) or "nothing"
            raise self._refusal(f"{name} pools by {asked}, and not by one of {', '.join(POOLINGS)}")
        return modes[0], options.include_prompt

    def _pooling_file(self) -> str:
        """The file that modules.json names, if there is such a list."""
        name = ""
        for module in self._read("modules.json", list[_Module]) or ():
            step = module.type.rpartition(".")[2]
            if step not in STEPS:
                raise self._refusal(f"modules.json has a {step} step, which Helix cannot run")
            if step == "Pooling":
                name = f"{module.path}/config.json"
        if name.startswith("/") or ".." in name.split("/"):
            raise self._refusal(f"modules.json names {name}, which is outside the model")
        return name

    def _read(self, name: str, shape: type[Shape]) -> Shape | None:
        if not (path := optional_file(self._model, name, self._download)):
            return None
        if name not in self.sources:
            self.sources.append(name)
        with open(path, "rb") as file:
            data = file.read()
        try:
            return msgspec.json.decode(data, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._refusal(f"{name} is malformed: {error}") from error

    def _refusal(self, cause: str) -> HelixError:
        return HelixError(f"the model {self._model} cannot be used: {cause}")
