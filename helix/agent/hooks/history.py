"""What the hooks injected lately, and why."""

from msgspec import Struct

from helix.clock import Minutes
from helix.store import files
from helix.store.conversations import SHOWN, journal_folder, journals_in, parse_journal
from helix.store.home import Home
from helix.store.project import Project

RECENT_CONVERSATIONS = 20
RECENT_INJECTIONS = 200


class Injection(Struct, frozen=True):
    at: Minutes
    hook: str
    layer: str
    reason: str
    entry_id: str
    tokens: int


def recent_injections(home: Home, project: Project) -> list[Injection]:
    """The newest first."""
    found = []
    for path in journals_in(journal_folder(home, project))[:RECENT_CONVERSATIONS]:
        for fields in reversed(parse_journal(files.read_or_empty(path))):
            if fields[0] == SHOWN and len(fields) == 8:
                _, _, entry_id, at, hook, layer, reason, tokens = fields
                if at.isdecimal() and tokens.isdecimal():
                    found.append(Injection(int(at), hook, layer, reason, entry_id, int(tokens)))
    return sorted(found, key=lambda injection: -injection.at)[:RECENT_INJECTIONS]
