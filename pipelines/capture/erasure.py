"""Erase a conversation's episodes from the store, and keep it from being captured again."""

from helix.entry.entry import Entry
from helix.entry.ids import conversation_id
from helix.entry.kinds import Episode, Rule
from helix.errors import HelixError
from helix.proposals.groups import PROPOSALS
from helix.proposals.sayings import SAYINGS, keep_sayings
from helix.store import files
from helix.text.secrets import quoted
from helix.writer.compaction import erase
from helix.writer.writer import Writer

SHORTEST_PREFIX = 8
SESSION_ID_LENGTH = 36


def forget_conversation(writer: Writer, name: str, erasing: bool = True) -> int:
    """Forget a conversation, and give the number of live entries that went with it.

    `name` is the conversation's id, the start of that, or the id of one of its episodes.
    """
    view = writer.reader.view()
    with writer.changing(view) as change:
        rows = (view.arrays.of_kind(Episode) | view.arrays.of_kind(Rule)).nonzero()[0].tolist()
        # Deleted ones and earlier versions too, and the rules that were made of any.
        episodes = [entry for entry in view.entries(rows) if entry.conversation]
        session = _session(episodes, name.removeprefix("#"))
        ids = {entry.id for entry in episodes if entry.conversation == session}
        live = view.rows_of(ids)
        for entry_id in ids:
            change.delete(entry_id)
        for each in (session, *ids):
            change.dismiss(conversation_id(each))
    others = {k: s for k, s in SAYINGS.open(view.store).all().items() if s.conversation != session}
    files.remove(*(view.store.file(table.name) for table in (SAYINGS, PROPOSALS)))
    erase(writer, view, ids if erasing else ())
    keep_sayings(writer, others)
    return len(live)


def _session(episodes: list[Entry], name: str) -> str:
    name = name.removeprefix("conversation:").partition("#")[0]
    known = {entry.conversation for entry in episodes}
    named = {entry.conversation for entry in episodes if name in (entry.id, entry.conversation)}
    if not named and len(name) >= SHORTEST_PREFIX:
        named = {each for each in known if each.startswith(name)}
    if len(named) > 1:
        raise HelixError(f"{quoted(name)} fits several conversations: {', '.join(sorted(named))}")
    if not named and len(name) != SESSION_ID_LENGTH:  # a whole id may be of one still under way
        raise HelixError(
            f"no conversation is called {quoted(name)}; give its id or an episode's, "
            "which `helix topics recent` lists"
        )
    return named.pop() if named else name
