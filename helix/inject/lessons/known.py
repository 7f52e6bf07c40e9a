"""What an agent is told anyway: the rules, its instruction files and its client's own memory."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from helix.entry.entry import Entry
from helix.index.reader import Reader
from helix.inject.rules.rulebook import rulebook
from helix.store import files
from helix.text.instructions import Gist, gist_of, imported_by
from helix.text.tokenizer import distinct_terms

READ_BYTES = 40_000  # of one file
MOST_FILES = 40
LONGEST_PASSAGE = 1_000
SAME_SHARE = 0.7  # of the terms of a lesson's first sentence, or of all of it, in one passage
FEWEST_TERMS = 3
CACHED_ANSWERS = 200
_PASSAGE_BREAK = re.compile(r"\n(?=\s*(?:\n|[-*+#|]|\d+[.)] ))")
_FIRST_SENTENCE = re.compile(r".+?(?=[.;] |[。；।]|$)", re.DOTALL)


class Passages:
    """The passages of some text. Each answer is kept, since the same lessons are asked about."""

    def __init__(self, passages: Iterable[str], imported: Iterable[str] = ()) -> None:
        self.imported = list(imported)  # the paths of the files that it names with `@`
        self._terms = {each: distinct_terms(each) for each in passages}
        self._all_terms = frozenset[str]().union(*self._terms.values())
        self.holds = lru_cache(CACHED_ANSWERS)(self._holds)

    def _holds(self, point: Gist) -> bool:
        """Whether one passage has most of a point's terms, and does not say the opposite."""
        least = max(SAME_SHARE * len(point.terms), min(FEWEST_TERMS, len(point.terms)), 2)
        if len(point.terms & self._all_terms) < least:
            return False
        alike = (text for text, terms in self._terms.items() if len(point.terms & terms) >= least)
        return any(not point.reverses(gist_of(text)) for text in alike)


class Known:
    """What an agent has without the playbook. It is read when first needed."""

    def __init__(self, reader: Reader, loaded_files: Callable[[], Iterable[str]]) -> None:
        self._reader = reader
        self._loaded_files = loaded_files

    def says(self, lesson: Entry) -> bool:
        """Whether some passage says what the lesson does, or its first sentence."""
        if not self._texts:
            return False
        whole = lesson.text[:LONGEST_PASSAGE]
        points = [gist_of(text) for text in (whole, *_FIRST_SENTENCE.findall(whole)[:1])]
        return any(passages.holds(point) for point in points for passages in self._texts)

    @cached_property
    def _texts(self) -> list[Passages]:
        rules = tuple(rule.entry.text for rule in rulebook(self._reader).rules)
        texts = [_of_rules(rules)] if rules else []
        paths = list(self._loaded_files())[:MOST_FILES]
        for path in paths:  # which grows by what each file imports
            if os.path.isfile(path) and not files.is_forbidden(path):
                texts.append(_of_file(path, files.stamp_of(path)))
                new = [each for each in texts[-1].imported if each not in paths]
                paths += new[: max(0, MOST_FILES - len(paths))]
        return texts


@lru_cache(1)
def _of_rules(rules: tuple[str, ...]) -> Passages:
    return Passages(rule[:LONGEST_PASSAGE] for rule in rules)


@lru_cache(2 * MOST_FILES)
def _of_file(path: str, _stamp: files.Stamp) -> Passages:
    text = files.mapped(path)[:READ_BYTES].decode("utf-8-sig", "replace")
    passages = (each[:LONGEST_PASSAGE] for each in _PASSAGE_BREAK.split(text))
    return Passages(passages, imported_by(path, text))
