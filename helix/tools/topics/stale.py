"""`topics action=stale`: the entries whose code has changed or gone."""

import contextlib

from helix import render
from helix.code.following import CODE_CHANGED, CODE_GONE, Trail
from helix.code.listing import read_listing
from helix.code.tracking import has_code, stale_trails, track
from helix.log.entry import split_source
from helix.memory import Found, Memory, load
from helix.search.query import Query, allowed_rows
from helix.tools.arguments import TopicsArguments
from helix.tools.reply import Reply, listing
from helix.writing.secrets import mask_secrets

LEAST_LINES = 5
MOST_LINES = 20
ADVICE = "revise one that still holds, and supersede or delete one that does not"


def stale(memory: Memory, arguments: TopicsArguments) -> Reply:
    view = memory.view(arguments.scope)
    root = view.store.root()
    if has_code(view, root):
        # The agent asks just after its edits, and the worker may not have looked yet.
        with contextlib.suppress(OSError):  # on a read-only disk, its last look must do
            track(view, root)
    trails = stale_trails(view)
    allowed = allowed_rows(view, Query(topic=arguments.topic))
    rows = [row for key in trails if (row := view.row_of(key)) is not None and allowed[row]]
    entries = [
        found
        for found in load(view, rows)
        if found.place.stale and not memory.successor(found.entry.id)
    ]
    if not entries:
        return Reply("no stale entries")
    entries.sort(key=lambda found: (bool(found.entry.origin), split_source(found.place.source)))
    blocks = (
        _with_code(memory, found, root, trails[found.entry.id])
        if arguments.refresh
        else render.line(memory, found, found.place.source)
        for found in entries
    )
    shown = listing(blocks, len(entries), "give a topic")
    return Reply(f"{render.plural(len(entries), 'stale entry')}; {ADVICE}\n{shown}", entries)


def _with_code(memory: Memory, found: Found, root: str, trail: Trail) -> str:
    block = f"{render.header(memory, found)}\n{render.body(found.entry, MOST_LINES)}"
    code = read_listing(root, trail.file)
    if code is None or trail.stale not in (CODE_CHANGED, CODE_GONE):
        return block
    first = trail.line or split_source(found.entry.source)[1]
    first = max(1, min(first, len(code.lines) - 1))
    count = min(MOST_LINES, max(LEAST_LINES, trail.last_line - first + 1))
    text = b"\n".join(code.lines[first - 1 : first - 1 + count]).decode(errors="replace")
    lines = enumerate(mask_secrets(text.rstrip())[0].split("\n"), first)
    title = "the code now" if trail.stale == CODE_CHANGED else "in its place"
    numbered = (f"  {number:>5} | {render.clip(line.rstrip())}" for number, line in lines)
    return "\n".join((block, f"  {title}:", *numbered))
