"""Do Helix's main job once, on a scratch store, through the programs that Claude Code starts."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import tomlkit

from helix.doctor.diagnosis import Diagnosis, ok, problem
from helix.errors import HelixError
from helix.index.embedding.embedded import Embedded
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.daemon import workers_command
from helix.store.home import PROJECT, Home, Store
from helix.store.layout import CONFIG
from helix.store.status import job_status
from helix.text.formatting import clip

SOURCE = "billing.py"
NOTE = "Invoices must never be sent twice, so the mailer records each one before it goes out."
OTHER_WORDS = "avoid duplicate bills emailed to customers"
HELIX = (sys.executable, "-P", "-m", "helix")
TIMEOUT_SECONDS = 120.0


def check_main_job(reader: Reader) -> Iterator[Diagnosis]:
    settings = {
        "embedding": msgspec.to_builtins(reader.config.embedding),
        "llm": {"backend": "none"},
        "daemon": {"idle_minutes": 0.1},  # in case this process is killed before it can stop it
    }
    diagnoses: list[Diagnosis] = []
    with tempfile.TemporaryDirectory(prefix="helix-doctor-", ignore_cleanup_errors=True) as folder:
        home = Home(f"{folder}/home")
        project = Path(folder, "project").resolve()
        os.mkdir(home.path, 0o700)
        Path(home.file(CONFIG)).write_text(tomlkit.dumps(settings))
        project.mkdir()
        (project / SOURCE).write_text("def send_invoice(invoice): ...\n")
        try:
            asyncio.run(_store_and_find(home, project, diagnoses))
            diagnoses.append(
                ok(f"on reading {SOURCE}, the hook injects:\n{_injected(home, project)}")
            )
        except* Exception as errors:  # noqa: BLE001 - whatever goes wrong is what the doctor is for
            fix = "put right any problem above; if there is none, install Helix again"
            diagnoses.append(problem(_cause(errors), fix))
        finally:
            subprocess.run(workers_command(home, "stop"), capture_output=True, check=False)
    yield from diagnoses


async def _store_and_find(home: Home, project: Path, diagnoses: list[Diagnosis]) -> None:
    from mcp import Client, StdioServerParameters  # a second to import

    program, *arguments = (*HELIX, "serve", home.path)
    server = StdioServerParameters(
        command=program, args=arguments, cwd=project, env=_environment(project)
    )
    async with Client(server) as client:

        async def call(tool: str, **given: str) -> str:
            result = await client.call_tool(tool, given, read_timeout_seconds=TIMEOUT_SECONDS)
            text = "".join(block.text for block in result.content if block.type == "text")
            if result.is_error:
                raise HelixError(text)
            return text

        reply = await call("store", text=NOTE, topic="trial", source=f"{SOURCE}:1")
        diagnoses.append(ok(f"over MCP, {reply.splitlines()[0]}"))
        await _wait_for_workers(Store(home.path, PROJECT))
        diagnoses.append(ok("the daemon started, and indexed and embedded the note"))
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while NOTE not in (reply := await call("search", query=OTHER_WORDS, mode="semantic")):
            if "still loading" not in reply or time.monotonic() > deadline:
                raise HelixError(f"a search by other words missed the note: {clip(reply)}")
        diagnoses.append(ok(f'found it by other words: "{OTHER_WORDS}"'))


async def _wait_for_workers(store: Store) -> None:
    view = View(store)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        view.refresh()
        if view.published == view.log.size and not len(Embedded(view).refresh().waiting):
            return
        for job in ("reindex", "embed"):
            if error := job_status(store, job).last_error:
                raise HelixError(f"the {job} job failed: {error}")
        if time.monotonic() > deadline:
            raise HelixError("the workers did not finish; `helix-bg daemon` shows their errors")
        await asyncio.sleep(0.1)


def _injected(home: Home, project: Path) -> str:
    event = {
        "session_id": "doctor",
        "cwd": str(project),
        "hook_event_name": "PreToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": str(project / SOURCE)},
    }
    output = subprocess.run(
        [*HELIX, "hook", "ambient", home.path],
        input=msgspec.json.encode(event),
        capture_output=True,
        cwd=project,
        env=_environment(project),
        timeout=TIMEOUT_SECONDS,
    ).stdout
    if NOTE.encode() not in output:
        raise HelixError(f"the ambient hook did not give the note on {SOURCE}")
    return str(msgspec.json.decode(output)["hookSpecificOutput"]["additionalContext"])


def _environment(project: Path) -> dict[str, str]:
    return os.environ | {"HELIX_AUTOSTART": "1", "CLAUDE_PROJECT_DIR": str(project)}


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) if isinstance(error, HelixError) else f"{type(error).__name__}: {error}"
