"""Open a model on onnxruntime, with weights that every process shares.

onnxruntime copies a model's weights into private memory, and repacks them there. Saved once in
that final form, in a file of their own, they are mapped instead, which spares each server 30 MB.
"""

import contextlib
import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from helix.errors import HelixError
from helix.store import files
from helix.store.home import cache_folder
from helix.store.layout import matching
from helix.text.hashing import hash_text

PROVIDERS = {"cpu": "CPUExecutionProvider", "coreml": "CoreMLExecutionProvider"}
GRAPH = "graph.onnx"
_SAVING = {
    "session.optimized_model_external_initializers_file_name": "weights.bin",
    "session.optimized_model_external_initializers_min_size_in_bytes": "1024",
    "session.save_external_prepacked_constant_initializers": "1",
}


def open_session(weights: str, identity: int, provider: str, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import onnxruntime

    if PROVIDERS[provider] not in onnxruntime.get_available_providers():
        raise HelixError(f'onnxruntime has no "{provider}" here; set embedding.provider to cpu')

    def load(path: str, save_as: str = "") -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Spinning threads burn six times the CPU of the query that they wait for.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.optimized_model_filepath = save_as
        for entry in _SAVING.items() if save_as else ():
            options.add_session_config_entry(*entry)
        return onnxruntime.InferenceSession(path, options, providers=[PROVIDERS[provider]])

    if provider == "cpu":
        folder = _shared_folder(identity, onnxruntime.__version__)
        try:
            if not os.path.isdir(folder):
                with _drafted(folder) as draft:
                    load(weights, save_as=f"{draft}/{GRAPH}")
            return load(f"{folder}/{GRAPH}")
        except Exception:  # noqa: BLE001 - a read-only cache or a damaged copy, in native code
            shutil.rmtree(folder, ignore_errors=True)
    return load(weights)


def _shared_folder(identity: int, runtime: str) -> str:
    """The final form depends on the model, on onnxruntime and on the processor."""
    machine = hash_text(f"{runtime} {platform.machine()} {np.show_config('dicts')}")
    return f"{cache_folder()}/models/shared/{identity:016x}-{machine:016x}"


@contextlib.contextmanager
def _drafted(folder: str) -> Iterator[str]:
    """A folder that appears whole, in place of those that older runtimes made of this model."""
    parent, name = os.path.split(folder)
    files.make_folder(parent)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as draft:
        yield draft
        for path in matching(draft, "*"):
            with open(path, "rb") as file:
                files.sync(file.fileno())
        with contextlib.suppress(OSError):  # another process was first
            os.rename(draft, folder)
    for older in set(matching(parent, f"{name.partition('-')[0]}-*")) - {folder}:
        shutil.rmtree(older, ignore_errors=True)
