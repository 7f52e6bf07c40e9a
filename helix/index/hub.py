"""The model hub. Its client is slow to import, and so is imported only when it is needed."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from helix.errors import HelixError
from helix.text.formatting import cause_of

# No *.py: a model from the hub is never allowed to bring code.
LANGUAGE_MODEL_FILES = ["*.json", "model*.safetensors", "*.model", "*.tiktoken", "*.txt", "*.jinja"]


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~", "."))


def download_file(model: str, name: str, folder: str, revision: str | None) -> str:
    """Its path in the folder, or "" if the model has no such file."""
    with _client(model) as client, contextlib.suppress(client.errors.RemoteEntryNotFoundError):
        return str(client.hf_hub_download(model, name, revision=revision, local_dir=folder))
    return ""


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
