"""The five layers of the ambient hook: the ways in which a note can bear on a file."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from helix.entry.kinds import PastCheckpoint, Trait
from helix.index import keys
from helix.index.arrays import Rows
from helix.index.derived import COUPLING
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.inject.candidate import Candidate, Layer
from helix.inject.sources import mentions
from helix.limits import EVENT_CHARACTERS
from helix.search import scorer
from helix.search.hits import Hit, Shortlist
from helix.search.scorer import AMBIENT, score
from helix.text import globs
from helix.text.scripts import spaced
from helix.text.tokenizer import identifier_parts

HEADER_CHARACTERS = 40  # the least that a note costs beyond its text
MOST_REJECTED = 100  # notes of one file that turn out to be copies, superseded, or moved away
MOST_READ_PER_TERM = 4
MOST_SIFTED = 1_000
MOST_COUPLED_FILES = 3
MOST_COUPLING_NOTES = 8
MOST_NAMED_PATHS = 8
COUPLING_TAG = keys.TAG + "coupling"
_COUPLING_PHRASES = (
    *("coupled", "in sync", "in step", "together", "must match", "mirror"),
    *("also update", "also change", "also edit", "regenerate"),
)
_BULK = (keys.EPISODES, keys.COMMITS, keys.DOCUMENTS)
_AROUND_PATHS = "`'\"()[]<>,;:.!?*"


def on_file(reader: Reader, paths: tuple[str, ...], room: int) -> tuple[list[Found], int]:
    """The best notes whose source is now one of a file's paths, and how many more there are.

    Fed entries are not among them. Each store is read only until its notes would take about
    `room` characters.
    """
    found: dict[str, Hit] = {}  # by text
    total = 0
    for view in reader.views:
        on_any = sorted({row for path in paths for row in view.rows_on(path)})
        rows = _givable(view, on_any)
        left = room
        rejected = 0
        for hit in _ranked(reader, view, rows):
            entry = hit.entry
            has_moved = hit.place.file not in paths
            if entry.text in found or has_moved or reader.is_superseded(entry.id):
                rejected += 1
            else:
                found[entry.text] = hit
                left -= HEADER_CHARACTERS + len(entry.text)
            if left <= 0 or rejected == MOST_REJECTED:
                break
        total += len(rows) - rejected
    ranked = sorted(found.values(), key=lambda hit: -hit.score)
    return list(ranked), total - len(found)


def around(reader: Reader, path: str) -> Iterator[Candidate]:
    """The notes whose source is a glob that matches the file, or a folder that holds it."""
    for view in reader.views:
        rows = _givable(view, view.labelled(keys.ON_GLOB) if view.size else [])
        for hit in islice(_ranked(reader, view, rows), MOST_SIFTED):
            if globs.matches(hit.entry.source, path):
                yield Candidate(hit, Layer.FILE, f"on {hit.entry.source}", is_tied=True)
    folder = path
    while (folder := os.path.dirname(folder)).strip("/"):
        for source in (folder, f"{folder}/"):
            for found in on_file(reader, (source,), EVENT_CHARACTERS // 2)[0]:
                yield Candidate(found, Layer.FILE, f"on {source}", is_tied=True)


def on_symbols(
    reader: Reader, symbols: list[str], layer: Layer = Layer.SYMBOL, reason: str = "mentions {}"
) -> Iterator[Candidate]:
    """Notes that name one of the symbols. `reason` has a place for the symbol."""
    for name, key in mentions.keyed(symbols).items():
        for found in _with_term(reader, key):
            if mentions.mentions_symbol(found.entry.text, name):
                yield Candidate(found, layer, reason.format(name), is_tied=layer is Layer.REMOVAL)


def on_stem(reader: Reader, path: str) -> Iterator[Candidate]:
    """Notes that name the file, but are not about another file of the same name."""
    name = os.path.basename(path)
    stem = stem_of(name)
    if not mentions.is_distinctive(stem):
        return
    # A note that spells the stem as several words holds only the terms of its parts.
    parts = identifier_parts(stem.replace("-", "_"))
    for word in dict.fromkeys((stem, *parts[:3])):
        for found in _with_term(reader, mentions.term_key(word)):
            namesake = os.path.basename(found.place.file) == name
            if not namesake and mentions.mentions_stem(found.entry.text, stem):
                yield Candidate(found, Layer.STEM, f"mentions {stem}")


def on_coupled(reader: Reader, path: str, own: list[Found]) -> Iterator[Candidate]:
    """Notes that tie this file to others, and the first note on each file tied to it."""
    partners: dict[str, str] = {}
    ties: set[str] = set()
    for found in (*own, *_naming(reader, path)):
        if _says_coupled(found) and not reader.is_superseded(found.entry.id):
            ties.add(found.entry.id)
            yield Candidate(found, Layer.COUPLED, "ties this file to another", is_tied=True)
            for other in (found.place.file, *_named_files(reader, found, path)):
                partners.setdefault(other, f"coupled to this file by #{found.entry.id}")
    for other in reader.view().derived.table(COUPLING).get(path) or ():
        partners.setdefault(other, "changes together with this file")
    others = [other for other in partners if other not in ("", path)]
    for other in others[:MOST_COUPLED_FILES]:
        notes = on_file(reader, (other,), EVENT_CHARACTERS // 4)[0]
        first = [found for found in notes if found.entry.id not in ties][:1]
        yield from (Candidate(found, Layer.COUPLED, partners[other]) for found in first)


def first_few(
    reader: Reader, candidates: Iterable[Candidate], count: int, taken: set[str]
) -> list[Candidate]:
    """The first current candidates whose ids are not `taken`. Their ids are added to it."""
    chosen: list[Candidate] = []
    for candidate in candidates:
        entry_id = candidate.found.entry.id
        if entry_id not in taken and not reader.is_superseded(entry_id):
            taken.add(entry_id)
            chosen.append(candidate)
            if len(chosen) == count:
                break
    return chosen


def stem_of(name: str) -> str:
    """A file's name without its suffixes and marks of a test: `billing` for test_billing.py."""
    return name.lstrip(".").partition(".")[0].removeprefix("test_").removesuffix("_test")


