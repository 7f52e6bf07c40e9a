"""The `read` tool."""

from helix import render
from helix.errors import HelixError
from helix.memory import Found, Memory, load
from helix.tools.arguments import ReadArguments
from helix.tools.reply import Reply, listing
from helix.tools.targets import entry_at, entry_with_id, named_topic

# Reading a long topic through says little about any one of its entries.
MOST_USED = 20


def read(memory: Memory, arguments: ReadArguments) -> Reply:
    if arguments.id:
        entries = [entry_with_id(memory, name, arguments.scope) for name in arguments.id]
        return read_whole(memory, entries)
    if not arguments.topic:
        raise HelixError('give an "id" or a "topic"')
    view, topic = named_topic(memory, arguments.topic, arguments.scope)
    if arguments.index is not None:
        return read_whole(memory, [entry_at(view, topic, arguments.index)])
    entries = load(view, view.topic_rows(topic))
    blocks = (whole_entry(memory, found) for found in entries)
    rest = "read one by index, or search in the topic"
    text = f"{topic}: {render.plural(len(entries), 'entry')}\n{listing(blocks, len(entries), rest)}"
    return Reply(text, entries, used=entries if len(entries) <= MOST_USED else ())


def read_whole(memory: Memory, entries: list[Found]) -> Reply:
    blocks = (whole_entry(memory, found) for found in entries)
    return Reply(listing(blocks, len(entries), "read fewer at once"), entries, used=entries)


def whole_entry(memory: Memory, found: Found) -> str:
    entry = found.entry
    details = (
        entry.modified and f"modified {entry.modified}",
        entry.links and f"links: {' '.join(entry.links)}",
        entry.supersedes and f"supersedes {' '.join(f'#{old}' for old in entry.supersedes)}",
    )
    header = render.header(memory, found, *(d or "" for d in details), position=found.position)
    return f"{header}\n{render.body(entry)}"
