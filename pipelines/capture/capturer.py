"""Store a transcript's episodes, each once, and again only when its work has gone on."""

import os
from collections import Counter
from pathlib import Path

from msgspec import Struct, field, structs

from helix import clock
from helix.clients import writer_of
from helix.clients.exchange import Exchange, Transcript, first_line
from helix.entry.entry import Entry
from helix.entry.ids import conversation_id, id_for
from helix.entry.kinds import Episode
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.view import View
from helix.inject.rules.classifier import weights
from helix.proposals.sayings import Saying, keep_sayings, sayings_of
from helix.store import files
from helix.store.inbox import Health, capture_health
from helix.store.layout import CAPTURE_HEALTH
from helix.store.project import find_project
from helix.text.formatting import plural
from helix.text.secrets import well_formed
from helix.transfer.omissions import omission_lines
from helix.writer.writer import Writer
from pipelines.capture.episode import Composer
from pipelines.capture.private_turns import without_private_replies
from pipelines.capture.work import Work, cut

TOPIC = "conversations"
LEAST_LINES = 4  # a transcript this long with no turn in it is in a format that we do not know
LONGEST_SESSION_ID = 100


class Captured(Struct):
    """What a capture did."""

    conversations: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        counts = {"updated": self.updated, "unchanged": self.unchanged}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        read = plural(self.conversations, "conversation")
        return f"read {read}: {plural(self.added, 'episode')} added{rest}"

    def omissions(self) -> list[str]:
        return omission_lines(self.left_out, {})


class Outcome(Struct, frozen=True):
    """What one transcript gave."""

    resume_at: int  # the offset of its last piece of work
    episodes: list[str] = []  # their ids, whether or not they were new


class Capturer:
    """One run over some transcripts, into the project's store."""

    def __init__(self, writer: Writer, *, headless: bool) -> None:
        reader = writer.reader
        self._writer = writer
        self.report = Captured()
        self._reader = reader
        self._headless = headless
        self._masking = Masking(writer.masks, captured=True)
        root = reader.project.root
        self._project = find_project(root) if root else reader.project
        self._health = capture_health(reader.view().store)
        self._has_understood = False
        self._sayings: dict[str, Saying] = {}

    def read(self, path: str, offset: int = 0) -> Outcome:
        """Store the episodes of one transcript, from an offset on."""
        transcript = _open(path, offset)
        self._check(path, transcript)
        if transcript.is_headless and not self._headless:
            self.report.left_out["headless conversations"] += 1
            return Outcome(transcript.exchanges[-1].offset)
        exchanges = without_private_replies(transcript.exchanges)
        works = list(cut(exchanges))
        view = self._reader.view()
        view.refresh()
        if any(view.is_dismissed(conversation_id(_id_of(work))) for work in works):
            self.report.left_out["conversations that were forgotten"] += 1  # or forks of one
            return Outcome(offset)
        composer = Composer(self._project, self._masking, transcript.exchanges)
        self._sayings |= sayings_of(exchanges, composer.clean, path, weights())
        saved = files.stamp_of(path)[2] / 1e9
        entries = []
        for work in works:
            ending = work.ending if work.has_settled_something else None
            if ending and (episode := composer.episode(work, ending)).conclusion:
                session = _session(work.exchanges[-1], path)
                entries.append(self._entry(work, episode, session, ending.ended or saved))
            else:
                self.report.left_out["pieces of work that settled nothing"] += 1
        self._store(entries)
        return Outcome(offset, [entry.id for entry in entries])

    def finish(self) -> Captured:
        """Save the candidate instructions and the transcripts' health, and give the report."""
        if self.report.added or self.report.updated:
            self.report.notices += self._masking.notices()
        view = self._reader.refresh().view()
        sayings = {
            key: saying
            for key, saying in self._sayings.items()
            if not view.is_dismissed(conversation_id(saying.conversation))
        }
        keep_sayings(self._writer, sayings)
        health = self._health
        if self._has_understood:
            health = structs.replace(health, unreadable="")
        if health != capture_health(view.store):
            files.write_json(view.store.file(CAPTURE_HEALTH), health)
        return self.report

    def _check(self, path: str, transcript: Transcript) -> None:
        """Count a transcript, and note how well it was understood."""
        self.report.conversations += 1
        if transcript.broken_lines:
            self.report.left_out["lines that are broken or too long"] += transcript.broken_lines
        prompts = sum(not exchange.is_command for exchange in transcript.exchanges)
        is_understood = transcript.has_user and (transcript.has_agent or prompts < 2)
        self._has_understood |= transcript.has_user and transcript.has_agent
        unreadable = self._health.unreadable
        if transcript.lines >= LEAST_LINES and not is_understood:
            self.report.left_out["transcripts in which no turn could be read"] += 1
            unreadable = well_formed(path)
        self._health = Health(unreadable, self._health.broken_lines + transcript.broken_lines)

    def _entry(self, work: Work, episode: Episode, session: str, ended: float) -> Entry:
        return Entry(
            topic=TOPIC,
            text=episode.text(),
            date=max(0, min(clock.from_unix(ended), self._reader.now())),
            id=_id_of(work),
            kind=structs.replace(
                episode,
                conversation=session,
                ended=round(max(0, ended)),
                exchanges=len(work.exchanges),
            ),
            branch=episode.branch,
        )

    def _store(self, entries: list[Entry]) -> None:
        view = self._reader.view()
        if not any(_to_write(view, entry) for entry in entries):
            self.report.unchanged += len(entries)
            return
        with self._writer.changing(view) as change:
            for entry in entries:
                if (version := _to_write(view, entry)) is None:
                    self.report.unchanged += 1
                    continue
                if change.latest(version.id) is None:
                    self.report.added += 1
                else:
                    self.report.updated += 1
                change.add(version)


def _id_of(work: Work) -> str:
    return id_for("conversation", work.exchanges[0].key)


def _to_write(view: View, new: Entry) -> Entry | None:
    """What to write for an episode. One that the user has deleted or rewritten stays so."""
    if view.is_dismissed(conversation_id(new.conversation)) or view.is_deleted(new.id):
        return None
    if (old := view.get(new.id)) is None:
        return new
    if old.modified or old.text == new.text or new.progress < old.progress:
        return None
    if old.conversation != new.conversation and new.progress == old.progress:
        return None
    return old.changed(text=new.text, date=new.date, kind=new.kind, branch=new.branch)


def _session(exchange: Exchange, path: str) -> str:
    name = exchange.session or Path(path).stem
    return "".join(c for c in name[:LONGEST_SESSION_ID] if c.isalnum() or c in "-_.")


def _open(path: str, offset: int) -> Transcript:
    if not os.path.isfile(path):  # opening a named pipe would wait for ever
        raise HelixError(f"cannot read {path}: there is no such file")
    with open(path, "rb", buffering=1 << 20) as file:
        file.seek(offset if offset <= os.fstat(file.fileno()).st_size else 0)
        return writer_of(first_line(file)).read_transcript(file)
