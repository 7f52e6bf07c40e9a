"""PreToolUse: the rules for a call, and the notes on its file or the name that it searches for."""

import os
from itertools import chain

from helix.agent.hooks import approve_mcp
from helix.clients.event import Event, Permission
from helix.code.source_file import SourceFile, read_source
from helix.code.trails import touch_code
from helix.entry.kinds import Document, Trait
from helix.hook_list import own_tool
from helix.index import keys
from helix.index.reader import Reader
from helix.inject import mentions
from helix.inject.context import HookContext
from helix.inject.episodes.recall import changed_before
from helix.inject.files import layers
from helix.inject.files.notes import FED_ENTRIES, STEM_NOTES, SYMBOL_NOTES, notes_on
from helix.inject.injection import FRAME_CHARACTERS, characters_in, framed, joined, present
from helix.inject.lessons import telling
from helix.inject.rules import reminders
from helix.inject.shell import Targets, targets_of
from helix.search.hits import Offer
from helix.search.spiral.uses import record_uses
from helix.store import journal

REMOVAL_NOTES = 3
MOST_FILES = 3
MOST_NAMES = 40
LONGEST_FRAGMENT = 100_000


def handle(context: HookContext) -> str | Permission:
    tool, given = context.event.text("tool_name"), context.event.part("tool_input")
    if own_tool(tool):
        return approve_mcp.before_call(context)
    if tool == "Agent":
        _note_task(context, given.text("prompt"))
        return ""
    targets = _targets(tool, given)
    only_holding = context.event.flag("only_holding")  # the client would drop anything else
    ruled = reminders.at_moment(context, given.text("command"), targets.edited, only_holding)
    if isinstance(ruled, Permission) or only_holding:
        return ruled
    room = context.room - len(ruled) - 1
    return joined(ruled, _notes(context, tool, given, targets, room))


def _note_task(context: HookContext, task: str) -> None:
    """Record the notes on a subagent's task, since the event of its start does not name that."""
    ids = (offer.found.entry.id for offer in context.relevant_to(task, "task"))
    context.record(journal.DELEGATED, str(context.reader.now()), *ids)


def _notes(context: HookContext, tool: str, given: Event, targets: Targets, room: int) -> str:
    reader = context.reader
    searching = tool in ("Bash", "Grep")
    offers: list[Offer] = []
    commits: list[Offer] = []
    paths: list[str] = []
    pointers: list[str] = []
    more = 0
    for named in (*targets.edited, *targets.read)[:MOST_FILES]:
        absolute = context.absolute(named)
        if searching and not os.path.isfile(absolute):
            continue
        editing = named in targets.edited
        owners = context.owners_of(named)
        path = owners[reader][0]
        if editing:
            context.record(journal.EDITED, path)
        elif path not in context.conversation.read:
            context.record(journal.READ, path)
        pointers += _changed_before(context, absolute, owners[reader], given)
        for owner, names in owners.items():
            if owner.is_empty:
                continue
            notes = notes_on(owner, names)
            source = read_source(absolute, always=editing)
            offers += _removals(owner, tool, given, source) + notes.offers(source)
            commits += notes.history(source, given.text("old_string"))
            paths += names
            more += notes.more
            if editing:
                record_uses(notes.describing(source, given.text("old_string")), reader.now())
                if notes.own:
                    touch_code(owner.view().store)
    if not reader.is_empty:
        lessons = telling.on_call(context, given.text("command"), targets.edited)
        offers = [*lessons, *_on_scripts(context, targets), *_searched(reader, targets), *offers]
    offers = _fed_last([*offers, *commits], paths)
    room -= FRAME_CHARACTERS + characters_in(pointers)
    return framed(*present(context, offers, room, more), *pointers)


def _on_scripts(context: HookContext, targets: Targets) -> list[Offer]:
    offers = []
    for script in targets.run[:MOST_FILES]:
        offers += notes_on(context.reader, context.names_of(script)).own
    return offers


def _changed_before(
    context: HookContext, absolute: str, names: tuple[str, ...], given: Event
) -> list[str]:
    """A line on an earlier conversation that changed the definitions that an edit changes."""
    replaced = given.text("old_string")
    if not (replaced and context.reader.view().frequency(keys.EPISODES)):
        return []
    symbols = read_source(absolute).around(replaced)[1]
    for name in names:
        if pointer := changed_before(context, name, symbols):
            return pointer
    return []


def _fed_last(offers: list[Offer], paths: list[str]) -> list[Offer]:
    """The offers with a few fed entries last, and no piece of a file that the agent has open."""
    fed: dict[str, Offer] = {}
    for offer in offers:
        found = offer.found
        is_open = isinstance(found.entry.kind, Document) and found.place.file in paths
        if found.entry.has(Trait.FED) and not is_open:
            fed.setdefault(found.entry.id, offer)
    notes = [offer for offer in offers if not offer.found.entry.has(Trait.FED)]
    return notes + list(fed.values())[:FED_ENTRIES]


def _targets(tool: str, given: Event) -> Targets:
    if tool == "Bash":
        return targets_of(given.text("command"))
    targets = Targets()
    if tool == "Grep":
        targets.text_patterns.append(given.text("pattern"))
        targets.read += filter(None, [given.text("path")])
    elif tool == "Glob":
        targets.name_patterns.append(given.text("pattern"))
    elif path := given.text("file_path") or given.text("notebook_path"):
        touched = targets.read if tool == "Read" else targets.edited
        touched.append(path)
        targets.edited += given.fields.get("more_paths", ())
    return targets


def _removals(reader: Reader, tool: str, given: Event, source: SourceFile) -> list[Offer]:
    """Notes on the names that an edit takes away: definitions first, and then other uses."""
    if tool == "Edit":
        old, new = (given.text(name)[:LONGEST_FRAGMENT] for name in ("old_string", "new_string"))
        used = mentions.identifiers(old)
        defined = [name for name in source.around(old)[1] if name in used]
        before = [*defined, *filter(mentions.is_compound, used)]
    elif tool == "Write":
        before = defined = source.names()
        new = given.text("content")
    else:
        return []
    staying = set(mentions.identifiers(new)) if before else set()
    removed = [name for name in before if name not in staying][:MOST_NAMES]
    reason = "mentions {}, which this edit removes"
    found = layers.on_symbols(reader, removed, journal.REMOVAL, reason)
    # A document names whatever its code calls, so one use that goes is nothing to it.
    gone = [name for name in removed if name in defined]
    fed = layers.on_symbols(reader, gone, journal.REMOVAL, reason, fed=True)
    return layers.best(reader, chain(found, fed), REMOVAL_NOTES, set())


def _searched(reader: Reader, targets: Targets) -> list[Offer]:
    """Notes on the names that a search looks for, in text or among files."""
    taken: set[str] = set()
    offers: list[Offer] = []
    for pattern in targets.text_patterns[:MOST_FILES]:
        # In `\bname\s*\(`, the letter of each escape is no part of a name.
        first, *escaped = pattern[:LONGEST_FRAGMENT].split("\\")
        symbols = mentions.identifiers(" ".join((first, *(piece[1:] for piece in escaped))))
        found = layers.on_symbols(
            reader, symbols[:MOST_NAMES], layers.SYMBOL, "mentions {}", fed=True
        )
        offers += layers.best(reader, found, SYMBOL_NOTES, taken)
    for pattern in targets.name_patterns[:MOST_FILES]:
        stem = layers.stem_of(os.path.basename(pattern).replace("*.", "-.").strip("*?"))
        offers += layers.best(reader, layers.on_stem(reader, stem.strip("-_")), STEM_NOTES, taken)
    return offers
