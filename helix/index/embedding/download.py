"""Find the embedding model's files: in a folder that the user names, or from the model hub."""

import os
from typing import NamedTuple

from helix.errors import HelixError
from helix.store.files import make_folder
from helix.store.home import cache_folder
from helix.text.formatting import cause_of

TOKENIZER = "tokenizer.json"
# The quantized model is over twice as fast as the full one, and finds as much.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    weights: str
    tokenizer: str


def local_files(model: str) -> ModelFiles | None:
    folder = os.path.expanduser(model) if is_folder(model) else _download_folder(model)
    tokenizer = f"{folder}/{TOKENIZER}"
    weights = next(filter(os.path.isfile, (f"{folder}/{name}" for name in WEIGHTS)), None)
    return ModelFiles(weights, tokenizer) if weights and os.path.isfile(tokenizer) else None


def model_files(model: str, download: bool = True) -> ModelFiles:
    if found := local_files(model):
        return found
    if is_folder(model):
        raise HelixError(f"the model folder {model} lacks {TOKENIZER} or {WEIGHTS[-1]}")
    if not download:
        raise HelixError(f"the model {model} is not downloaded yet; run `helix doctor`")
    try:
        return _download(model)
    except Exception as error:  # the hub's client raises the errors of its HTTP library too
        raise HelixError(f"the model {model} cannot be downloaded: {cause_of(error)}") from error


def _download(model: str) -> ModelFiles:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    folder = _download_folder(model)
    make_folder(folder)
    tokenizer = hf_hub_download(model, TOKENIZER, local_dir=folder)
    for name in WEIGHTS:
        try:
            return ModelFiles(str(hf_hub_download(model, name, local_dir=folder)), str(tokenizer))
        except RemoteEntryNotFoundError:
            continue
    raise HelixError("it has no ONNX weights")


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~", "."))


def _download_folder(model: str) -> str:
    return f"{cache_folder()}/models/{model.replace('/', '--')}"
