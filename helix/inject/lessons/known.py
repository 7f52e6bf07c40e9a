"""What an agent is told anyway: the rules, its instruction files and its client's own memory."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from helix.entry.entry import Entry
from helix.index.reader import Reader
from helix.inject.rules.rulebook import rulebook
from helix.store import files
from helix.text.instructions import Gist, gist_of

READ_BYTES = 40_000  # of one file
MOST_FILES = 20
LONGEST_PASSAGE = 1_000
SAME_SHARE = 0.7  # of the terms of a lesson's first sentence, or of all of it, in one passage
FEWEST_TERMS = 3
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]+\.md)\b")
_PASSAGE_BREAK = re.compile(r"\n(?=\s*(?:\n|[-*+#|]|\d+[.)] ))")
_FIRST_SENTENCE = re.compile(r".+?(?=[.;] |$)", re.DOTALL)


class Known:
    """The passages that an agent has without the playbook. They are read when first needed."""

    def __init__(self, reader: Reader, loaded_files: Callable[[], Iterable[str]]) -> None:
        self._reader = reader
        self._loaded_files = loaded_files

    def says(self, lesson: Entry) -> bool:
        """Whether some passage has the lesson's point, and not its opposite."""
        if not self._passages:
            return False
        whole = lesson.text[:LONGEST_PASSAGE]
        points = [gist_of(text) for text in (whole, *_FIRST_SENTENCE.findall(whole)[:1])]
        return any(_holds(passage, point) for point in points for passage in self._passages)

    @cached_property
    def _passages(self) -> list[Gist]:
        rules = [
            gist_of(rule.entry.text[:LONGEST_PASSAGE]) for rule in rulebook(self._reader).rules
        ]
        paths = list(self._loaded_files())
        for path in paths:  # which grows by what each file imports
            if os.path.isfile(path) and not files.is_forbidden(path):
                passages, imported = _read(path, files.stamp_of(path))
                rules += passages
                paths += [each for each in imported if each not in paths][: MOST_FILES - len(paths)]
        return rules


def _holds(passage: Gist, point: Gist) -> bool:
    shared = len(point.terms & passage.terms)
    is_enough = shared >= FEWEST_TERMS or shared == len(point.terms) == len(passage.terms) > 0
    return is_enough and shared >= SAME_SHARE * len(point.terms) and not point.reverses(passage)


@lru_cache(2 * MOST_FILES)
def _read(path: str, _stamp: files.Stamp) -> tuple[list[Gist], list[str]]:
    """A file's passages, and the paths that it imports."""
    text = files.mapped(path)[:READ_BYTES].decode("utf-8-sig", "replace")
    folder = os.path.dirname(path)
    imported = (os.path.join(folder, os.path.expanduser(name)) for name in _IMPORT.findall(text))
    passages = (each[:LONGEST_PASSAGE] for each in _PASSAGE_BREAK.split(text) if each.strip())
    return list(map(gist_of, passages)), list(map(os.path.normpath, imported))
