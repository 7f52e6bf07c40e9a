"""An episode's text: one piece of work, in the conversation's own words, on labelled lines."""

import re
from itertools import dropwhile
from typing import Self

from msgspec import Struct

from helix.text.chatter import is_sign_off
from helix.text.sentences import split_sentences

TOPIC = "conversations"
OPENING_CHARACTERS = 800
_ENDING = "\nConclusion:\n"
_EDITED = re.compile(r"([^;]+?)(?: \(([^()]*)\))?(?:; |$)")


class Episode(Struct, frozen=True):
    """Every part but the conclusion is on one line."""

    request: str
    conclusion: str
    steering: tuple[str, ...] = ()  # what the user said on the way
    afterwards: tuple[str, ...] = ()  # and after the conclusion
    edited: dict[str, tuple[str, ...]] = {}  # each file, with the definitions that were changed
    branch: str = ""
    commits: tuple[str, ...] = ()

    def text(self) -> str:
        files = (
            path + (f" ({', '.join(names)})" if names else "")
            for path, names in self.edited.items()
        )
        lines = (
            ("Request", self.request),
            *(("User", said) for said in self.steering),
            *(("User, afterwards", said) for said in self.afterwards),
            ("Edited", "; ".join(files)),
            ("Branch", self.branch),
            ("Commits", " ".join(self.commits)),
        )
        head = "\n".join(f"{label}: {value}" for label, value in lines if value)
        return f"{head}{_ENDING}{self.conclusion}"

    def outcome(self) -> str:
        """The conclusion's opening on one line, from where it says what was done."""
        lines = self.conclusion[:OPENING_CHARACTERS].splitlines()
        sentences = [sentence for line in lines for sentence in split_sentences(line)]
        return " ".join([*dropwhile(is_sign_off, sentences)] or sentences)

    @classmethod
    def parse(cls, text: str) -> Self:
        """A text that the user has rewritten in another form is all conclusion."""
        head, found, conclusion = text.partition(_ENDING)
        if not found:
            return cls("", text)
        values: dict[str, list[str]] = {}
        for line in head.split("\n"):
            label, _, value = line.partition(": ")
            values.setdefault(label, []).append(value)

        def one(label: str) -> str:
            return " ".join(values.get(label, ()))

        files = _EDITED.findall(one("Edited"))
        return cls(
            request=one("Request"),
            conclusion=conclusion,
            steering=tuple(values.get("User", ())),
            afterwards=tuple(values.get("User, afterwards", ())),
            edited={path: tuple(filter(None, names.split(", "))) for path, names in files},
            branch=one("Branch"),
            commits=tuple(one("Commits").split()),
        )
