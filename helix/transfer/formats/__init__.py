"""The formats that `helix import` reads. A new one is a file here, and a row in `FORMATS`."""

from collections.abc import Callable

from msgspec import Struct

from helix.errors import HelixError
from helix.transfer.formats import (
    basic_memory,
    claude_code,
    claude_mem,
    export,
    json_lines,
    log,
    markdown_export,
    memory_server,
    memory_service,
)
from helix.transfer.imports.source import Problem, Reading, Source
from helix.transfer.omissions import EMPTY


class Format(Struct, frozen=True):
    """A format that can be imported: how a file is known to be in it, and how it is read."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Reading]
    has_projects: bool = False  # one file holds the notes of several

    def incoming_in(self, source: Source) -> Reading:
        """Read a file, and count on the source what no entry holds."""
        if source.is_project_chosen and not self.has_projects:
            raise HelixError(f"{source.path} is not kept by project; leave out --project")
        if not source.is_markdown:
            yield from self.read(source)
            return
        source.front_matter.put_all_back()  # what other formats looked at is not thereby kept
        if not (incoming := list(self.read(source))):
            source.left_out["only headings or index lines" if source.text.strip() else EMPTY] += 1
        source.fields_not_kept.update(source.front_matter.unread())
        yield from incoming


# The first that recognises a file reads it. Binary formats lead, as the others ask for text.
FORMATS = (
    Format("Helix log", log.recognises, log.read),
    Format("claude-mem", claude_mem.recognises, claude_mem.read, has_projects=True),
    Format("Helix Markdown export", markdown_export.recognises, markdown_export.read),
    Format("Claude Code memory", claude_code.recognises, claude_code.read),
    Format("basic-memory", basic_memory.recognises, basic_memory.read),
    Format("Helix export", export.recognises, export.read),
    Format("MCP memory server", memory_server.recognises, memory_server.read),
    Format("JSON Lines", json_lines.recognises, json_lines.read),
    Format("mcp-memory-service", memory_service.recognises, memory_service.read),
)


def format_of(source: Source) -> Format:
    for known in FORMATS:
        if known.recognises(source):
            return known
    if not source.first_records:
        raise HelixError(f"{source.path} is empty")
    if source.text.lstrip().startswith(("{", "[")) or ".json" in source.path.lower():
        first = source.first_records[0]
        cause = first.cause if isinstance(first, Problem) else 'no record has a "text" field'
        raise HelixError(f"{first.place}: {cause}")
    raise HelixError(
        f"{source.path} is in no format that `helix import --help` lists; "
        "for documents and code, use `helix feed`"
    )
