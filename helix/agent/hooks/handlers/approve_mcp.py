"""PermissionRequest: allow Helix's own tools, but for calls that the user should see first."""

from helix.agent.hooks.context import HookContext
from helix.agent.tools.arguments import EditArguments, TopicsArguments
from helix.agent.tools.parameters import read_arguments
from helix.agent.tools.table import TOOLS
from helix.errors import HelixError
from helix.hook_list import own_tool


def handle(context: HookContext) -> str:
    tool = TOOLS.get(own_tool(context.event.text("tool_name")))
    if tool is None:
        return ""
    if not tool.destructive:
        return "allow"
    given = context.event.part("tool_input").fields
    try:
        # Read as the server will read them, so that "True" or " DELETE" cannot slip through.
        arguments = read_arguments(tool.arguments, given)
    except HelixError:
        return ""
    return "allow" if _can_be_undone(arguments) else ""


def _can_be_undone(arguments: object) -> bool:
    if isinstance(arguments, EditArguments):
        deletes_topic = arguments.action == "delete" and arguments.all
        return not (deletes_topic or arguments.action == "merge")
    if isinstance(arguments, TopicsArguments):
        return not (arguments.action == "compact" and (arguments.apply or arguments.log))
    return False
