"""The proposals that are open, and the end of one."""

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.ingest.proposals.grouping import Proposal, propose
from helix.ingest.proposals.instruction_files import in_files
from helix.retrieval.rulebook import rulebook
from helix.text.secrets import quoted
from helix.writing.change import changing


def open_proposals(memory: Memory, problems: list[str]) -> list[Proposal]:
    """Those that were typed first. A file that cannot be read is added to `problems`."""
    view, book = memory.view(), rulebook(memory)
    by_id: dict[str, Proposal] = {}
    for each in (*propose(view.store), *in_files(memory.project.root, problems)):
        by_id.setdefault(each.id, each)
    return [
        each
        for each in by_id.values()
        if not (any(map(view.is_dismissed, each.wordings)) or book.covers(each.text))
    ]


def named(memory: Memory, name: str) -> Proposal:
    for proposal in open_proposals(memory, []):
        if proposal.id == name.removeprefix("#"):
            return proposal
    raise HelixError(
        f"no proposed rule or insight has the id {quoted(name)}; "
        "`helix rules` and `topics insights` list them"
    )


def dismiss(memory: Memory, name: str) -> Proposal:
    close(memory, proposal := named(memory, name))
    return proposal


def close(memory: Memory, proposal: Proposal) -> None:
    with changing(memory, memory.view()) as change:
        for wording in proposal.wordings:
            change.dismiss(wording)
