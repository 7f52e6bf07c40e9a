"""Store the fixes that hooks have seen. There is one entry for each error, with its latest fix."""

import contextlib
import re

from msgspec import structs

from helix.clients.exchange import Transcript
from helix.entry.entry import Entry
from helix.entry.ids import conversation_name
from helix.entry.kinds import Fix
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index import keys
from helix.index.view import View
from helix.inject.fixes.remedies import TOPIC
from helix.store import files, inbox
from helix.store.inbox import SeenFix
from helix.store.project import find_project
from helix.writer.change import Change
from helix.writer.writer import Writer
from pipelines.capture.edited_files import EditedFiles
from pipelines.capture.episode import Composer
from pipelines.capture.lineage import lineage_of, name_of, read_transcript
from pipelines.runtime.job import SOON, Job, Workspace


def fixes(workspace: Workspace) -> int:
    view = workspace.view
    for path, seen in inbox.fixes(view.store).items():
        if seen.text:
            transcript = _transcript_of(view, seen.conversation)
            with _writer_in(workspace.writer, seen.root).changing(view) as change:
                # Only its transcript shows that a conversation is a fork of a forgotten one.
                if not change.forgotten.has(*map(name_of, transcript.whole)):
                    _remember(change, seen, transcript)
        files.remove(path)
    return 0


def _writer_in(writer: Writer, root: str) -> Writer:
    """The writer as one of the clone that saw a fix, which takes it along if it parts."""
    reader = writer.reader
    if not root or reader.home.stores_for(project := find_project(root))[0] != reader.view().store:
        return writer
    return structs.replace(writer, reader=structs.replace(reader, project=project))


def _transcript_of(view: View, conversation: str) -> Transcript:
    for cursor in inbox.cursors(view.store):
        if conversation_name(cursor.session) == conversation:
            with contextlib.suppress(HelixError, OSError):  # the capture job reports it
                return read_transcript(cursor.path)
    return Transcript()


def _remember(change: Change, seen: SeenFix, transcript: Transcript) -> None:
    """Add the fix, or put it in the place of the last one. What somebody added to that stays."""
    kind, view = Fix(seen.signature), change.view
    # A command may repeat what is known as a secret only from the conversation.
    files = EditedFiles(change.reader.project)
    clean = Composer(files, Masking(captured=True), transcript.whole).clean
    lineage: tuple[str, ...] = ()
    if transcript.whole:
        lineage = lineage_of(change.reader.home, transcript, [view]).of(seen.conversation)
    entry = change.validated(Entry(TOPIC, clean(seen.text), change.reader.now(), kind=kind))
    entry = entry.changed(conversations=(seen.conversation, *lineage) if seen.conversation else ())
    if change.forgotten.covers(entry) or change.forgotten.hides(seen.conversation):
        return
    alike = view.entries(view.labelled(keys.ORIGIN + kind.origin))
    if (known := next((each for each in alike if each.provenance == kind), None)) is None:
        change.add(entry)
    elif (ours := _generated(known.text, clean(seen.error))) and ours != entry.text:
        text = entry.text + known.text.removeprefix(ours)
        change.revise(known.changed(conversations=entry.conversations), text)


def _generated(text: str, error: str) -> str:
    """The opening lines that Helix wrote, or "" if somebody has reworded them."""
    form = (
        rf"`.*` failed with:\n{re.escape(error)}\n"
        r"It passed (?:after edits to (?:(?!\. ).)*|(?:after running|when run as) `.*`)\.$"
        r"(?:\nThe last edit wrote: `.*`$)?"
    )
    match = re.match(form, text, re.MULTILINE)
    return match[0] if match else ""


JOB = Job(
    "fixes",
    fixes,
    queue="capture",
    reads=(),
    has_input=lambda store: bool(inbox.fixes(store)),
    backoff=SOON,
)
