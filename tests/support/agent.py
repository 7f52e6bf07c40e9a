"""Send hook events as Claude Code sends them to the server, with every field a string."""

import json
import re

from helix.agent.hooks.dispatch import answer_in_server
from helix.hook_list import HOOKS


def shown(text):
    """The ids of the entries in injected text, in order."""
    return re.findall(r"^#([0-9a-z]{8}) ", text, re.MULTILINE)


class Agent:
    def __init__(self, memory, session="one", subagent=""):
        self.memory = memory
        self.identity = {"session_id": session, "agent_id": subagent, "cwd": memory.project.root}

    def answer(self, hook, **fields):
        given = {"hook_event_name": HOOKS[hook].event, **self.identity, **fields}
        values = {name: given.get(name, "") for name in HOOKS[hook].fields}
        strings = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
        return answer_in_server(self.memory, strings)

    def __call__(self, hook, **fields):
        """The context that the hook adds."""
        if not (answer := self.answer(hook, **fields)):
            return ""
        output = json.loads(answer)["hookSpecificOutput"]
        assert output["hookEventName"] == HOOKS[hook].event
        return output["additionalContext"]

    def use(self, tool, **given):
        return self("ambient", tool_name=tool, tool_input=given)

    def read(self, path):
        return self.use("Read", file_path=f"{self.memory.project.root}/{path}")

    def edit(self, path, old="old", new="new"):
        path = f"{self.memory.project.root}/{path}"
        return self.use("Edit", file_path=path, old_string=old, new_string=new)

    def fail(self, command, output):
        event = {"tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
        return self("error-context", tool_name="Bash", **event)

    def succeed(self, command, output="1 passed"):
        event = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return self("post-build", tool_name="Bash", **event)
