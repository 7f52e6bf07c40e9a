"""SessionStart: the rules, the playbook, the context, and after compaction the working set."""

import contextlib

from helix.clients.event import Event
from helix.errors import HelixError
from helix.index import keys
from helix.index.backups import loss_warnings
from helix.index.claims import relink_advice
from helix.index.reader import Found, Reader
from helix.inject.candidate import Candidate, Layer
from helix.inject.changed_files import ask_for_changed_files
from helix.inject.context import HookContext
from helix.inject.frame import FRAME_CHARACTERS, characters_in, escaped, framed, joined
from helix.inject.gate import Verdict, weigh
from helix.inject.ledger import record_verdicts
from helix.inject.lessons import news, telling
from helix.inject.packer import pack
from helix.inject.rules import reminders
from helix.inject.working_set import checkpoint_text, working_set
from helix.limits import EVENT_CHARACTERS, PLAYBOOK_CHARACTERS, RULES_CHARACTERS, SESSION_CHARACTERS
from helix.search.context.page import assemble
from helix.search.context.ranking import may_come_unasked
from helix.store import journal
from helix.store.clones import unsettled_stores
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL
from helix.store.project import TRUNKS
from helix.text.formatting import clip
from helix.transfer.sync.status import enlist, read_places, sync_status
from helix.transfer.team.status import ask_for_changes, team_status

CONTINUED = ("resume", "fork")
MOVED = "moved"  # the source of a start that comes with a prompt, as after `/cd`
STARTS = {"startup": journal.AFRESH, "clear": journal.AFRESH, "fork": journal.AS_FORK}
RESTORED_CHARACTERS = 3_000  # for the notes that were in use before compaction
MOST_RESTORED = 20


def handle(context: HookContext) -> str:
    _wake_jobs(context.reader)
    source = context.event.text("source")
    if source in STARTS:
        context.record(journal.STARTED, STARTS[source])
    compacted = source == "compact"
    if compacted:
        context.record(journal.COMPACTED)
    elif source in CONTINUED and not context.shown:
        context.record(journal.INHERITED, *sorted(context.client.inherited(context.event)))
    # Then its notes are still in the transcript.
    is_back = source == MOVED and context.hook in context.shown.values()
    is_resumed = is_back or (context.shown and source in CONTINUED)
    listing = None if is_resumed else ask_for_changed_files(context.reader)
    ruled = reminders.beforehand(context, RULES_CHARACTERS)
    room = SESSION_CHARACTERS - 1
    if source == MOVED:
        ruled = joined(_on_leaving(context), ruled)
        room -= EVENT_CHARACTERS  # the prompt's own share
    room -= len(ruled)
    learned = telling.beforehand(context, min(room, PLAYBOOK_CHARACTERS))
    room -= len(learned) + 1
    news.show_waiting(context)
    if is_resumed:
        return joined(ruled, learned, framed(checkpoint_text(context)))
    changed = listing.result() if listing else []
    return joined(ruled, learned, _notes(context, compacted, room, changed))


def arrival(prompt: Event, left: Reader) -> Event:
    """The start of a conversation that has come from another project, made from its prompt."""
    view = left.view()
    has_rules = view.store.scope != GLOBAL and bool(view.rows(keys.RULES))
    return prompt.changed(source=MOVED, left_rules=has_rules)


def _on_leaving(context: HookContext) -> str:
    if not context.event.flag("left_rules"):
        return ""
    root = escaped(clip(context.reader.project.root, 300))
    return (
        f"Helix: this conversation is now in {root}. The rules of the project that it left do not "
        "hold here. The user's global rules still do."
    )


def _wake_jobs(reader: Reader) -> None:
    """Have the workers catch up with the team, and with the user's other machines."""
    ask_for_changes(reader)
    if unsettled_stores(reader.home):
        with contextlib.suppress(OSError):
            ensure_daemon(reader.home)
    with contextlib.suppress(HelixError):  # wrong settings are the doctor's to report
        if reader.config.sync.folder:
            enlist(reader)


def _notes(context: HookContext, compacted: bool, room: int, changed: list[str]) -> str:
    checkpoint = checkpoint_text(context)
    blocks = [checkpoint, *(working_set(context) if compacted else _state(context))]
    if context.reader.is_empty:
        return framed(*blocks)
    room -= FRAME_CHARACTERS + characters_in(blocks)
    if compacted:
        blocks += (restored := pack(context, _in_use(context), min(room, RESTORED_CHARACTERS)))
        room -= characters_in(restored)
    return framed(*blocks, _assembled(context, checkpoint, room, changed))


def _state(context: HookContext) -> list[str]:
    """What is wrong with the stores."""
    warnings = [line for view in context.reader.views for line in loss_warnings(view)]
    if problems := team_status(context.reader.view().store).problems:
        warnings.append(f"Tell the user of a shared note that is unsound: {clip(problems[0], 300)}")
    if sync_status(store := context.reader.view().store).is_watched:
        warnings += (f"Tell the user: Helix's {clip(s, 600)}." for s in read_places(store).stopped)
    return [relink_advice(context.reader), *warnings]


def _assembled(context: HookContext, checkpoint: str, characters: int, changed: list[str]) -> str:
    if not any(may_come_unasked(view).any() for view in context.reader.views if view.size):
        return ""
    branch = "" if context.worktree.branch in TRUNKS else context.worktree.branch
    query = " ".join((branch.rpartition("/")[2], *checkpoint.splitlines()[1:])).strip()
    verdicts: list[Verdict] = []

    def admits(found: Found) -> bool:
        weighed = weigh(context, [Candidate(found, Layer.CONTEXT, "in the assembled context")])
        verdicts.extend(weighed)
        return any(each.passes for each in weighed)

    page = assemble(context.reader, query, characters, tuple(changed), admits=admits)
    record_verdicts(context, verdicts, {found.entry.id: n for found, n in page.sizes.items()})
    return page.text


def _in_use(context: HookContext) -> list[Candidate]:
    """The notes that the agent stored or used before compaction, the latest first.

    What was only given is not sent again, and may still come at its moment.
    """
    conversation = context.conversation
    earlier = conversation.shown_earlier.get(context.agent, {})
    in_use = []
    for found in filter(None, map(context.reader.find, list(earlier)[::-1][:MOST_RESTORED])):
        usage = found.view.derived.usage(found.entry.id)
        is_used = usage and usage.since >= conversation.shown_at.get(found.entry.id, 0)
        if is_used or earlier[found.entry.id] == journal.STORED:
            in_use.append(Candidate(found, Layer.IN_USE, "in use before compaction"))
    return in_use
