"""The one way to call a tool, for the server, the commands and the page."""

from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.parameters import read_arguments
from helix.agent.tools.reply import Reply
from helix.agent.tools.table import TOOLS, Handler, handler_of
from helix.entry.ids import conversation_name
from helix.errors import BusyError, HelixError
from helix.index.backups import loss_warnings
from helix.index.view import View
from helix.search.spiral.uses import record_uses
from helix.text.formatting import plural
from helix.text.secrets import mask_secrets, quoted
from helix.transfer.team import intake, status
from helix.writer.moves import finish_moves
from helix.writer.parting import settle_clones
from helix.writer.writer import Writer

TEAM_IS_BEHIND = "the team's files in .helix/ have changed, and are being read; ask again shortly"


def call_tool(
    writer: Writer,
    name: str,
    given: Mapping[str, Any],
    *,
    is_use: bool = True,
    stored: Sequence[str] = (),
) -> Reply:
    """Run a tool. One that only reads is given the writer's reader, and so cannot write.

    `is_use` is false for a person browsing, which lifts no entry in the spiral. `stored` are the
    ids that the caller has stored so far.
    """
    if name not in TOOLS:
        raise HelixError(f"there is no tool {quoted(name)}; the tools are {', '.join(TOOLS)}")
    try:
        arguments = read_arguments(TOOLS[name].arguments, given)
        writer.reader.opened.reach_known()
        writer = writer.refresh()
        reply = _run(writer, handler_of(name, arguments), arguments, stored)
    except BusyError:
        raise
    except (HelixError, OSError) as error:
        failure = f"{name} failed" if name in ("batch", "topics") else f"cannot {name}"
        raise HelixError(f"{failure}: {mask_secrets(str(error))[0]}") from error
    if is_use:
        record_uses(reply.used, writer.reader.now())
    for view in writer.reader.views:
        reply.notices += _warnings(view)
    return reply


def catch_up(writer: Writer) -> None:
    """Do at once what the jobs would, so that a write starts from the true state."""
    settle_clones(writer.reader.home, writer.reader.project, writer.lock_timeout)
    intake.catch_up(writer)
    finish_moves(writer)


def _run(writer: Writer, handler: Handler, arguments: object, stored: Sequence[str]) -> Reply:
    function: Callable[..., Reply] = resolve_name(f"{__package__}.{handler.name}")
    if handler.writes:
        catch_up(writer)
        return function(writer.refresh(), arguments)
    # These two are about the caller itself.
    about_caller: dict[str, list[object]] = {
        "session": [stored],
        "resume": [conversation_name(writer.conversation)],
    }
    action = arguments.action if isinstance(arguments, TopicsArguments) else ""
    reply = function(writer.reader, arguments, *about_caller.get(action, ()))
    if status.ask_for_changes(writer.reader):
        reply.notices.append(TEAM_IS_BEHIND)
    return reply


def _warnings(view: View) -> list[str]:
    found = loss_warnings(view)
    if damage := view.damage():
        records = plural(len(damage), "damaged record")
        found.append(f"warning: {view.store.log} has {records}; run `helix doctor`")
    return found
