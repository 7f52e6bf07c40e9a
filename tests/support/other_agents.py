"""Run the real Codex or Gemini CLI against a scripted model, in a network namespace.

A script has a step for each model turn, as for `claude.py`: a tool call or a text.
"""

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1
PACKAGES = {"codex": "@openai/codex", "gemini": "@google/gemini-cli"}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def find_agent(name):
    import pytest

    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}: npm install {PACKAGES[name]}")
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip(f"needs `unshare -rn`, to keep {name} off the network")
    return program


def converse(name, home, project, script, prompt, trusting=True, options=()):
    """Gives the text of each request that reached the model. `options` go to the client."""
    return _isolated(name, home, project, [script, prompt, trusting, options])


def in_editor(home, project, *actions):
    """Drive Codex as an editor does. See `_Editor` for the actions, each a list with its name."""
    return _isolated("codex", home, project, actions, in_editor=True)


def scripted(tool, given):
    """A call as Codex's default model makes it, from JavaScript."""
    return {"name": "exec", "input": f"text(await tools.{tool}({json.dumps(given)}))"}


def _isolated(name, home, project, work, in_editor=False):
    path = f"{os.path.dirname(shutil.which('node'))}:{os.defpath}"
    env = {"HOME": str(home), "PATH": path, "HELIX_AUTOSTART": "0"}
    job = [name, find_agent(name), str(project), env, work, in_editor]
    done = subprocess.run(
        ["unshare", "-rn", sys.executable, "-I", __file__],
        input=json.dumps(job),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return ["\n".join(_strings(request)) for request in json.loads(done.stdout)]


def codex_hooks(home, project):
    """Codex's own account of its hooks, with the key and the hash by which it trusts each."""
    command = ["unshare", "-rn", find_agent("codex"), "app-server"]
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, text=True) as server:
        return _Editor(server).call("hooks/list", cwds=[str(project)])["data"][0]["hooks"]


class _Editor:
    """A client of `codex app-server`, with one conversation open."""

    def __init__(self, server, mock=None):
        self._server, self._mock, self._thread = server, mock, None
        about = {"name": "test", "version": "1"}
        self.call("initialize", clientInfo=about, capabilities={"experimentalApi": True})

    def call(self, method, **params):
        self._send(id=method, method=method, params=params)
        reply = next(r for r in map(json.loads, self._server.stdout) if r.get("id") == method)
        assert "result" in reply, reply
        return reply["result"]

    def start(self, history="paginated"):
        self._open("thread/start", sandbox="danger-full-access", historyMode=history)

    def resume(self, thread):
        self._open("thread/resume", threadId=thread)

    def fork(self):
        self._open("thread/fork", threadId=self._thread)

    def archive(self):
        self.call("thread/archive", threadId=self._thread)

    def rewind(self):
        last, *_ = self.call("thread/turns/list", threadId=self._thread)["data"]
        self.call("thread/revert", threadId=self._thread, beforeTurnId=last["id"])

    def say(self, text, script=(), mode="default", reply=None):
        """Take a turn. The `reply` goes to whatever Codex asks of the user."""
        self._mock.steps.extend(script)
        self.call(
            "turn/start",
            threadId=self._thread,
            input=[{"type": "text", "text": text}],
            collaborationMode={"mode": mode, "settings": {"model": self._model}},
        )
        for message in map(json.loads, self._server.stdout):
            if "id" in message:
                self._send(id=message["id"], result=reply)
            elif message["method"] == "turn/completed":
                return

    def _open(self, method, **params):
        opened = self.call(method, **params)
        self._thread, self._model = opened["thread"]["id"], opened["model"]

    def _send(self, **message):
        print(json.dumps(message), file=self._server.stdin, flush=True)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


def _responses_events(step, number):
    text = [{"type": "output_text", "text": step.get("text")}]
    item = {"type": "message", "role": "assistant", "content": text}
    if "name" in step:
        item = {"name": step["name"], "call_id": f"call_{number}"}
        item |= {"namespace": step["namespace"]} if "namespace" in step else {}
        if isinstance(step["input"], str):
            item |= {"type": "custom_tool_call", "input": step["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    ]


def _gemini_events(step, _):
    part = (
        {"functionCall": {"name": step["name"], "args": step["input"]}} if "name" in step else step
    )
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith(("/responses", "alt=sse")):
            self.send_error(404)
            return
        server = self.server
        server.requests.append(body)
        step = server.steps.popleft() if server.steps else {"text": "done"}
        events = (_gemini_events if "sse" in self.path else _responses_events)(
            step, len(server.requests)
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    def log_message(self, *_):
        pass


def _codex_settings(address):
    provider = f'{{name="mock", base_url="{address}/v1", wire_api="responses"}}'
    settings = (
        f"model_providers.mock={provider}",
        'model_provider="mock"',
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
    )
    return [word for setting in settings for word in ("-c", setting)]


def _codex(address, env, prompt, trusting, options):
    trust = ["--dangerously-bypass-hook-trust"] * trusting
    sandbox = ["--sandbox", "danger-full-access"]
    return ["exec", *sandbox, *_codex_settings(address), *trust, *options, prompt]


def _gemini(address, env, prompt, trusting, options):
    settings = Path(env["HOME"], ".gemini/settings.json")
    settings.parent.mkdir(exist_ok=True)
    if not settings.exists():
        settings.write_text(json.dumps(GEMINI_SETTINGS))
    env |= {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "dummy"}
    env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["--yolo", *options, "-p", prompt]


def _run_isolated(name, program, project, env, work, in_editor):
    if [each for _, each in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("refusing to run: this network namespace holds more than loopback")
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    mock = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    mock.steps, mock.requests = deque(), []
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{mock.server_port}"
    if in_editor:
        command, pipe = [program, "app-server", *_codex_settings(address)], subprocess.PIPE
        pipes = {"stdin": pipe, "stdout": pipe, "text": True}
        with subprocess.Popen(command, cwd=project, env=env, **pipes) as server:
            editor = _Editor(server, mock)
            for action, *arguments in work:
                getattr(editor, action)(*arguments)
    else:
        script, *given = work
        mock.steps.extend(script)
        arguments = {"codex": _codex, "gemini": _gemini}[name](address, env, *given)
        options = {"cwd": project, "env": env, "stdin": subprocess.DEVNULL, "stdout": sys.stderr}
        subprocess.run([program, *arguments], check=True, timeout=150, **options)
    return mock.requests


if __name__ == "__main__":
    json.dump(_run_isolated(*json.load(sys.stdin)), sys.stdout)
