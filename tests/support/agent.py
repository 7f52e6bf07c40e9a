"""Send hook events as Claude Code sends them to the server, with every field a string."""

import json
import re

from helix.agent.hooks.dispatch import answer, request_to_tool
from helix.hook_list import HOOKS
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner


def run_job(reader, name):
    """Do what the daemon does once a hook has left work for it."""
    runner, store = Runner(reader.home, reader.now), reader.refresh().view().store
    if store in reader.home.all_stores():
        assert not runner.run_all([JOBS[name]], [store])


def shown(text):
    """The ids of the entries in injected text, in order."""
    return re.findall(r"^#([0-9a-z]{8}) ", text, re.MULTILINE)


class Agent:
    def __init__(self, reader, session="one", subagent=""):
        self.reader = reader
        self.identity = {"session_id": session, "agent_id": subagent, "cwd": reader.project.root}

    def answer(self, hook, **fields):
        given = {"hook_event_name": HOOKS[hook].event, **self.identity, **fields}
        values = {name: given.get(name, "") for name in HOOKS[hook].fields}
        strings = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
        return answer(self.reader.opened, request_to_tool(self.reader.home, strings))

    def __call__(self, hook, **fields):
        """The context that the hook adds."""
        if not (
            output := json.loads(self.answer(hook, **fields) or "{}").get("hookSpecificOutput")
        ):
            return ""
        assert output["hookEventName"] == HOOKS[hook].event
        return output["additionalContext"]

    def use(self, tool, **given):
        return self("ambient", tool_name=tool, tool_input=given)

    def read(self, path):
        return self.use("Read", file_path=f"{self.reader.project.root}/{path}")

    def edit(self, path, old="old", new="new"):
        path = f"{self.reader.project.root}/{path}"
        return self.use("Edit", file_path=path, old_string=old, new_string=new)

    def fail(self, command, output):
        event = {"tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
        return self("error-context", tool_name="Bash", **event)

    def succeed(self, command, output="1 passed"):
        event = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return self("post-build", tool_name="Bash", **event)

    def told_user(self, hook, **fields):
        """The line that the hook shows to the user."""
        return json.loads(self.answer(hook, **fields) or "{}").get("systemMessage", "")
