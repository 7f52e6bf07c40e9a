"""The lessons as the user sees them listed, in the terminal and on the page."""

from helix.clients import NAMES, client_named
from helix.entry.entry import Entry
from helix.index.forgotten import Forgotten
from helix.index.reader import Found, Reader
from helix.index.sightings import QUOTATIONS, Quotation
from helix.inject.lessons.heat import lessons_by_heat
from helix.inject.lessons.known import Known
from helix.inject.lessons.playbook import playbook


def known_to_claude(reader: Reader) -> Known:
    """What Claude Code would have without the playbook, if it started in the reader's folder."""
    client = client_named(NAMES[0])
    return Known(reader, lambda: client.loaded_files(reader.worktree.root, reader.folder))


def next_playbook(reader: Reader) -> list[Found]:
    """The lessons that the next conversation is told at its start."""
    return playbook(reader, known_to_claude(reader))


def beyond(reader: Reader, told: list[Found]) -> list[Found]:
    """The current lessons that are not in this playbook, the hottest first."""
    told_ids = {found.entry.id for found in told}
    return [found for found in lessons_by_heat(reader) if found.entry.id not in told_ids]


def quotations_of(reader: Reader, lesson: Entry) -> list[Quotation]:
    """The words that the writer cited for a lesson, the earliest first."""
    table, forgotten = reader.view().derived.table(QUOTATIONS), Forgotten(reader, reader.view())
    cited = filter(None, map(table.get, table.labelled(lesson.id)))
    return sorted((each for each in cited if each.stands(forgotten)), key=lambda each: each.at)