def _ranked(reader: Reader, view: View, rows: Rows) -> Iterator[Hit]:
    if len(rows):
        scored = score(Shortlist(view, rows, np.ones(len(rows))), AMBIENT, reader.now())
        yield from scorer.read(scored, scorer.best(scored.scores))


def _givable(view: View, rows: list[int]) -> Rows:
    """The rows of the notes and lessons that may come unasked."""
    found = np.array(rows, np.intp)
    if not rows:
        return found
    is_silenced = view.arrays["flags"].take(found) & keys.ASKED_ONLY != 0
    givable: Rows = found[view.arrays.having(Trait.GIVEN).take(found) & ~is_silenced]
    return givable


def _with_term(reader: Reader, key: int) -> Iterator[Found]:
    """The best notes with a term, or none if the term is common."""
    for view in reader.views:
        count = view.frequency(key) if view.size else 0
        # A name that a project's documents use all over may still be in only one note of its own.
        if 0 < count <= MOST_SIFTED and (
            count <= mentions.MOST_MENTIONS or any(map(view.frequency, _BULK))
        ):
            rows = _givable(view, view.rows(key))
            if len(rows) <= mentions.MOST_MENTIONS:
                yield from islice(_ranked(reader, view, rows), MOST_READ_PER_TERM)


def _naming(reader: Reader, path: str) -> Iterator[Found]:
    """Notes on or naming the file. If its name is common, only those tagged `coupling` are read."""
    key = mentions.term_key(os.path.basename(path).lstrip(".").partition(".")[0].split("-")[0])
    candidates = list(_with_term(reader, key))
    for view in reader.views:
        if tagged := view.labelled(COUPLING_TAG):
            rows = _givable(view, sorted({*tagged}.intersection(view.rows(key))))
            candidates += islice(_ranked(reader, view, rows), MOST_COUPLING_NOTES)
    return (found for found in candidates if found.place.file == path or _names_file(found, path))


def _names_file(found: Found, path: str) -> bool:
    if os.path.basename(path) not in found.entry.text:
        return False
    return any(_ends_with(path, named) for named in _paths_in(found.entry.text))


def _says_coupled(found: Found) -> bool:
    if "coupling" in found.entry.tags:
        return True
    if isinstance(found.entry.kind, PastCheckpoint):  # a past checkpoint uses these phrases loosely
        return False
    text = found.entry.text[: mentions.SEARCHED_CHARACTERS].lower()
    return any(phrase in text for phrase in _COUPLING_PHRASES)


def _named_files(reader: Reader, found: Found, path: str) -> Iterator[str]:
    """The files with notes that a note names, by their paths or the ends of them."""
    for named in _paths_in(found.entry.text)[:MOST_NAMED_PATHS]:
        if _ends_with(path, named):
            continue
        guesses = (named, os.path.join(os.path.dirname(path), named))
        known = [g for g in guesses if any(view.rows_on(g) for view in reader.views)]
        if not known:
            key = mentions.term_key(stem_of(os.path.basename(named)))
            files = (holder.place.file for holder in _with_term(reader, key))
            known = [file for file in files if _ends_with(file, named)]
        yield from known[:1]


def _paths_in(text: str) -> list[str]:
    text = text[: mentions.SEARCHED_CHARACTERS]
    # A path may be glued to words that have no spaces, or may itself be written in them.
    written = dict.fromkeys((*text.split(), *spaced(text).split()))
    words = (word.strip(_AROUND_PATHS) for word in written)
    return [word.partition(":")[0].lstrip("/") for word in words if "." in word or "/" in word]


def _ends_with(path: str, named: str) -> bool:
    return path == named or path.endswith(f"/{named}")
