"""Tidy an entry on its way into the log, and hold it to the limits."""

from msgspec import structs

from helix.entry.entry import Entry, split_source
from helix.entry.moments import read_moments
from helix.errors import HelixError
from helix.limits import ENTRY_BYTES, MIB, TOPIC_BYTES
from helix.store.log.format1 import WALL_CLOCK_TIMES
from helix.store.project import Project
from helix.text import names
from helix.text.categories import cue_tags
from helix.text.formatting import trimmed
from helix.text.secrets import quoted

EARLIEST_DATE = -WALL_CLOCK_TIMES * 4
METADATA_CHARACTERS = 32_000


def tidied(entry: Entry, project: Project) -> Entry:
    """A new entry in Helix's spelling: its topic, its tags, and its source from the root."""
    source = entry.source.strip()
    if (path := split_source(source)[0]) and "://" not in source:
        source = project.relative(path) + source[len(path) :]
    topic = names.topic_name(entry.topic)
    if entry.topic.strip() and not topic:
        raise HelixError(f"the topic {quoted(entry.topic)} has no letter or digit; give it a name")
    when = read_moments(entry.when, entry.hold)
    entry = entry.with_moments(when, entry.hold)
    if lesson := entry.lesson:
        moments = read_moments(lesson.moments, hold=False)
        entry = entry.with_lesson(structs.replace(lesson, moments=moments))
    text = trimmed(entry.text)
    return entry.changed(
        text=text,
        kind=entry.kind.wordless().reworded(text),  # as any other home will read it
        source=source,
        topic=topic or names.topic_for_source("" if "://" in source else split_source(source)[0]),
        tags=names.tag_names((*entry.tags, *cue_tags(entry.text))),
    )


def check_limits(entry: Entry) -> None:
    if not entry.text.strip():
        raise HelixError('"text" is empty; say what should be remembered')
    if (size := _size(entry.text)) > ENTRY_BYTES:
        raise HelixError(
            f"the text has {size:,} bytes, and an entry holds {ENTRY_BYTES // MIB} MiB; "
            "save it as a file and use `helix feed`"
        )
    if (size := _size(entry.topic)) > TOPIC_BYTES:
        raise HelixError(f"the topic has {size:,} bytes, and the limit is {TOPIC_BYTES}")
    metadata = (entry.source, entry.origin, entry.anchor, *entry.tags, *entry.links)
    if sum(map(len, metadata)) > METADATA_CHARACTERS:
        raise HelixError(f"tags, source and links hold {METADATA_CHARACTERS:,} characters at most")
    # Measured by `repr`, since half a character is not replaced yet, and cannot be encoded.
    if len(repr(structs.replace(entry, text="", kind=entry.kind.wordless()))) > ENTRY_BYTES:
        raise HelixError(f"its other fields hold {ENTRY_BYTES // MIB} MiB at most")
    if not EARLIEST_DATE <= entry.date < WALL_CLOCK_TIMES:
        raise HelixError("the date must lie between 1910 and 2052; check it, or the clock")


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
