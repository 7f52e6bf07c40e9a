"""List the open proposals, which are from files like CLAUDE.md, and close one."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from helix.entry.ids import id_for
from helix.entry.kinds import Author
from helix.entry.masking import Masking
from helix.entry.moments import EDIT
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.inject.rules.rulebook import rulebook
from helix.proposals.moments import likely_moments, readable
from helix.store.layout import matching
from helix.text.instructions import NEGATION, gist_of
from helix.text.prose import depends_on_previous, split_sentences, without_code
from helix.text.secrets import quoted
from helix.transfer.imports.source import Source
from helix.writer.writer import Writer

PLACES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", ".cursorrules", ".cursor/rules/*.md*")
READ_CHARACTERS = 100_000
LONGEST_SENTENCE = 300
_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)
_BOLD_MARK = re.compile(r"(?<![/*])\*\*(?![/*])")  # but not the stars of a glob
_HEADING = re.compile(r"^(#+ +.*|[^\n:]{1,40}:[* ]*)$", re.MULTILINE)
_BLOCK_START = re.compile(r"\n\s*\n|^ *(?:[-*+]|\d+[.)])[ \xa0]+", re.MULTILINE)
_FORBIDS = re.compile(rf"{NEGATION}|don.?ts|forbidden|prohibited|anti-?pattern", re.IGNORECASE)
_ORDERS = re.compile(
    r"\b(?:always|never|must|do not|don't|avoid|instead of|make sure)\b"
    r"|^(?:use|run|keep|prefer|only|before)\b",
    re.IGNORECASE,
)


class Proposal(Struct, frozen=True):
    """A rule that Helix offers to store."""

    text: str
    when: tuple[str, ...]
    file: str  # that holds it

    @property
    def id(self) -> str:
        """An id that is the same in another order of words, or with "please"."""
        gist = gist_of(self.text)
        terms = sorted(gist.terms or [self.text])
        return id_for("proposal", *terms, "not", *sorted(gist.ruled_out))

    def as_data(self) -> dict[str, object]:
        return {"id": self.id, "text": self.text, "when": self.when, "file": self.file}


def open_proposals(reader: Reader, problems: list[str]) -> list[Proposal]:
    """The open proposals. A file that cannot be read is added to `problems`."""
    view, book = reader.view(), rulebook(reader)
    by_id: dict[str, Proposal] = {}
    for each in _in_files(reader.project.root, problems):
        by_id.setdefault(each.id, each)
    return [
        each
        for each in by_id.values()
        if not (view.is_dismissed(each.id) or book.covers(each.text))
    ]


def named(reader: Reader, name: str) -> Proposal:
    for proposal in open_proposals(reader, []):
        if proposal.id == name.removeprefix("#"):
            return proposal
    raise HelixError(
        f"no proposed rule or insight has the id {quoted(name)}; "
        "`helix rules` and `topics insights` list them"
    )


def accept_shared(writer: Writer, rule: Found) -> None:
    """Make a repository's rule the user's own, for as long as its wording stays as it was shown."""
    with writer.changing(rule.view) as change:
        entry = change.live(rule.entry.id)
        if entry is None or entry.wording != rule.entry.wording:
            raise HelixError(f"#{rule.entry.id} has just changed; read it again")
        if not entry.is_binding:
            change.replace(entry.said_by(Author.USER))


def dismiss(writer: Writer, name: str) -> Proposal:
    proposal = named(writer.reader, name)
    close(writer, proposal)
    return proposal


def close(writer: Writer, proposal: Proposal) -> None:
    with writer.changing(writer.reader.view()) as change:
        change.dismiss(proposal.id)


def _in_files(root: str, problems: list[str]) -> Iterator[Proposal]:
    for place in PLACES:
        for path in matching(root, place):
            try:
                yield from _in_file(Source(path, 0), os.path.relpath(path, root))
            except (HelixError, OSError) as error:
                problems.append(str(error))


def _in_file(source: Source, name: str) -> Iterator[Proposal]:
    globs = ",".join(source.front_matter.texts("globs")).split(",")
    scope = readable([EDIT + glob.strip() for glob in globs if glob.strip()])
    for text in _sentences(Masking().text(source.body[:READ_CHARACTERS])):
        stands_alone = len(text) <= LONGEST_SENTENCE and not text.endswith(":")
        is_order = stands_alone and _ORDERS.search(text) and not depends_on_previous(text)
        if is_order and (when := likely_moments(text) or scope):
            yield Proposal(text, when, name)


def _sentences(markdown: str) -> Iterator[str]:
    """The sentences of the prose. A heading such as "Never" goes before each one under it."""
    parts = ["", *_HEADING.split(_TABLE_ROW.sub("", without_code(markdown)))]
    for heading, section in zip(parts[::2], parts[1::2], strict=True):
        lead = f"{heading.strip('#*: ')}: " if _FORBIDS.search(heading) else ""
        for block in _BLOCK_START.split(_BOLD_MARK.sub("", section)):
            yield from (lead + text for text in split_sentences(block))
