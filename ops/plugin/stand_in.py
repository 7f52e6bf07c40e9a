"""The MCP server of a conversation that began before Helix was set up.

Hooks wait for a starting server, so this one answers at once, with no tools. When the build is
ready it starts the real server, announces its tools, and from then on only relays.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import first_run

POLL_SECONDS = 0.25
# The events whose answer can hold both a message for the user and context for the model.
TELLING_EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse")
METHOD_NOT_FOUND = -32601


def with_message(answer, message):
    """A hook's answer, with a message for the user before any that it has."""
    if not message:
        return answer
    output = json.loads(answer.strip() or "{}")
    output["systemMessage"] = _joined(message, output.get("systemMessage"))
    return json.dumps(output)


class StandIn:
    def __init__(self):
        self._sending = threading.Lock()
        self._server = None  # the real one, once it has been initialised
        self._instructions = ""
        self._greeted = None  # the first hook call that the real server gets

    def run(self):
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # it is how the client ends its servers
        for line in sys.stdin.buffer:
            if not self._server:
                self._answer(json.loads(line))
                continue
            if not self._greeted and _telling_event(request := json.loads(line)):
                self._greeted = request
            self._server.stdin.write(line)
            self._server.stdin.flush()

    def _answer(self, request):
        method, params = request.get("method"), request.get("params")
        if "id" not in request or not method:
            return
        if method == "initialize":
            result = {
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "helix", "version": "0"},
            }
            threading.Thread(target=self._hand_over, args=[request], daemon=True).start()
        elif method == "tools/list":
            result = {"tools": []}
        elif method == "tools/call":
            event = _telling_event(request)
            news = first_run.news_for(event.get("session_id", "")) if event else ""
            if first_run.is_usable():  # the real server is starting, and will bring the news
                news = ""
            result = {"content": [{"type": "text", "text": with_message("", news)}]}
        elif method == "ping":
            result = {}
        else:
            error = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
            self._send(_line(id=request["id"], error=error))
            return
        self._send(_line(id=request["id"], result=result))

    def _hand_over(self, initialize):
        while not first_run.is_usable():
            time.sleep(POLL_SECONDS)
        first_run.wait_for_installer()
        try:
            pipe = subprocess.PIPE
            server = subprocess.Popen([first_run.HELIX, "serve"], stdin=pipe, stdout=pipe)
            server.stdin.write(_line(**initialize))
            server.stdin.flush()
            self._instructions = json.loads(server.stdout.readline())["result"]["instructions"]
            server.stdin.write(_line(method="notifications/initialized"))
            self._server = server
            self._send(_line(method="notifications/tools/list_changed"))
            self._relay(server.stdout)
        finally:
            os._exit(1)  # the real server has ended, and the client starts a crashed one again

    def _relay(self, replies):
        for line in replies:
            if self._greeted and (reply := json.loads(line)).get("id") == self._greeted["id"]:
                [content] = reply["result"]["content"]
                content["text"] = self._greeting(content["text"], _telling_event(self._greeted))
                self._send(_line(**reply))
                break
            self._send(line)
        for line in replies:
            self._send(line)

    def _greeting(self, answer, event):
        """A hook's answer, with what the conversation missed at its start, and the good news."""
        start = json.dumps({**event, "hook_event_name": "SessionStart", "source": "startup"})
        command = [first_run.HELIX, "hook", "session"]
        missed = subprocess.run(command, input=start.encode(), capture_output=True).stdout
        missed = json.loads(missed or "{}").get("hookSpecificOutput", {}).get("additionalContext")
        output = json.loads(answer or "{}")
        own = output.setdefault("hookSpecificOutput", {"hookEventName": event["hook_event_name"]})
        own["additionalContext"] = _joined(self._instructions, missed, own.get("additionalContext"))
        first_run.news_for(event.get("session_id", ""))  # so that no later conversation repeats it
        return with_message(json.dumps(output), first_run.ready_message())

    def _send(self, line):
        with self._sending:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


def _telling_event(request):
    """The event of a hook call, if it is the main agent's and its answer can hold news."""
    params = request.get("params") or {}
    event = params.get("arguments", {}) if params.get("name") == "hook" else {}
    can_tell = event.get("hook_event_name") in TELLING_EVENTS and not event.get("agent_id")
    return event if can_tell else None


def _line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def _joined(*texts):
    return "\n".join(filter(None, texts))
