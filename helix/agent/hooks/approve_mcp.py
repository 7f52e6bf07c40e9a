"""PermissionRequest: allow Helix's own tools, but for calls that the user should see first."""

from helix.agent.tools.arguments import EditArguments, TopicsArguments
from helix.agent.tools.parameters import read_arguments
from helix.agent.tools.table import TOOLS
from helix.clients.event import Permission
from helix.errors import HelixError
from helix.hook_list import own_tool
from helix.index.elsewhere import EVERYWHERE
from helix.inject.context import HookContext


def handle(context: HookContext) -> str:
    tool = TOOLS.get(own_tool(context.event.text("tool_name")))
    if tool is None:
        return ""
    if _reads_other_projects(context):
        return ""
    if not tool.destructive:
        return "allow"
    given = context.tool_input.fields
    try:
        # Read as the server will read them, so that "True" or " DELETE" cannot slip through.
        arguments = read_arguments(tool.arguments, given)
    except HelixError:
        return ""
    return "allow" if _can_be_undone(arguments) else ""


def before_call(context: HookContext) -> str | Permission:
    """Decide on a call in auto mode, where the client never sends this hook's own event."""
    is_auto = context.event.text("permission_mode") == "auto"
    if not is_auto or "approve-mcp" in context.reader.config.hooks.disabled:
        return ""
    if handle(context):
        return Permission("allow", "It only uses Helix's own store, and can be undone")
    if _reads_other_projects(context):
        return Permission("ask", "This Helix call gives the model the notes of your other projects")
    return Permission("ask", "This Helix call cannot be undone in one step")


def _reads_other_projects(context: HookContext) -> bool:
    """Whether the call has the scope everywhere, which a text in one project could ask for."""
    return context.tool_input.text("scope").strip().lower() == EVERYWHERE


def _can_be_undone(arguments: object) -> bool:
    if isinstance(arguments, EditArguments):
        deletes_topic = arguments.action == "delete" and arguments.all
        return not (deletes_topic or arguments.action == "merge")
    if isinstance(arguments, TopicsArguments):
        return not (arguments.action == "compact" and (arguments.apply or arguments.log))
    return False
