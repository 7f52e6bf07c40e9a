"""PermissionRequest: allow Helix's own tools, but for calls that the user should see first."""

from helix.errors import HelixError
from helix.hooks.table import own_tool
from helix.hooks.visit import Visit
from helix.tools.arguments import EditArguments, TopicsArguments
from helix.tools.parameters import read_arguments
from helix.tools.table import TOOLS


def handle(visit: Visit) -> str:
    tool = TOOLS.get(own_tool(visit.event.text("tool_name")))
    if tool is None:
        return ""
    if not tool.destructive:
        return "allow"
    given = visit.event.part("tool_input").fields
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
