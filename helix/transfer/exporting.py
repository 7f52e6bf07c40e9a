"""Gather what an export holds."""

from helix.errors import HelixError
from helix.index import keys
from helix.memory import Found, Memory, load
from helix.writing.links import pinned
from helix.writing.screening import masked
from helix.writing.secrets import quoted


def exported_topics(memory: Memory, scope: str | None, only: str = "") -> dict[str, list[Found]]:
    """Each topic's entries in their order, with links as ids. `only` is a topic and those below."""
    topics: dict[str, list[Found]] = {}
    for view in memory.views_in(scope) if scope else [memory.view()]:
        for topic in view.listed(keys.TOPIC):
            if only and not f"{topic}/".startswith(f"{only}/"):
                continue
            for found in load(view, view.topic_rows(topic)):
                # The original's records were never screened, and an export gets passed around.
                entry, _ = masked(
                    found.entry.changed(links=pinned(memory, view, found.entry.links))
                )
                topics.setdefault(entry.topic, []).append(Found(view, found.row, entry))
    if only and not topics:
        raise HelixError(f"there is no topic {quoted(only)} to export")
    return dict(sorted(topics.items()))
