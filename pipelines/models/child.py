"""The process that runs mlx-lm: `python -m pipelines.models.child MODEL IDLE_SECONDS`.

MLX aborts at exit if it ran off the main thread, and hangs after a fork, so it gets the main
thread of a fresh process. Its stdout is a two-way connection, for prompts and reports.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import msgspec
from msgspec import Struct

from helix.index.embedding.download import is_folder
from helix.text.formatting import cause_of
from pipelines.models.backend import Completion, Prompt

NICENESS = 10
# No *.py: a model from the hub is never allowed to bring code.
MODEL_FILES = ["*.json", "model*.safetensors", "*.model", "*.tiktoken", "*.txt", "*.jinja"]


class Report(Struct, frozen=True):
    """The first one says that the model is loaded. Each later one answers a prompt."""

    completion: Completion | None = None
    error: str = ""


def model_folder(model: str) -> str:
    """A model that was downloaded before is used without asking the hub."""
    if is_folder(model):
        folder = os.path.expanduser(model)
        if not os.path.isfile(f"{folder}/config.json"):
            raise FileNotFoundError("the folder has no config.json")
        return folder
    from huggingface_hub import snapshot_download

    with contextlib.suppress(OSError):
        folder = str(snapshot_download(model, allow_patterns=MODEL_FILES, local_files_only=True))
        if any(name.endswith(".safetensors") for name in os.listdir(folder)):  # else cut short
            return folder
    return str(snapshot_download(model, allow_patterns=MODEL_FILES))


def load(name: str) -> Callable[[Prompt], Completion]:
    folder = model_folder(name)
    import mlx.core as mx
    import mlx_lm

    loaded: tuple[Any, ...] = mlx_lm.load(folder)
    model, tokenizer = loaded
    on_gpu = mx.default_device().type == mx.gpu
    device = "cpu" if not on_gpu else "metal" if mx.metal.is_available() else "gpu"

    def complete(prompt: Prompt) -> Completion:
        tokens = tokenizer.apply_chat_template(
            prompt.messages(), add_generation_prompt=True, enable_thinking=False
        )
        steps = list(mlx_lm.stream_generate(model, tokenizer, tokens, prompt.most_tokens))
        text, last = "".join(step.text for step in steps), steps[-1]
        return Completion(text, last.finish_reason == "stop", device, last.generation_tps)

    return complete


def serve(name: str, idle_seconds: float, parent: "Connection[bytes, bytes]") -> None:
    def send(report: Report) -> None:
        parent.send_bytes(msgspec.json.encode(report))

    try:
        complete = load(name)
        send(Report())
        while parent.poll(idle_seconds):
            send(Report(complete(msgspec.json.decode(parent.recv_bytes(), type=Prompt))))
    except Exception as error:  # noqa: BLE001 - the hub, MLX and the tokenizer share no base class
        send(Report(error=cause_of(error)))


def _leave_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)  # even a download or an answer under way is now of no use


def main() -> None:
    os.nice(NICENESS)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    parent: Connection[bytes, bytes] = Connection(os.dup(1))
    os.dup2(2, 1)  # what a library prints must not pass for a report
    serve(sys.argv[1], float(sys.argv[2]), parent)
    os._exit(0)  # a normal exit would wait for that thread's hold on stdin


if __name__ == "__main__":
    main()
