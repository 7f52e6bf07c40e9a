"""Serve the page and its questions, on loopback only."""

import contextlib
import secrets
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from helix.agent.lock_turns import LOCK_TURN_SECONDS, patiently
from helix.entry.kinds import Author
from helix.errors import HelixError
from helix.index.embedding.loader import ModelLoader
from helix.index.reader import OpenProject, Reader
from helix.ui.problems import Problems
from helix.ui.projects import Projects
from helix.ui.questions import Question
from helix.ui.views import ANSWERS
from helix.ui.writes import act
from helix.ui.writes.orders import ChangedError, Order
from helix.writer.writer import Writer

PAGE = Path(__file__).with_name("page")
USUAL_PORT = 24_359  # a browser keeps the drafts by port, so they outlive a restart

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def serve_page(reader: Reader, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once it can be opened."""
    listener = _listen(port)
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    app = Guard(_application(reader, token), port, token)
    announce(f"http://127.0.0.1:{port}/{token}/")
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    for tried in (port,) if port else (USUAL_PORT, 0):
        with contextlib.suppress(OSError):
            return socket.create_server(("127.0.0.1", tried))
    raise HelixError(f"cannot listen on port {port}; choose another, or leave it out")


def _application(reader: Reader, token: str) -> Starlette:
    loader = ModelLoader(lambda: reader.config.embedding, background=True)
    loader.get(wait=False)
    # The problems are gathered on a thread, and so need views of their own.
    for_page, for_problems = (
        OpenProject(reader.home, reader.project, loader=loader).reader() for _ in range(2)
    )
    projects, problems = Projects(for_page), Problems(for_problems)

    async def list_projects(request: Request) -> Response:
        return _json({"names": projects.names()})

    def list_problems(request: Request) -> Response:
        return _json({"items": problems.current()})  # on a thread, since it is not async

    async def answer(request: Request) -> Response:
        name, body = request.path_params["name"], await request.body()
        if name != "act" and name not in ANSWERS:
            return _json({"error": f'there is no question "{name}"'}, 404)
        try:
            return _json(await patiently(partial(_answer, projects, name, body)))
        except ChangedError as error:
            return _json({"error": str(error), "changed": error.entries}, 409)
        except (HelixError, OSError, msgspec.DecodeError, RecursionError) as error:
            return _json({"error": str(error)}, 400)

    routes = [
        Route("/api/projects", list_projects, methods=["POST"]),
        Route("/api/problems", list_problems, methods=["POST"]),
        Route("/api/{name}", answer, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


async def _answer(projects: Projects, name: str, body: bytes) -> object:
    """Answer on the event loop, and so one at a time, as an open project needs."""
    if name == "act":
        order = msgspec.json.decode(body, type=Order)
        reader = projects.reader(order.project)
        return act(Writer(reader, author=Author.USER, lock_timeout=LOCK_TURN_SECONDS), order)
    question = msgspec.json.decode(body, type=Question)
    return ANSWERS[name](projects.reader(question.project), question)


def _json(data: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(data), status, media_type="application/json")


class Guard:
    """Refuses any request from another site, or without the token.

    The token is the path's first part, since a cookie would reach every other port of this host.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts:
            return "this page answers only as 127.0.0.1 or localhost"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "requests from other sites are refused"
        given = scope["path"].removeprefix("/").partition("/")[0].encode("utf-8", "replace")
        if not secrets.compare_digest(given, self._token):
            return "open the whole address that `helix ui` printed"
        return ""
