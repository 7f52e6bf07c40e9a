"""A model hub and a SOCKS proxy, on loopback."""

import contextlib
import hashlib
import json
import selectors
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0" * 40


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def hub(folder, is_mirror=False):
    """Every model has the files of this folder. `fetched` lists those that were downloaded."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path, files = self.path.partition("?")[0], sorted(folder.iterdir())
            if "/tree/" in path:
                sizes = ((each.name, each.stat().st_size) for each in files)
                body = json.dumps(
                    [{"type": "file", "path": n, "size": s, "oid": n} for n, s in sizes]
                )
            elif "/api/" in path:
                siblings = [{"rfilename": each.name} for each in files]
                body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": siblings})
            else:
                name = path.partition("/resolve/")[2].partition("/")[2]
                if not (folder / name).is_file():
                    self.send_response(404)
                    if not is_mirror:
                        self.send_header("X-Error-Code", "EntryNotFound")
                    self.end_headers()
                    return b""
                body = (folder / name).read_bytes()
                server.fetched += [name] * (self.command == "GET")
            body = body.encode() if isinstance(body, str) else body
            self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", len(body))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.fetched = []
    return serving(server)


def socks_proxy(port):
    """Whatever it is asked for, it connects to this port on loopback."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                client.recv(512)
                client.sendall(reply)
            with socket.create_connection(("127.0.0.1", port)) as target:
                waiting = selectors.DefaultSelector()
                waiting.register(client, selectors.EVENT_READ, target)
                waiting.register(target, selectors.EVENT_READ, client)
                while data := (ready := waiting.select()[0][0]).fileobj.recv(1 << 16):
                    ready.data.sendall(data)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    return serving(server)
