"""Find a model's files: in a folder that the user names, or on the model hub."""

import contextlib
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, NamedTuple

from helix.errors import HelixError
from helix.store.files import make_folder, remove, replace
from helix.store.home import cache_folder
from helix.text.formatting import cause_of

# No *.py: a model from the hub is never allowed to bring code.
LANGUAGE_MODEL_FILES = ["*.json", "model*.safetensors", "*.model", "*.tiktoken", "*.txt", "*.jinja"]

TOKENIZER = "tokenizer.json"
_ONNX_FOLDERS = ("onnx/", "")
# The names that publishers use, the best first. The first is over twice as fast as the full model,
# and finds as much. Those made for one kind of processor may drift far from it.
_ONNX_NAMES = (
    "model_quantized",
    "model",
    "model_optimized",
    "model_quint8_avx2",
    "model_qint8_arm64",
    "model_qint8_avx512_vnni",
    "model_qint8_avx512",
    "model_int8",
    "model_uint8",
)
WEIGHTS = tuple(f"{folder}{name}.onnx" for name in _ONNX_NAMES for folder in _ONNX_FOLDERS)
FULL_WEIGHTS = ("onnx/model.onnx", "model.onnx")  # CoreML has no quantized operators
EXTERNAL_SUFFIXES = ("_data", ".data")  # of the file beside a graph that may hold its weights
ABSENT = ".absent"  # a folder with an empty file for each that the hub lacks
MLX_WEIGHTS, MLX_CONFIG = "model.safetensors", "config.json"

_ONNX, _ORIGINAL = "Xenova/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"
ORIGINALS = {_ONNX: _ORIGINAL}  # the model that an ONNX one was made from, which MLX can load
# Two machines must get the same vectors, whatever is published later.
REVISIONS = {
    _ONNX: "751bff37182d3f1213fa05d7196b954e230abad9",
    _ORIGINAL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
DIGESTS = {
    (_ONNX, TOKENIZER): "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    (_ONNX, WEIGHTS[0]): "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    (_ONNX, FULL_WEIGHTS[0]): "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    (_ORIGINAL, MLX_WEIGHTS): "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    (_ORIGINAL, MLX_CONFIG): "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
}


class NotDownloadedError(HelixError):
    def __init__(self, model: str) -> None:
        super().__init__(f"the model {model} is not downloaded yet; run `helix doctor`")


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~", "."))


def download_file(model: str, name: str, folder: str, revision: str | None) -> str:
    """Its path in the folder, or "" if the model has no such file."""
    with _client(model) as client:
        try:
            return str(client.hf_hub_download(model, name, revision=revision, local_dir=folder))
        except client.errors.RemoteEntryNotFoundError:
            return ""
        except client.errors.LocalEntryNotFoundError as error:
            # A mirror says 404 without the header by which the client knows a missing file.
            cause = error.__cause__
            is_answer = isinstance(cause, client.errors.HfHubHTTPError)
            if is_answer and cause.response.status_code == HTTPStatus.NOT_FOUND:
                return ""
            raise


def language_model_folder(model: str) -> str:
    """Where a language model is on this machine, or "". The hub is not asked."""
    if is_folder(model):
        return os.path.expanduser(model)
    with contextlib.suppress(HelixError):
        folder = str(_snapshot(model, local_files_only=True))
        if any(name.endswith(".safetensors") for name in os.listdir(folder)):  # else cut short
            return folder
    return ""


def language_model_bytes(model: str) -> int:
    """How much there is left to download."""
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    disable_progress_bars()
    try:
        files = _snapshot(model, dry_run=True)
    finally:
        enable_progress_bars()
    return sum(file.file_size for file in files if file.will_download)


def download_language_model(model: str) -> None:
    """With a progress bar on stderr."""
    _snapshot(model)


def _snapshot(model: str, **options: object) -> Any:
    with _client(model) as client:
        return client.snapshot_download(model, allow_patterns=LANGUAGE_MODEL_FILES, **options)


@contextlib.contextmanager
def _client(model: str) -> Iterator[Any]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub
    import huggingface_hub.errors

    try:
        yield huggingface_hub
    except Exception as error:  # it raises the errors of its HTTP library too
        raise HelixError(f"the model {model} cannot be downloaded: {cause_of(error)}") from error


class ModelFiles(NamedTuple):
    weights: str
    tokenizer: str


def model_files(model: str, download: bool = True) -> ModelFiles:
    weights = onnx_file(model, WEIGHTS, download)
    return ModelFiles(weights, model_file(model, TOKENIZER, download))


def onnx_file(model: str, names: tuple[str, ...], download: bool = True) -> str:
    """The first of these graphs that the model has, with any weights that lie beside it."""
    folder = _folder(model)
    here = (name for name in names if os.path.isfile(f"{folder}/{name}"))
    fetched = (name for name in names if _fetch(model, name, download))
    if not (name := next(itertools.chain(here, fetched), "")):
        if not is_folder(model):  # a mirror may lack the whole model today, and have it tomorrow
            shutil.rmtree(f"{folder}/{ABSENT}", ignore_errors=True)
        raise HelixError(
            f"the model {model} has no ONNX file, such as {FULL_WEIGHTS[0]}; "
            "export one into a folder with the model's other files, and name that folder"
        )
    for suffix in EXTERNAL_SUFFIXES:
        optional_file(model, name + suffix, download)
    return f"{folder}/{name}"


def external_weights(graph: str) -> list[str]:
    return list(filter(os.path.isfile, (graph + suffix for suffix in EXTERNAL_SUFFIXES)))


def mlx_folder(model: str) -> str:
    """The folder with the model's weights for MLX, and their configuration."""
    paths = [model_file(ORIGINALS.get(model, model), name) for name in (MLX_WEIGHTS, MLX_CONFIG)]
    return os.path.dirname(paths[0])


def model_file(model: str, name: str, download: bool = True) -> str:
    if path := _fetch(model, name, download):
        return path
    raise HelixError(f"the model {model} lacks {name}")


def optional_file(model: str, name: str, download: bool = True) -> str:
    """A file's path, or "" if the model has no such file. The hub is asked only once."""
    is_unpinned = model in REVISIONS and (model, name) not in DIGESTS
    absence = f"{_folder(model)}/{ABSENT}/{name}"
    if is_unpinned or os.path.exists(absence):
        return ""
    path = _fetch(model, name, download)
    if not path and not is_folder(model):
        make_folder(os.path.dirname(absence))
        replace(absence, [])
    return path


def _fetch(model: str, name: str, download: bool) -> str:
    """A file's path, once it is on this machine, or "" if the model has no such file."""
    folder = _folder(model)
    if os.path.isfile(f"{folder}/{name}"):
        return f"{folder}/{name}"
    if is_folder(model):
        if not os.path.isdir(folder):
            raise HelixError(f"the model {model} lacks its folder; check the path")
        return ""
    if not download:
        raise NotDownloadedError(model)
    make_folder(folder)
    path = download_file(model, name, folder, REVISIONS.get(model))
    return path and _verified(path, DIGESTS.get((model, name)))


def _verified(path: str, digest: str | None) -> str:
    with open(path, "rb") as file:
        if digest in (None, hashlib.file_digest(file, "sha256").hexdigest()):
            return path
    remove(path)
    raise HelixError(f"{path} arrived with other content than Helix expects, and was removed")


def _folder(model: str) -> str:
    if is_folder(model):
        return os.path.expanduser(model)
    return f"{cache_folder()}/models/{model.replace('/', '--')}"
