"""A web server on loopback that answers as it is told, and notes every request."""

import contextlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.support.fence import LOOPBACK


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, client, site):
        super().__init__(request, client, site, directory=site.folder)

    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers))
        with contextlib.suppress(OSError):  # the client may hang up on purpose
            if route := site.routes.get(self.path) or site.routes.get("*"):
                route(self)
            elif site.folder:
                super().do_GET()
            else:
                answer(status=404)(self)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass


class Website(ThreadingHTTPServer):
    def __init__(self, folder=None, tls=None):
        super().__init__((LOOPBACK, 0), Handler)
        self.folder = folder
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()
        self.host = f"{LOOPBACK}:{self.server_port}"
        self.url = f"http://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        # The standard one looks up the machine's name.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def answer(body="", status=200, kind="text/markdown", **headers):
    """A route. With an `ETag`, it answers a conditional request with 304."""
    data = body.encode() if isinstance(body, str) else body

    def route(handler):
        unchanged = "ETag" in headers and handler.headers["If-None-Match"] == headers["ETag"]
        handler.send_response(304 if unchanged else status)
        for name, value in {"Content-Type": kind, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(b"" if unchanged else data)

    return route


def redirect(location):
    return answer(status=302, Location=location)


def trickle(handler):
    """Never ends its headers, and never falls silent."""
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b"z")


def endless(handler):
    answer()(handler)
    while not handler.server.closing.is_set():
        handler.wfile.write(b"more " * 20_000)
