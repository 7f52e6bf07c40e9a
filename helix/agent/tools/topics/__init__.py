"""The `topics` tool: one function for each action."""

from pkgutil import resolve_name

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply
from helix.index.stores import Stores

# Imported on first use: listing the topics should not wait for the importers to load.
ACTIONS = {
    "list": "browse:list_topics",
    "recent": "browse:recent",
    "entries": "browse:entries",
    "session": "browse:session",
    "stats": "stats:stats",
    "xref": "references:xref",
    "graph": "references:graph",
    "stale": "stale:stale",
    "prune": "browse:prune",
    "compact": "upkeep:compact",
    "reindex": "upkeep:reindex",
    "export": "transfer:export",
    "import": "transfer:import_json",
    "checkpoint": "checkpoint:save",
    "resume": "checkpoint:resume",
    "clear_checkpoint": "checkpoint:clear",
    "spiral": "spiral:spiral",
    "insights": "insights:insights",
}


def topics(stores: Stores, arguments: TopicsArguments) -> Reply:
    reply: Reply = resolve_name(f"{__name__}.{ACTIONS[arguments.action]}")(stores, arguments)
    return reply
