"""Serve the page and its questions, on loopback only."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.ui.answers import ANSWERS, Question
from helix.ui.guard import Guard
from helix.ui.projects import Projects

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
    app = Guard(_application(Projects(memory), token), port, token)
    announce(f"http://127.0.0.1:{port}/{token}/")
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _application(projects: Projects, token: str) -> Starlette:
    # Async handlers run one at a time, which is how a `Memory` must be used.
    async def list_projects(request: Request) -> Response:
        return _json(projects.names())

    async def answer(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in ANSWERS:
            return _json({"error": f'there is no question "{name}"'}, 404)
        try:
            question = msgspec.json.decode(await request.body(), type=Question)
            return _json(ANSWERS[name](projects.memory(question.project), question))
        except (HelixError, OSError, msgspec.DecodeError, RecursionError) as error:
            return _json({"error": str(error)}, 400)

    routes = [
        Route("/api/projects", list_projects, methods=["POST"]),
        Route("/api/{name}", answer, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _json(data: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(data), status, media_type="application/json")
