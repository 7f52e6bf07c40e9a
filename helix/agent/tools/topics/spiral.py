"""`topics action=spiral`: how many entries each level holds."""

from msgspec import structs

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply
from helix.index.reader import Reader
from helix.retrieval.spiral.census import Census, take_census
from helix.retrieval.spiral.levels import LEVELS
from helix.text.formatting import plural

WEB_IS_OFF = "web enrichment is off; `helix config web.enabled true` turns it on"


def spiral(reader: Reader, arguments: TopicsArguments) -> Reply:
    census = take_census(reader, arguments.scope)
    lines = [totals(census), *(f"{each.title}: {census.levels[each.label]:,}" for each in LEVELS)]
    enabled = reader.config.web.enabled
    lines += [] if enabled else [WEB_IS_OFF]
    return Reply("\n".join(lines), data=structs.asdict(census) | {"web_enabled": enabled})


def totals(census: Census) -> str:
    used, summaries = f"{census.used:,} used", plural(census.summaries, "summary")
    return f"{plural(census.entries, 'entry')}, {used}, {summaries}"
