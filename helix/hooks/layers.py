"""The five layers of the ambient hook: the ways in which a note can bear on a file."""

from __future__ import annotations

import os

from helix.hooks import names
from helix.hooks.injection import LONGEST_NOTE, Offer, is_current
from helix.hooks.rows import ANY, DELIBERATE, FED, RANKS, Pressing, held_keys, is_fed
from helix.hooks.sources import keyed
from helix.index import keys
from helix.index.derived import COUPLING
from helix.log.entry import FROM_COMMIT
from helix.memory import Found, Memory, load
from helix.text.tokenizer import identifier_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from helix.index.view import View

FILE, SYMBOL, STEM, COUPLED = "file", "symbol", "stem", "coupled"

HEADER_CHARACTERS = 40  # the least that a note costs beyond its text
MOST_REJECTED = 100  # notes of one file that turn out to be copies, superseded, or moved away
MOST_COMMITS_READ = 8
MOST_COUPLED_FILES = 3
MOST_COUPLING_NOTES = 8
MOST_NAMED_PATHS = 8
COUPLING_TAG = keys.TAG + "coupling"
_COUPLING_PHRASES = (
    *("coupled", "in sync", "in step", "together", "must match", "mirror"),
    *("also update", "also change", "also edit", "regenerate"),
)
_AROUND_PATHS = "`'\"()[]<>,;:.!?*"


def on_file(memory: Memory, path: str, room: int) -> tuple[list[Found], int]:
    """The most pressing notes whose source is this file now, and how many more there are.

    Fed entries are not among them. Each store is read only until its notes would take about
    `room` characters.
    """
    found: list[Found] = []
    texts: set[int] = set()
    total = 0
    for view in memory.views:
        if not (view.size and (rows := _rows_on(view, path))):
            continue
        pressing, left, rejected = Pressing(view, rows), room, 0
        for row in pressing:
            text = view.cell("text", row)
            loaded = [] if text in texts else load(view, [row])
            if loaded and loaded[0].place.file == path and is_current(memory, loaded[0]):
                found += loaded
                texts.add(text)
                left -= HEADER_CHARACTERS + min(len(loaded[0].entry.text), LONGEST_NOTE)
            else:
                rejected += 1
            if left <= 0 or rejected == MOST_REJECTED:
                break
        total += len(pressing) - rejected
    if found and found[0].view is not found[-1].view:
        found.sort(key=lambda each: (RANKS[each.view.cell("flags", each.row)], -each.entry.date))
    return found, total - len(found)


def commit_rows(view: View, path: str) -> set[int]:
    """The fed commits whose main file this is."""
    if not (view.size and (rows := _rows_on(view, path)) and Pressing(view, rows, FED)):
        return set()
    return {*rows}.intersection(view.labelled(keys.KIND + FROM_COMMIT))


def latest_commits(view: View, rows: Iterable[int], path: str) -> Iterator[Offer]:
    for row in [*Pressing(view, sorted(rows), FED)][:MOST_COMMITS_READ]:
        for found in load(view, [row]):
            if found.place.file == path:
                yield Offer(found, FILE, f"on {path}")


def naming_code(view: View, rows: set[int], path: str, symbols: list[str]) -> Iterator[Offer]:
    """The commits that name one of the symbols, first those that do so in their subjects."""
    named = keyed(symbols)
    holding = {row for key in held_keys(view, named.values()) for row in view.rows(key)}
    commits = [offer.found for offer in latest_commits(view, rows & holding, path)]
    for part in (_first_line, _message):
        for found in commits:
            text = part(found)
            for name in named:
                if name in text and names.mentions_symbol(text, name):
                    yield Offer(found, FILE, f"mentions {name}")
                    break


def on_symbols(
    memory: Memory, symbols: list[str], layer: str, reason: str, *, fed: bool = False
) -> Iterator[Offer]:
    """Notes that name one of the symbols. `reason` has a place for the symbol.

    With `fed`, they end with one fed entry that has it in its heading or subject.
    """
    named = keyed(symbols)
    held = {key for view in memory.views if view.size for key in held_keys(view, named.values())}
    last: list[Offer] = []
    for name, key in named.items():
        if key not in held:
            continue
        ranks = ANY if fed and names.is_compound(name) else DELIBERATE
        for found in names.holders(memory, key, ranks):
            text = _first_line(found) if is_fed(found) else found.entry.text
            if names.mentions_symbol(text, name):
                offer = Offer(found, layer, reason.format(name))
                if is_fed(found):
                    last.append(offer)
                else:
                    yield offer
    yield from last[:1]


