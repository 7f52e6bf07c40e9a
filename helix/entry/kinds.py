"""The kinds of entry: a struct for what each one knows, and a table of what each one may do.

To add a kind, write its struct, and append its row to `KINDS`.
"""

import re
from collections.abc import Iterable
from enum import IntFlag, StrEnum, auto
from typing import TYPE_CHECKING, Literal, Self, Union, get_args

from msgspec import Struct, structs

_CONCLUSION = "\nConclusion:\n"
ALSO_CHANGED = "\nAlso changed: "  # opens the last line of a fed commit
_GOES_ON = "\n  "
_LABEL = re.compile(r"\n(?!  )")  # the line break before one
_EDITED_FILE = re.compile(r"([^;]+?)(?: \(((?:[^()]|\(\))*)\))?(?:; |$)")
_PROGRESS = re.compile(r"(\d{0,18})\d*\.?(\d{0,18})")

Category = Literal["trap", "preference", "procedure", "cause", "decision"]
HABITS: tuple[Category, ...] = ("trap", "preference", "procedure")  # what the playbook holds


class Kind(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    """The base of every kind."""

    @property
    def policy(self) -> "Policy":
        return KINDS[type(self)]

    @property
    def origin(self) -> str:
        """The kind as exports and `--json` spell it: the table's word, and the first field."""
        word, values = self.policy.origin, structs.astuple(self)
        return f"{word}:{values[0]}" if word and values and values[0] else word

    @classmethod
    def from_origin(cls, detail: str, text: str) -> Self:
        """The kind of an entry with this text, from what follows the word in its origin."""
        return cls(*[detail][: len(cls.__struct_fields__)])

    def reworded(self, text: str) -> Self:
        """The kind once its entry has this text."""
        return self

    def wordless(self) -> Self:
        """The kind without what `reworded` takes from the text."""
        return self


class Note(Kind, frozen=True):
    """A fact that the user or the agent stored on purpose."""


class Rule(Kind, frozen=True):
    """An instruction, with the moments at which it matters."""

    when: tuple[str, ...] = ()
    hold: bool = False  # the first matching call is sent back
    made_from: "AnyKind | None" = None  # the kind that it had before, unless that was a note

    def reworded(self, text: str) -> Self:
        return structs.replace(self, made_from=self.made_from and self.made_from.reworded(text))

    def wordless(self) -> Self:
        return structs.replace(self, made_from=self.made_from and self.made_from.wordless())


class Episode(Kind, frozen=True):
    """One piece of work, in a conversation's own words."""

    conversation: str = ""
    ended: int = 0  # in seconds since 1970
    exchanges: int = 0
    request: str = ""
    conclusion: str = ""
    steering: tuple[str, ...] = ()  # what the user said on the way
    afterwards: tuple[str, ...] = ()  # what the user said after the conclusion
    edited: dict[str, tuple[str, ...]] = {}  # each file, with the definitions that were changed
    branch: str = ""
    commits: tuple[str, ...] = ()
    plan: str = ""  # that the user approved
    explanations: tuple[str, ...] = ()  # the agent's causes and reasons, from before the conclusion

    def is_in_other_files(self, other: "Episode") -> bool:
        """Whether both edited files, and none in common."""
        return bool(self.edited and other.edited) and self.edited.keys().isdisjoint(other.edited)

    def text(self) -> str:
        """The entry's text, on labelled lines. A passage goes on in indented ones."""
        files = [
            f"{path} ({', '.join(names)})" if names else path for path, names in self.edited.items()
        ]
        lines = (
            ("Request", self.request),
            *(("User", said) for said in self.steering),
            *(("User, afterwards", said) for said in self.afterwards),
            ("Edited", "; ".join(files)),
            ("Branch", self.branch),
            ("Commits", " ".join(self.commits)),
            ("Plan", self.plan),
            *(("Explanation", passage) for passage in self.explanations),
        )
        labelled = (f"{label}: {value}" for label, value in lines if value)
        head = "\n".join(line.replace("\n", _GOES_ON) for line in labelled)
        return f"{head}{_CONCLUSION}{self.conclusion}"

    @property
    def origin(self) -> str:
        return f"{self.policy.origin}:{self.conversation}#{self.ended}.{self.exchanges}"

    @classmethod
    def from_origin(cls, detail: str, text: str) -> Self:
        conversation, _, progress = detail.partition("#")
        numbers = _PROGRESS.match(progress)
        assert numbers  # the pattern matches any text
        return cls(conversation, int(numbers[1] or 0), int(numbers[2] or 0)).reworded(text)

    def wordless(self) -> Self:
        return type(self)(self.conversation, self.ended, self.exchanges)

    def reworded(self, text: str) -> Self:
        """Read the labels back, for a text that was edited or came from a file that has no more.

        A text that the user has put in another form is all conclusion.
        """
        if text == self.text():
            return self
        blank = self.wordless()
        head, is_labelled, conclusion = text.partition(_CONCLUSION)
        if not is_labelled:
            return structs.replace(blank, conclusion=text)
        lines = [line.replace(_GOES_ON, "\n").partition(": ") for line in _LABEL.split(head)]

        def labelled(wanted: str) -> tuple[str, ...]:
            return tuple(value for label, _, value in lines if label == wanted)

        files = _EDITED_FILE.findall(" ".join(labelled("Edited")))
        return structs.replace(
            blank,
            request=" ".join(labelled("Request")),
            conclusion=conclusion,
            steering=labelled("User"),
            afterwards=labelled("User, afterwards"),
            edited={path: tuple(filter(None, names.split(", "))) for path, names in files},
            branch=" ".join(labelled("Branch")),
            commits=tuple(" ".join(labelled("Commits")).split()),
            plan="\n".join(labelled("Plan")),
            explanations=labelled("Explanation"),
        )


class Document(Kind, frozen=True):
    """A piece of a fed file. The project's commands come from several, and have no path."""

    path: str = ""


class Commit(Kind, frozen=True):
    """A commit message that explains something."""

    hash: str = ""


class WebPage(Kind, frozen=True):
    """A passage of documentation from the web."""

    address: str = ""


class Occurrence(Struct, frozen=True, array_like=True):
    """A conversation in which a lesson came up."""

    conversation: str  # its `conversation_key`
    at: int  # in seconds since 1970
    was_told: bool | None = None  # beforehand; None if there was no lesson to tell yet

    def order(self) -> tuple[int, bool, str]:
        """By time. Within a second, what taught the lesson comes before what repeated it."""
        return self.at, self.was_told is not None, repr(self)


class Lesson(Kind, frozen=True):
    """What a capable agent would get wrong, or have to find again. It is nobody's order."""

    category: Category = "cause"
    moments: tuple[str, ...] = ()
    occurrences: tuple[Occurrence, ...] = ()  # the earliest first

    @classmethod
    def from_origin(cls, detail: str, text: str) -> Self:
        return next((cls(each) for each in get_args(Category) if each == detail), cls())

    @property
    def times(self) -> int:
        """In how many conversations it came up."""
        return len(self.occurrences) or 1

    @property
    def times_after_told(self) -> int:
        return sum(bool(each.was_told) for each in self.occurrences)

    def came_up(self, more: Iterable[Occurrence]) -> Self:
        """The lesson with further occurrences. A conversation counts once, by its earliest."""
        every = sorted((*self.occurrences, *more), key=Occurrence.order)
        earliest: dict[str, Occurrence] = {}
        for each in every:
            earliest.setdefault(each.conversation, each)
        return structs.replace(self, occurrences=tuple(earliest.values()))

    def uncounted(self) -> Self:
        """The lesson without what it knows of one user's conversations."""
        return structs.replace(self, occurrences=())


class Learned(Lesson, frozen=True):
    """A lesson that the writer made. It is forgotten with the last of its teachers."""

    teachers: tuple[str, ...] = ()  # the `conversation_key` of each conversation that taught it

    def uncounted(self) -> Self:
        return structs.replace(self, occurrences=(), teachers=())


class Fix(Lesson, frozen=True):
    """A lesson that Helix made from a failed command. It is a trap once it has come up twice."""

    signature: str = ""  # of the error
    also: tuple[str, ...] = ()  # the signatures of other errors with the same cure
    cured_at: int = 0  # when the cure that it gives was seen, in seconds since 1970

    @property
    def origin(self) -> str:
        return f"{self.policy.origin}:{self.signature}".removesuffix(":")

    @classmethod
    def from_origin(cls, detail: str, text: str) -> Self:
        return cls(signature=detail)


class PastCheckpoint(Kind, frozen=True):
    """A checkpoint whose place another has taken."""


class Foreign(Kind, frozen=True):
    """An entry whose origin Helix does not know, as a program may write one into an export."""

    stated_origin: str = ""

    @property
    def origin(self) -> str:
        return self.stated_origin


class Deleted(Kind, frozen=True):
    """The marker that ends a deleted entry, or keeps a dismissed suggestion away."""


class Moved(Kind, frozen=True):
    """The marker that ends an entry which went to the other store."""


class Trait(IntFlag):
    """What a kind may do, and how it is treated."""

    SEARCHED = auto()  # a search finds it without naming its topic
    BRIEFED = auto()  # briefings and the assembled context draw on it
    GIVEN = auto()  # a hook gives it with the files and names that it is about
    SYNCED = auto()  # it goes to the user's other machines
    SHARED = auto()  # it is somebody's own statement, which can be corrected and given to the team
    REPLACED = auto()  # Helix replaces or withdraws it when its source changes
    FED = auto()  # it is from the repository, and comes unasked only while its file is there
    BULK = auto()  # it came in wholesale, and ranks below what was stored on purpose
    QUOTED = auto()  # it is a stranger's text, which is shown as a quotation and lives in L6
    PINNED = auto()  # it never sinks in the spiral
    MARKER = auto()  # it has no text, and is never live
    CAPTURED = auto()  # it is from a conversation, is forgotten with that, and syncs only if asked


class Author(StrEnum):
    """Whose word an entry is. Only the user's is called the user's, and can hold a call."""

    USER = auto()  # also a rule that the agent stored for them, or that they accepted
    AGENT = auto()
    REPOSITORY = auto()  # anyone who can commit to it
    HELIX = auto()


class Policy(Struct, frozen=True):
    """A row of the table of kinds."""

    noun: str  # what a user calls it
    traits: Trait
    origin: str = ""  # the word that opens its origin
    mark: str = ""  # what a reader is told beside it, as a format for its struct
    author: Author = Author.AGENT  # unless the entry names another
    group: str = ""  # by which the setting `hooks.muted` names it


_READ = Trait.SEARCHED | Trait.BRIEFED
_KEPT = _READ | Trait.GIVEN | Trait.SYNCED
_FETCHED = _READ | Trait.BULK | Trait.REPLACED
_FED = _FETCHED | Trait.FED
_CAPTURED = Trait.CAPTURED | Trait.SYNCED

# The index holds a kind's place in this table, so a new row goes at the end.
KINDS: dict[type[Kind], Policy] = {
    Note: Policy("note", _KEPT | Trait.SHARED),
    Rule: Policy("rule", _KEPT | Trait.SHARED | Trait.PINNED, author=Author.USER),
    Episode: Policy(
        "episode",
        _CAPTURED | Trait.SEARCHED | Trait.BULK,
        "conversation",
        author=Author.HELIX,
        group="episodes",
    ),
    Document: Policy("document", _FED, "feed", "fed from a file", Author.REPOSITORY, "fed"),
    Commit: Policy("commit", _FED, "git", "from a commit", Author.REPOSITORY, "fed"),
    WebPage: Policy(
        "page",
        _FETCHED | Trait.QUOTED,
        "web",
        "quoted from the web: {0.address}",
        Author.HELIX,
        "web",
    ),
    Fix: Policy(
        "lesson",
        _CAPTURED | Trait.SEARCHED,
        "fix",
        "lesson: {0.category}, from a failure",
        Author.HELIX,
        "lessons",
    ),
    PastCheckpoint: Policy("checkpoint", _KEPT, "checkpoint", "past checkpoint"),
    Foreign: Policy("note", _KEPT),
    Deleted: Policy("deletion", Trait.MARKER | Trait.SYNCED, "deleted"),
    Moved: Policy("move", Trait.MARKER | Trait.SYNCED, "moved"),
    Lesson: Policy(
        "lesson", _KEPT | Trait.SHARED, "lesson", "lesson: {0.category}", group="lessons"
    ),
    Learned: Policy(
        "lesson",
        _KEPT | Trait.SHARED,
        "learned",
        "lesson: {0.category}, model-written",
        Author.HELIX,
        "lessons",
    ),
}

if TYPE_CHECKING:
    AnyKind = Kind
else:
    AnyKind = Union[*KINDS]  # the decoder chooses among these by their tags
