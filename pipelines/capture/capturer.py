"""Read transcripts, and store their episodes and sayings in the projects that they belong to."""

from collections import Counter
from functools import cache

from msgspec import Struct, field, structs

from helix.clients.exchange import Speaker, Transcript
from helix.entry.masking import Masking
from helix.index.forgotten import Forgotten
from helix.index.reader import OpenProject
from helix.index.sayings import Saying
from helix.proposals.sayings import keep_sayings
from helix.store import files
from helix.store.inbox import Health, capture_health
from helix.store.layout import CAPTURE_HEALTH
from helix.store.project import Project, find_project
from helix.store.switches import note_switches
from helix.text.formatting import plural
from helix.text.secrets import well_formed
from helix.transfer.omissions import omission_lines
from helix.writer.writer import Writer
from pipelines.capture.episode import Composer
from pipelines.capture.forgetting import follow_into
from pipelines.capture.harvest import Harvest, Reading
from pipelines.capture.lineage import lineage_of, name_of, read_transcript
from pipelines.capture.placement import OF_ANOTHER, Placement, Stay
from pipelines.capture.revisions import store_episodes

LEAST_LINES = 4  # a transcript this long with no turn in it is in a format that we do not know


class Captured(Struct):
    """What a capture did."""

    conversations: int = 0
    added: int = 0
    updated: int = 0
    retracted: int = 0
    unchanged: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        counts = {"updated": self.updated, "retracted": self.retracted, "unchanged": self.unchanged}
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
    """One run over some transcripts.

    With no `placement`, as for those that the user names, all is the writer's project's.
    """

    def __init__(self, writer: Writer, placement: Placement | None) -> None:
        self.report = Captured()
        self._writer = writer
        self._placement = placement
        self._writer_for = cache(self._open)
        self._masking = Masking(writer.masks, captured=True)
        self._health = capture_health(writer.reader.view().store)
        self._has_understood = False
        self._sayings: dict[Project, dict[str, Saying]] = {}
        self._unsaid: set[str] = set()  # the keys of those that no longer stand
        self._last_keys: dict[str, str] = {}  # by conversation, of those that this run met first

    def read(self, path: str, offset: int = 0, transcript: Transcript | None = None) -> Outcome:
        """Store the episodes of one transcript, but for the work that ends before an offset."""
        transcript = transcript or read_transcript(path)
        saved = files.stamp_of(path)[2] / 1e9
        stays = self._stays(transcript, saved)
        if stays and all(stay.reason_to_leave == OF_ANOTHER for stay in stays):
            return Outcome(offset)
        self._check(path, transcript)
        if not stays:
            return Outcome(0)
        keys = {exchange.key for exchange in transcript.whole}
        # Of two that have both gone on, the order in which one run reads them tells nothing.
        doubtful = {name for name, key in self._last_keys.items() if key not in keys}
        is_rewound = any(exchange.offset >= offset for exchange in transcript.undone)
        is_start_over = is_rewound or offset > transcript.whole[-1].offset
        reading = Reading(transcript, saved, 0 if is_start_over else offset, doubtful)
        outcomes = [self._capture(reading, stay) for stay in stays]
        episodes = [name for outcome in outcomes for name in outcome.episodes]
        return Outcome(max(outcome.resume_at for outcome in outcomes), episodes)

    def finish(self) -> Captured:
        """Save the candidate instructions and the transcripts' health, and give the report."""
        if self.report.added or self.report.updated:
            self.report.notices += self._masking.notices()
        for project, sayings in self._sayings.items():
            keep_sayings(self._writer_for(project), sayings, self._unsaid - sayings.keys())
        store, health = self._writer.reader.view().store, self._health
        if self._has_understood:
            health = structs.replace(health, unreadable="")
        if health != capture_health(store):
            files.write_json(store.file(CAPTURE_HEALTH), health)
        note_switches(self._writer.reader.home, store)
        return self.report

    def _stays(self, transcript: Transcript, saved: float) -> list[Stay]:
        if self._placement:
            return list(self._placement.stays(transcript.whole, saved))
        return [Stay(project_of(self._writer), "", transcript.whole)] if transcript.whole else []

    def _open(self, project: Project) -> Writer:
        reader = self._writer.reader
        if project == project_of(self._writer):
            return self._writer
        opened = OpenProject(reader.home, project, now=reader.now, loader=reader.opened.loader)
        return structs.replace(self._writer, reader=opened.reader())

    def _capture(self, reading: Reading, stay: Stay) -> Outcome:
        transcript, skipped = reading.transcript, Outcome(stay.exchanges[-1].offset)
        if stay.project is None:
            self.report.left_out[stay.reason_to_leave] += len(stay.exchanges)
            return skipped
        writer = self._writer_for(stay.project)
        (view := writer.reader.view()).refresh()
        is_headless = transcript.whole[-1].speaker is not Speaker.PERSON
        if self._placement and is_headless and not writer.reader.config.capture.headless:
            self.report.left_out["headless conversations"] += 1
            return skipped
        lineage = lineage_of(writer.reader.home, transcript, [view], reading.doubtful)
        if lineage.is_guess:
            self._last_keys[transcript.session] = transcript.whole[-1].key
        names = (transcript.session, *lineage.parents, *map(name_of, transcript.whole))
        if Forgotten(writer.reader, view).has(*names):
            follow_into(writer, transcript, lineage)
            self.report.left_out["conversations that were forgotten"] += 1  # or forks of one
            return skipped
        composer = Composer(stay.project, self._masking, transcript.whole)
        harvest = Harvest(reading, stay.exchanges, lineage, composer, writer.reader.now())
        for outcome, count in store_episodes(writer, harvest.entries, harvest.rewind()).items():
            setattr(self.report, outcome, getattr(self.report, outcome) + count)
        if harvest.unsettled:
            self.report.left_out["pieces of work that settled nothing"] += harvest.unsettled
        sayings = harvest.sayings()
        self._sayings[stay.project] = sayings | self._sayings.get(stay.project, {})
        self._unsaid |= harvest.possible_sayings() - sayings.keys()
        return Outcome(harvest.last_start, harvest.episode_ids)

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


def project_of(writer: Writer) -> Project:
    """The writer's project. A job's reader knows only the root."""
    project = writer.reader.project
    return find_project(project.root) if project.root else project
