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


def converse(name, home, project, script, prompt, trusting=True):
    """Gives the text of each request that reached the model."""
    path = f"{os.path.dirname(shutil.which('node'))}:{os.defpath}"
    env = {"HOME": str(home), "PATH": path, "HELIX_AUTOSTART": "0"}
    job = [name, find_agent(name), str(project), env, script, prompt, trusting]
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
        calls = {
            "initialize": {"clientInfo": {"name": "test", "version": "1"}},
            "hooks/list": {"cwds": [str(project)]},
        }
        for method, params in calls.items():
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == method)
    return reply["result"]["data"][0]["hooks"]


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


def _codex(address, env, prompt, trusting):
    provider = f'{{name="mock", base_url="{address}/v1", wire_api="responses"}}'
    settings = (
        f"model_providers.mock={provider}",
        'model_provider="mock"',
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
    )
    options = [word for setting in settings for word in ("-c", setting)]
    options += ["--dangerously-bypass-hook-trust"] * trusting
    return ["exec", "--sandbox", "danger-full-access", "-m", "gpt-5.5", *options, prompt]


def _gemini(address, env, prompt, trusting):
    settings = Path(env["HOME"], ".gemini/settings.json")
    settings.parent.mkdir(exist_ok=True)
    if not settings.exists():
        settings.write_text(json.dumps(GEMINI_SETTINGS))
    env |= {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "dummy"}
    env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["--yolo", "-m", "gemini-2.5-flash", "-p", prompt]


def _run_isolated(name, program, project, env, script, prompt, trusting):
    if [each for _, each in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("refusing to run: this network namespace holds more than loopback")
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    mock = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    mock.steps, mock.requests = deque(script), []
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{mock.server_port}"
    arguments = {"codex": _codex, "gemini": _gemini}[name](address, env, prompt, trusting)
    options = {"cwd": project, "env": env, "stdin": subprocess.DEVNULL, "stdout": sys.stderr}
    subprocess.run([program, *arguments], check=True, timeout=150, **options)
    return mock.requests


if __name__ == "__main__":
    json.dump(_run_isolated(*json.load(sys.stdin)), sys.stdout)
