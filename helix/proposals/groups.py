"""Group the sayings that are one instruction, and guess the moment at which it matters."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from helix.entry.ids import id_for
from helix.entry.moments import ALWAYS, EDIT, RUN, read_moments
from helix.errors import HelixError
from helix.index.derived import TableRecord
from helix.index.forgotten import Forgotten
from helix.index.reader import Reader
from helix.index.sayings import SAYINGS, Saying
from helix.index.table import Table
from helix.proposals.sayings import standing
from helix.store import layout
from helix.text.comparison import SIMILAR, instruction_overlap
from helix.text.instructions import NEGATION, Gist, gist_of

REPETITION = 1.0  # the weight of the logarithm of the conversations, beside the cues' score

MOST_GUESSES = 3
_PROGRAMS = "npm|npx|yarn|pnpm|bun|pip|pip3|poetry|conda|uv|pytest|cargo|docker|kubectl|terraform"
_COMMAND = rf"(?:git|gh|go|make|mise|just|rm|{_PROGRAMS})(?: [a-z][\w:-]*){{0,2}}(?: --?[\w-]+)?"
_FORBIDDEN = rf"{NEGATION}(?: \w+){{0,2}}? "
_RULED_OUT = re.compile(rf"{_FORBIDDEN}(?:`({_COMMAND})[ `]|({_PROGRAMS})\b)", re.IGNORECASE)
_QUOTED_COMMAND = re.compile(rf"`({_COMMAND})[ `]")
_PATH = re.compile(
    r"(?<![\w/:.*-])@?((?:[\w.*-]+/)+[\w.*-]*|[\w*-]+\.(?:md|json|lock|toml|ya?ml)\b|\*\.\w+)"
)
_EDITS = re.compile(r"\b(?:edit|modify|touch|change)\b", re.IGNORECASE)
_OCCASIONS = {
    r"\bcommit(?:s|ting|ted)?\b|\bco-authored": ("git commit",),
    r"\bforce[- ]push": ("git push --force",),
    r"(?<!force[- ])\bpush(?:ing|ed)?\b": ("git push",),
    r"\b(?:PRs?|pull requests?)\b": ("gh pr",),
    r"\b(?:new|feature) branch|\bbranch(?:es)? (?:name|off)": ("git checkout -b", "git switch -c"),
    r"\bon (?:main|master)\b": ("git commit", "git push"),
    r"\brebas": ("git rebase",),
}
_FIRST_WORDS = re.compile(r"(?:^|[;&|] *)(?!cd |\w+=)([\w./-]+(?: [a-z][a-z-]*(?= |$))?)")


class Proposal(TableRecord, frozen=True):
    """A rule that Helix offers to store."""

    text: str
    when: tuple[str, ...]
    wordings: tuple[str, ...]  # the id of each; the first is the proposal's
    conversations: int = 0
    score: float = 0.0
    file: str = ""  # that holds it, if it was not typed

    @property
    def id(self) -> str:
        return self.wordings[0]


PROPOSALS = Table(layout.PROPOSALS, Proposal, list[str])  # the cursor is the sayings' keys


def wording_id(text: str) -> str:
    """The id of a wording, which is the same in another order of words, or with "please"."""
    gist = gist_of(text)
    return id_for("proposal", *sorted(gist.terms or [text]), "not", *sorted(gist.ruled_out))


def propose(reader: Reader) -> list[Proposal]:
    """The proposals, best first. They are made and published anew if the sayings have changed."""
    store = reader.view().store
    sayings = standing(SAYINGS.open(store).all(), Forgotten(reader, reader.view()))
    published = PROPOSALS.open(store)
    proposals = published.all()
    if (published.cursor or []) != sorted(sayings):
        proposals = {each.id: each for each in proposals_from(sayings.values())}
        PROPOSALS.publish(store, proposals, sorted(sayings))
    return sorted(proposals.values(), key=lambda each: (-each.score, each.text))


def proposals_from(sayings: Iterable[Saying]) -> list[Proposal]:
    """A proposal for each instruction that was said in several conversations, or to object."""
    proposals = []
    for group in _groups(sayings):
        best = group[0]
        count = len({saying.conversation for saying in group})
        if count > 1 or any(map(_is_an_objection, group)):
            command = next((saying.command for saying in group if saying.command), "")
            when = likely_moments(best.text, command) or (ALWAYS,)
            wordings = tuple(dict.fromkeys(wording_id(saying.text) for saying in group))
            score = best.score + REPETITION * math.log(count)
            proposals.append(Proposal(best.text, when, wordings, count, score))
    return proposals


def likely_moments(text: str, rejected_command: str = "") -> tuple[str, ...]:
    """Guess the moments at which an instruction matters. Empty if nothing points to one."""
    occasions = (runs for cue, runs in _OCCASIONS.items() if re.search(cue, text, re.IGNORECASE))
    commands = (
        [quoted or program.lower() for quoted, program in _RULED_OUT.findall(text)]
        or [command for commands in occasions for command in commands]
        or _QUOTED_COMMAND.findall(text)
        or _FIRST_WORDS.findall(rejected_command)[:1]
    )
    paths = (path.rstrip(".") for path in _PATH.findall(text))
    is_on_editing = _EDITS.search(text)
    telling = r"[.*]|/$" if is_on_editing else r"\*|/$|/.*\."  # "and/or" is no path
    edits = [EDIT + path for path in paths if re.search(telling, path)]
    runs = [] if edits and is_on_editing else [RUN + command for command in commands]
    return readable(runs or edits)[:MOST_GUESSES]


def readable(moments: list[str]) -> tuple[str, ...]:
    """The moments in their usual form, or none if any cannot be read."""
    try:
        return read_moments(moments, hold=False)
    except HelixError:
        return ()


def _is_an_objection(saying: Saying) -> bool:
    """Whether a saying objects to a call. Much that is typed on rejecting one is a question."""
    return saying.is_rejection and not saying.text.endswith("?")


def _groups(sayings: Iterable[Saying]) -> list[list[Saying]]:
    """Group the sayings, each under the wording that is most like an instruction."""
    groups: list[tuple[Gist, list[Saying]]] = []
    holding: dict[str, list[int]] = defaultdict(list)
    for saying in sorted(sayings, key=lambda each: (-each.score, each.text)):
        gist = gist_of(saying.text)
        near = Counter(number for term in gist.terms for number in holding[term]).most_common(20)
        shares = {number: instruction_overlap(gist, groups[number][0]) for number, _ in near}
        best = max(sorted(shares), key=lambda number: shares[number], default=None)
        if best is not None and shares[best] >= SIMILAR:
            groups[best][1].append(saying)
            continue
        for term in gist.terms:
            holding[term].append(len(groups))
        groups.append((gist, [saying]))
    return [group for _, group in groups]
