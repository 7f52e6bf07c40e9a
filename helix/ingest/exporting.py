"""Gather what an export holds."""

from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index import keys
from helix.index.links import pinned
from helix.index.reader import Found, Reader, load
from helix.text.secrets import quoted


def exported_topics(
    reader: Reader, scope: str | None, masking: Masking, only: str = ""
) -> dict[str, list[Found]]:
    """Each topic's entries in their order, with links as ids. `only` is a topic and those below."""
    topics: dict[str, list[Found]] = {}
    for view in reader.views_in(scope) if scope else [reader.view()]:
        for topic in view.listed(keys.TOPIC):
            if only and not f"{topic}/".startswith(f"{only}/"):
                continue
            for found in load(view, view.topic_rows(topic)):
                # The original's records were never screened, and an export gets passed around.
                entry = masking.entry(
                    found.entry.changed(links=pinned(reader, view, found.entry.links)),
                    f"#{found.entry.id}",
                )
                topics.setdefault(entry.topic, []).append(Found(view, found.row, entry))
    if only and not topics:
        raise HelixError(f"there is no topic {quoted(only)} to export")
    return dict(sorted(topics.items()))