def on_stem(memory: Memory, path: str) -> Iterator[Offer]:
    """Notes that name the file, but are not about another file of the same name."""
    name = os.path.basename(path)
    stem = stem_of(name)
    if not names.is_distinctive(stem):
        return
    # A note that spells the stem as several words holds only the terms of its parts.
    parts = identifier_parts(stem.replace("-", "_"))
    for word in dict.fromkeys((stem, *parts[:3])):
        for found in names.holders(memory, names.term_key(word)):
            namesake = os.path.basename(found.place.file) == name
            if not namesake and names.mentions_stem(found.entry.text, stem):
                yield Offer(found, STEM, f"mentions {stem}")


def on_coupled(memory: Memory, path: str, own: list[Found]) -> Iterator[Offer]:
    """Notes that tie this file to others, and the first note on each file tied to it."""
    partners: dict[str, str] = {}
    ties: set[str] = set()
    for found in (*own, *_naming(memory, path)):
        if _says_coupled(found) and is_current(memory, found):
            ties.add(found.entry.id)
            yield Offer(found, COUPLED, "ties this file to another")
            for other in (found.place.file, *_named_files(memory, found, path)):
                partners.setdefault(other, f"coupled to this file by #{found.entry.id}")
    for other in memory.view().derived.table(COUPLING).get(path).splitlines():
        partners.setdefault(other, "changes together with this file")
    others = [other for other in partners if other not in ("", path)]
    for other in others[:MOST_COUPLED_FILES]:
        notes = on_file(memory, other, LONGEST_NOTE // 2)[0]
        first = [found for found in notes if found.entry.id not in ties][:1]
        yield from (Offer(found, COUPLED, partners[other]) for found in first)


def best(memory: Memory, offers: Iterable[Offer], count: int, taken: set[str]) -> list[Offer]:
    """The first few current offers whose ids are not `taken`. It adds theirs."""
    chosen: list[Offer] = []
    for offer in offers:
        if offer.found.entry.id not in taken and is_current(memory, offer.found):
            taken.add(offer.found.entry.id)
            chosen.append(offer)
            if len(chosen) == count:
                break
    return chosen


def stem_of(name: str) -> str:
    """`billing` for billing.py, test_billing.py and billing.spec.ts."""
    return name.lstrip(".").partition(".")[0].removeprefix("test_").removesuffix("_test")


def _first_line(found: Found) -> str:
    return found.entry.text.partition("\n")[0]


def _message(found: Found) -> str:
    """A commit's text, without the list of its other files."""
    return found.entry.text.partition("\nAlso changed: ")[0]


def _rows_on(view: View, path: str) -> list[int]:
    rows = view.labelled(keys.FILE + path)
    moved = [row for i in view.derived.moved_to(path) if (row := view.row_of(i)) is not None]
    return sorted({*rows, *moved}) if moved else rows


def _naming(memory: Memory, path: str) -> Iterator[Found]:
    """Notes on or naming the file. If its name is common, only those tagged `coupling` are read."""
    key = names.term_key(os.path.basename(path).lstrip(".").partition(".")[0].split("-")[0])
    candidates = list(names.holders(memory, key))
    for view in memory.views:
        if view.size and (tagged := view.labelled(COUPLING_TAG)):
            rows = [*Pressing(view, sorted({*tagged}.intersection(view.rows(key))))]
            candidates += load(view, rows[:MOST_COUPLING_NOTES])
    return (found for found in candidates if found.place.file == path or _names_file(found, path))


def _names_file(found: Found, path: str) -> bool:
    if os.path.basename(path) not in found.entry.text:
        return False
    return any(_ends_with(path, named) for named in _paths_in(found.entry.text))


def _says_coupled(found: Found) -> bool:
    if "coupling" in found.entry.tags:
        return True
    if found.entry.origin:  # a past checkpoint uses these phrases loosely
        return False
    text = found.entry.text[: names.SEARCHED_CHARACTERS].lower()
    return any(phrase in text for phrase in _COUPLING_PHRASES)


def _named_files(memory: Memory, found: Found, path: str) -> Iterator[str]:
    """The files with notes that a note names, by their paths or the ends of them."""
    for named in _paths_in(found.entry.text)[:MOST_NAMED_PATHS]:
        if _ends_with(path, named):
            continue
        guesses = (named, os.path.join(os.path.dirname(path), named))
        known = [g for g in guesses if any(_rows_on(view, g) for view in memory.views)]
        if not known:
            key = names.term_key(stem_of(os.path.basename(named)))
            files = (holder.place.file for holder in names.holders(memory, key))
            known = [file for file in files if _ends_with(file, named)]
        yield from known[:1]


def _paths_in(text: str) -> list[str]:
    words = (word.strip(_AROUND_PATHS) for word in text[: names.SEARCHED_CHARACTERS].split())
    return [word.partition(":")[0].lstrip("/") for word in words if "." in word or "/" in word]


def _ends_with(path: str, named: str) -> bool:
    return path == named or path.endswith(f"/{named}")
