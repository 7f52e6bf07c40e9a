"""Open a model on onnxruntime, with weights that every process shares.

onnxruntime copies a model's weights into private memory, and repacks them there. Saved once in
that final form, in a file of their own, they are mapped instead, which spares each server 30 MB.
"""

import contextlib
import os
import platform
import shutil
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from helix.errors import HelixError
from helix.store import files
from helix.store.home import cache_folder
from helix.store.layout import matching
from helix.text.hashing import hash_text

CPU, COREML = "CPUExecutionProvider", "CoreMLExecutionProvider"
GRAPH, WEIGHTS, CHECKSUM = "graph.onnx", "weights.bin", "checksum"
KEPT_SECONDS = 24 * 3600
_SAVING = {
    "session.optimized_model_external_initializers_file_name": WEIGHTS,
    "session.optimized_model_external_initializers_min_size_in_bytes": "1024",
    "session.save_external_prepacked_constant_initializers": "1",
}


def open_session(weights: str, identity: int, threads: int) -> Any:
    onnxruntime = _onnxruntime()

    def load(path: str, save_as: str = "") -> Any:
        options = _options(threads)
        options.optimized_model_filepath = save_as
        for entry in _SAVING.items() if save_as else ():
            options.add_session_config_entry(*entry)
        return onnxruntime.InferenceSession(path, options, providers=[CPU])

    # With a read-only cache, the weights stay private. Native code raises plain exceptions.
    with contextlib.suppress(Exception):
        folder = _shared_folder(identity, onnxruntime.__version__)
        if not _is_intact(folder):
            _save(folder, lambda path: load(weights, save_as=path))
        return load(f"{folder}/{GRAPH}")
    return load(weights)


def require_coreml() -> None:
    if COREML not in _onnxruntime().get_available_providers():
        raise HelixError('onnxruntime has no "coreml" here; set embedding.provider to auto')


def open_coreml_session(weights: str) -> Any:
    options = _options(threads=1)
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    # The older format has no LayerNorm or GELU, which would cut the model into dozens of pieces.
    providers = [(COREML, {"ModelFormat": "MLProgram"}), CPU]
    return _onnxruntime().InferenceSession(weights, options, providers=providers)


def operators_by_provider(session: Any) -> Counter[str]:
    """Empty unless the session recorded it, which onnxruntime can from 1.24."""
    counts: Counter[str] = Counter()
    with contextlib.suppress(Exception):
        for part in session.get_provider_graph_assignment_info():
            counts[part.ep_name.removesuffix("ExecutionProvider").lower()] += len(part.get_nodes())
    return counts


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when it is imported
    import onnxruntime

    return onnxruntime


def _options(threads: int) -> Any:
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Spinning threads burn six times the CPU of the query that they wait for.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _shared_folder(identity: int, runtime: str) -> str:
    """The final form depends on the model, on onnxruntime and on the processor."""
    machine = hash_text(f"{runtime} {platform.machine()} {np.show_config('dicts')}")
    return f"{cache_folder()}/models/shared/{identity:016x}-{machine:016x}"


def _save(folder: str, write_graph: Callable[[str], object]) -> None:
    """The folder appears whole. Older copies of the model, and unfinished ones, are removed."""
    parent, name = os.path.split(folder)
    model = name.partition("-")[0]
    files.make_folder(parent)
    for old in matching(parent, f"{model}-*"):
        if old == folder or os.path.getmtime(old) < time.time() - KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{model}-", dir=parent) as draft:
        write_graph(f"{draft}/{GRAPH}")
        files.replace(f"{draft}/{CHECKSUM}", [_checksum(draft)])
        with contextlib.suppress(OSError):  # another process was first
            os.rename(draft, folder)


def _is_intact(folder: str) -> bool:
    """onnxruntime loads damaged weights without complaint, and then gives wrong vectors."""
    return files.read_or_empty(f"{folder}/{CHECKSUM}") == _checksum(folder)


def _checksum(folder: str) -> bytes:
    return str([zlib.crc32(files.mapped(f"{folder}/{name}")) for name in (GRAPH, WEIGHTS)]).encode()
