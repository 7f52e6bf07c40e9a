"""Serve the page and its questions, on loopback only."""

import asyncio
import secrets
import socket
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from helix.errors import BusyError, HelixError
from helix.index.memory import LOCK_TIMEOUT_SECONDS, Memory, ProjectMemory
from helix.ui.actions import ChangedError, Order, act
from helix.ui.answers import ANSWERS, Question
from helix.ui.guard import Guard
from helix.ui.projects import LOCK_TURN_SECONDS, Projects
from helix.ui.warnings import Warnings

PAGE = Path(__file__).with_name("page")


def serve_page(memory: Memory, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once it can be opened."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise HelixError(
            f"cannot listen on port {port}; choose another, or leave it out"
        ) from error
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = Guard(_application(memory, token), port, token)
    announce(f"http://127.0.0.1:{port}/{token}/")
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _application(memory: Memory, token: str) -> Starlette:
    projects = Projects(memory)
    own = ProjectMemory(memory.home, memory.project)
    own.loader, warnings = memory.loader, Warnings(own)

    async def list_projects(request: Request) -> Response:
        return _json(projects.names())

    def list_warnings(request: Request) -> Response:
        return _json(warnings.current())  # on a thread, since it is not async

    async def answer(request: Request) -> Response:
        name, body = request.path_params["name"], await request.body()
        if name != "act" and name not in ANSWERS:
            return _json({"error": f'there is no question "{name}"'}, 404)
        try:
            return _json(await _patiently(lambda: _answer(projects, name, body)))
        except ChangedError as error:
            return _json({"error": str(error), "changed": error.entries}, 409)
        except (HelixError, OSError, msgspec.DecodeError, RecursionError) as error:
            return _json({"error": str(error)}, 400)

    routes = [
        Route("/api/projects", list_projects, methods=["POST"]),
        Route("/api/warnings", list_warnings, methods=["POST"]),
        Route("/api/{name}", answer, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _answer(projects: Projects, name: str, body: bytes) -> object:
    if name == "act":
        order = msgspec.json.decode(body, type=Order)
        return act(projects.memory(order.project), order)
    question = msgspec.json.decode(body, type=Question)
    return ANSWERS[name](projects.memory(question.project), question)


async def _patiently(work: Callable[[], object]) -> object:
    """Work runs one at a time, as a `Memory` needs, and others go on while it waits for a lock."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            return work()
        except BusyError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(LOCK_TURN_SECONDS)


def _json(data: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(data), status, media_type="application/json")
