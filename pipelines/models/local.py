"""mlx-lm on this machine, in a child process that is started when there is something to ask."""

import contextlib
import os
import queue
import subprocess
import sys
import threading

import msgspec

from helix.store.daemon import minimal_environment
from helix.store.files import write_all
from pipelines.models.backend import ANSWER_SECONDS, Completion, ModelError, Prompt
from pipelines.models.child import Report

IDLE_SECONDS = 60.0
LOAD_SECONDS = 90.0


class Child:
    """One life of the process. `reports` ends with None, once it has exited."""

    def __init__(self, model: str, idle_seconds: float) -> None:
        self.loaded = False
        self.reports: queue.SimpleQueue[Report | None] = queue.SimpleQueue()
        its_input, self._prompts = os.pipe()
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pipelines.models.child", model, str(idle_seconds)],
                env={"HF_HUB_DISABLE_TELEMETRY": "1"} | minimal_environment(),
                stdin=its_input,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        finally:
            os.close(its_input)
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, prompt: Prompt) -> None:
        with contextlib.suppress(BrokenPipeError):  # its exit shows in `reports`
            write_all(self._prompts, msgspec.json.encode(prompt) + b"\n")

    def end(self) -> None:
        os.close(self._prompts)
        self.process.kill()
        self.process.wait()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines, contextlib.suppress(msgspec.DecodeError):
            for line in lines:
                self.reports.put(msgspec.json.decode(line, type=Report))
        self.process.wait()
        self.reports.put(None)


class LocalModel:
    def __init__(
        self,
        model: str,
        *,
        load_seconds: float | None = LOAD_SECONDS,
        answer_seconds: float = ANSWER_SECONDS,
        idle_seconds: float = IDLE_SECONDS,
    ) -> None:
        self.child: Child | None = None
        self._model = model
        self._load_seconds = load_seconds
        self._answer_seconds = answer_seconds
        self._idle_seconds = idle_seconds

    def complete(self, prompt: Prompt) -> Completion:
        # A child from before may have left for want of work, even as the prompt was sent.
        for _ in range(2 if self.child else 1):
            child = self.child = self.child or self._start()
            report = self._ask(child, prompt)
            if report and report.completion:
                return report.completion
            self.close()
            if report:
                doing = "failed" if child.loaded else "cannot be loaded"
                raise ModelError(f"the model {self._model} {doing}: {report.error}")
        status = child.process.returncode
        raise ModelError(f"the process of the model {self._model} ended with status {status}")

    def close(self) -> None:
        if self.child:
            self.child.end()
            self.child = None

    def _start(self) -> Child:
        try:
            return Child(self._model, self._idle_seconds)
        except (OSError, ValueError) as error:
            raise ModelError(f"the model {self._model} cannot be started: {error}") from error

    def _ask(self, child: Child, prompt: Prompt) -> Report | None:
        if not child.loaded:
            try:
                report = child.reports.get(timeout=self._load_seconds)
            except queue.Empty:  # it is left to finish, for a later run
                raise ModelError(f"the model {self._model} is still loading") from None
            if not report or report.error:
                return report
            child.loaded = True
        child.send(prompt)
        try:
            return child.reports.get(timeout=self._answer_seconds)
        except queue.Empty:
            return Report(error=f"no answer in {self._answer_seconds:g} seconds")
