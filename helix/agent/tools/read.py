"""The `read` tool."""

from helix.agent.tools.arguments import ReadArguments
from helix.agent.tools.reply import Reply, listing
from helix.agent.tools.targets import checked_id, entry_at, entry_with_id, named_topic
from helix.errors import HelixError
from helix.index.elsewhere import EVERYWHERE
from helix.index.reader import Found, Reader, load
from helix.search import everywhere, render
from helix.text.formatting import plural

# Reading a long topic through says little about any one of its entries.
MOST_USED = 20
EARLIER_REVISIONS = 5


def read(reader: Reader, arguments: ReadArguments) -> Reply:
    if arguments.scope == EVERYWHERE:
        return _read_everywhere(reader.everywhere(), arguments.id)
    if arguments.id:
        entries = [entry_with_id(reader, name, arguments.scope) for name in arguments.id]
        return read_whole(reader, entries)
    if not arguments.topic:
        raise HelixError('give an "id" or a "topic"')
    view, topic = named_topic(reader, arguments.topic, arguments.scope)
    if arguments.index is not None:
        return read_whole(reader, [entry_at(view, topic, arguments.index)])
    entries = load(view, view.topic_rows(topic))
    blocks = (whole_entry(reader, found) for found in entries)
    rest = "read one by index, or search in the topic"
    text = f"{topic}: {plural(len(entries), 'entry')}\n{listing(blocks, len(entries), rest)}"
    return Reply(text, entries, used=entries if len(entries) <= MOST_USED else ())


def _read_everywhere(reader: Reader, names: tuple[str, ...]) -> Reply:
    """Each project's version of these entries."""
    if not names:
        raise HelixError('scope everywhere takes an "id"; for a topic, use search with that scope')
    entries: list[Found] = []
    notices = reader.elsewhere.notices
    for entry_id in map(checked_id, names):
        if not (hits := everywhere.with_id(reader, entry_id)):
            raise HelixError("; ".join((f"no project has an entry #{entry_id}", *notices)))
        entries += everywhere.named(reader, hits, len(hits))
    reply = read_whole(reader, entries)
    reply.notices += notices
    return reply


def read_whole(reader: Reader, entries: list[Found]) -> Reply:
    blocks = (whole_entry(reader, found) for found in entries)
    return Reply(listing(blocks, len(entries), "read fewer at once"), entries, used=entries)


def whole_entry(reader: Reader, found: Found) -> str:
    entry, view = found.entry, found.view
    versions = view.entries(reversed(view.versions(entry.id)[-EARLIER_REVISIONS - 1 :]))
    earlier = list(dict.fromkeys(version.revision for version in versions))[1:]
    details = (
        entry.modified and f"modified {entry.modified}",
        entry.links and f"links: {' '.join(entry.links)}",
        entry.supersedes and f"supersedes {' '.join(f'#{old}' for old in entry.supersedes)}",
        f"revision {entry.revision}" + (f" (before it: {', '.join(earlier)})" if earlier else ""),
    )
    header = render.header(reader, found, *(d or "" for d in details), position=found.position)
    return f"{header}\n{render.body(entry)}"
