"""`topics action=stale`: the entries whose code has changed or gone."""

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply, listing
from helix.code.excerpts import MOST_LINES, code_now
from helix.code.following import CODE_CHANGED, Trail
from helix.code.tracking import has_code, stale_trails, track
from helix.entry.entry import split_source
from helix.entry.kinds import Trait
from helix.git import Git, GitTimeoutError
from helix.index.reader import Found, Reader, load
from helix.retrieval import render
from helix.retrieval.query import Query, allowed_rows
from helix.text.formatting import clip, plural

GIT_TIMEOUT_SECONDS = 3.0
ADVICE = "revise one that still holds, and supersede or delete one that does not"


def stale(reader: Reader, arguments: TopicsArguments) -> Reply:
    view = reader.view(arguments.scope)
    root, notices = view.store.root(), []
    if has_code(view, root):
        # The agent asks just after its edits, and the worker may not have looked yet.
        try:
            track(view, Git(root, GIT_TIMEOUT_SECONDS))
        except (OSError, GitTimeoutError) as error:
            notices.append(f"this is as the workers last saw it: {error}")
    trails = stale_trails(view)
    allowed = allowed_rows(view, Query(topic=arguments.topic))
    rows = [row for row in view.rows_of(trails) if allowed[row]]
    entries = [
        found
        for found in load(view, rows)
        if found.place.stale and not reader.is_superseded(found.entry.id)
    ]
    if not entries:
        return Reply("no stale entries", notices=notices)
    entries.sort(
        key=lambda found: (not found.entry.has(Trait.SHARED), split_source(found.place.source))
    )
    blocks = (
        _with_code(reader, found, root, trails[found.entry.id])
        if arguments.refresh
        else render.line(reader, found, found.place.source)
        for found in entries
    )
    shown = listing(blocks, len(entries), "give a topic")
    return Reply(
        f"{plural(len(entries), 'stale entry')}; {ADVICE}\n{shown}", entries, notices=notices
    )


def _with_code(reader: Reader, found: Found, root: str, trail: Trail) -> str:
    block = f"{render.header(reader, found)}\n{render.body(found.entry, MOST_LINES)}"
    if (code := code_now(root, trail)) is None:
        return block
    lines = enumerate(code.lines, code.first)
    title = "the code now" if trail.stale == CODE_CHANGED else "in its place"
    numbered = (f"  {number:>5} | {clip(line.rstrip())}" for number, line in lines)
    return "\n".join((block, f"  {title}:", *numbered))
