"""List the open proposals, which are from files like CLAUDE.md, and close one."""

import os
from collections.abc import Iterator

from msgspec import Struct, structs

from helix.entry.ids import id_for
from helix.entry.kinds import Author
from helix.entry.masking import Masking
from helix.entry.moments import EDIT, MOST_MOMENTS, RUN, values
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.inject.rules.rulebook import rulebook
from helix.proposals.instruction_files import InstructionFile, instruction_files
from helix.proposals.moments import likely_moments, readable, speaks_of_editing
from helix.proposals.sentences import Sentence, orders_in
from helix.store.paths import is_within
from helix.text.instructions import gist_of
from helix.text.secrets import quoted
from helix.writer.given_moments import missing_folder
from helix.writer.writer import Writer


class Proposal(Struct, frozen=True):
    """A rule that Helix offers to store."""

    sentence: Sentence
    when: tuple[str, ...]
    file: str  # that holds it
    only_for: tuple[str, ...] = ()  # its file's globs, if its moments do not show them
    scope: str | None = None  # `GLOBAL` if every project loads its file

    @property
    def text(self) -> str:
        scope = f" ({', '.join(self.only_for)})" if self.only_for else ""
        return self.sentence.heading + self.sentence.text + scope

    @property
    def id(self) -> str:
        """An id that is the same in another order of words, or with "please"."""
        gist = gist_of(self.sentence.text)
        terms = sorted(gist.terms or [self.sentence.text])
        return id_for("proposal", *terms, "not", *sorted(gist.ruled_out))

    def joined_with(self, other: "Proposal") -> "Proposal":
        """One proposal for an instruction that stands in two files."""
        when = tuple(dict.fromkeys(self.when + other.when))[:MOST_MOMENTS]
        both = self.only_for + other.only_for if self.only_for and other.only_for else ()
        return structs.replace(self, when=when, only_for=tuple(dict.fromkeys(both)))

    def as_data(self) -> dict[str, object]:
        shown = {"id": self.id, "text": self.text, "when": self.when, "file": self.file}
        return shown | {"scope": self.scope or "project"}


def open_proposals(reader: Reader, problems: list[str]) -> list[Proposal]:
    """The open proposals. A file that cannot be read is added to `problems`."""
    book, project = rulebook(reader), reader.project
    by_id: dict[str, Proposal] = {}
    for file in instruction_files(project, problems):
        for each in _in_file(file, project.root):
            by_id[each.id] = by_id.get(each.id, each).joined_with(each)
    return [
        each
        for name, each in by_id.items()
        if not (any(view.is_dismissed(name) for view in reader.views) or book.covers(each.text))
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
    with writer.changing(writer.reader.view(proposal.scope)) as change:
        change.dismiss(proposal.id)


def _in_file(file: InstructionFile, root: str) -> Iterator[Proposal]:
    name = os.path.relpath(file.path, root) if is_within(file.path, root) else file.path
    in_scope = tuple(moment for glob in file.globs for moment in readable([EDIT + glob]))
    for sentence in orders_in(Masking().text(file.body)):
        guessed = likely_moments(sentence.heading + sentence.text, sentence.is_english)
        commands = [moment for moment in guessed if moment.startswith(RUN)]
        edits = _placed([moment for moment in guessed if moment.startswith(EDIT)], file, root)
        is_told_apart = commands or (edits and speaks_of_editing(sentence.text))
        moments = [*commands, *edits, *(() if is_told_apart else in_scope)]
        if when := readable(moments[:MOST_MOMENTS]):
            yield Proposal(sentence, when, name, file.globs if commands else (), file.scope)


def _placed(edits: list[str], file: InstructionFile, root: str) -> list[str]:
    """The paths that a sentence names, from its package unless only the root has them."""
    local = [EDIT + file.from_root(glob) for glob in values(edits, EDIT)]
    return edits if missing_folder(local, root) and not missing_folder(edits, root) else local
