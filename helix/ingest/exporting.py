"""Gather what an export holds."""

from helix.errors import HelixError
from helix.index import keys
from helix.index.stores import Found, Stores, load
from helix.text.secrets import quoted
from helix.writing.links import pinned
from helix.writing.masking import Masking


def exported_topics(
    stores: Stores, scope: str | None, masking: Masking, only: str = ""
) -> dict[str, list[Found]]:
    """Each topic's entries in their order, with links as ids. `only` is a topic and those below."""
    topics: dict[str, list[Found]] = {}
    for view in stores.views_in(scope) if scope else [stores.view()]:
        for topic in view.listed(keys.TOPIC):
            if only and not f"{topic}/".startswith(f"{only}/"):
                continue
            for found in load(view, view.topic_rows(topic)):
                # The original's records were never screened, and an export gets passed around.
                entry = masking.entry(
                    found.entry.changed(links=pinned(stores, view, found.entry.links)),
                    f"#{found.entry.id}",
                )
                topics.setdefault(entry.topic, []).append(Found(view, found.row, entry))
    if only and not topics:
        raise HelixError(f"there is no topic {quoted(only)} to export")
    return dict(sorted(topics.items()))
