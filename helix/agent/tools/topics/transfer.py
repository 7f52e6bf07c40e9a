"""`topics action=export` and `action=import`."""

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import BODY_CHARACTERS, Reply
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.text.formatting import plural
from helix.text.names import topic_name
from helix.transfer.formats import export as export_format
from helix.transfer.formats.export import exported_topics
from helix.transfer.imports.importer import import_sources
from helix.transfer.imports.source import Source
from helix.writer.writer import Writer


def export(writer: Writer, arguments: TopicsArguments) -> Reply:
    topics = exported_topics(
        writer.reader, arguments.scope, Masking(writer.masks), topic_name(arguments.topic)
    )
    text = export_format.write(topics, writer.reader.now())
    if len(text) > BODY_CHARACTERS:
        # Part of an export would pass for a backup.
        entries = plural(sum(map(len, topics.values())), "entry")
        return Reply(
            f"the export has {entries} in {len(text):,} characters, too many for a reply; "
            "run `helix export > notes.json`, or name a topic"
        )
    return Reply(text)


def import_json(writer: Writer, arguments: TopicsArguments) -> Reply:
    if not arguments.json.strip():
        raise HelixError('"json" is empty; give an export, or run `helix import PATH` for a file')
    source = Source.of_text("json", arguments.json, writer.reader.now())
    report = import_sources(writer, writer.reader.view(arguments.scope), [source])
    any_was_read = report.added or report.revised or report.known or report.changed_here
    if report.problems and not any_was_read:
        raise HelixError(f"nothing could be imported: {report.problems[0]}")
    return Reply(report.summary(), data={"imported": report.added}, notices=report.warnings())
