"""The proposals that are open, and the end of one."""

from helix.errors import HelixError
from helix.index.reader import Reader
from helix.ingest.proposals.grouping import Proposal, propose
from helix.ingest.proposals.instruction_files import in_files
from helix.retrieval.rulebook import rulebook
from helix.text.secrets import quoted
from helix.writer.writer import Writer


def open_proposals(reader: Reader, problems: list[str]) -> list[Proposal]:
    """Those that were typed first. A file that cannot be read is added to `problems`."""
    view, book = reader.view(), rulebook(reader)
    by_id: dict[str, Proposal] = {}
    for each in (*propose(view.store), *in_files(reader.project.root, problems)):
        by_id.setdefault(each.id, each)
    return [
        each
        for each in by_id.values()
        if not (any(map(view.is_dismissed, each.wordings)) or book.covers(each.text))
    ]


def named(reader: Reader, name: str) -> Proposal:
    for proposal in open_proposals(reader, []):
        if proposal.id == name.removeprefix("#"):
            return proposal
    raise HelixError(
        f"no proposed rule or insight has the id {quoted(name)}; "
        "`helix rules` and `topics insights` list them"
    )


def dismiss(writer: Writer, name: str) -> Proposal:
    close(writer, proposal := named(writer.reader, name))
    return proposal


def close(writer: Writer, proposal: Proposal) -> None:
    with writer.changing(writer.reader.view()) as change:
        for wording in proposal.wordings:
            change.dismiss(wording)
