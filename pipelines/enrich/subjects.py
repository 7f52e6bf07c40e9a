"""Notice what a note is about: the addresses that it cites, and the technologies that it names."""

import re
from collections.abc import Mapping

from msgspec import Struct

from helix.entry.entry import Entry
from helix.text.scripts import WIDE_PUNCTUATION, spaced
from helix.text.secrets import MASK
from pipelines.enrich.download import may_be_secret, plain_address

MOST_CITATIONS = 3
MOST_TECHNOLOGIES = 3
NOTE_CHARACTERS = 4_000

_ADDRESS = re.compile(rf"https?://[^\s<>\"`{WIDE_PUNCTUATION}]+", re.IGNORECASE)
_NAME = re.compile(r"@?\w+(?:[-./]\w+)*")
# Names of packages that are plain words too. They count only when they are written as code.
_PLAIN_WORDS = """angular arrow attrs babel base black blinker build bytes cache cargo celery chalk
click config console cookie core coverage debug decorator distro either env express flask glob
google history http image jest json lock log markdown mock moment next object open packaging path
pillow pip pluggy prettier rails rand random react regex request requests responses retry rich ring
rust schedule semver serve sharp signal six slab socket stream tar test time toml tower tracing
typing url uuid watchdog wheel yaml zip"""
_AMBIGUOUS = frozenset(_PLAIN_WORDS.split())
_AS_CODE = (
    r"(?i:`{0}\b|\b(?:import|crate|require\(.|site-packages/|node_modules/) ?{0}\b"
    r"|\bfrom (?:['\"]{0}\b|{0} import\b)|\b{0}(?:::|\.\w+[.(]))"
)


class Reference(Struct, frozen=True):
    """Where to read up on a note: a technology's site, or with no `name` the one page it cites."""

    address: str
    name: str = ""


def subjects_of(note: Entry, sites: Mapping[str, str]) -> list[Reference]:
    """The pages that a note cites, and the sites of the technologies that it names."""
    # Whole words only: the first half of an address may be its credentials.
    text = note.text[:NOTE_CHARACTERS]
    if len(text) < len(note.text):
        text = text[: max(0, *map(text.rfind, " \n。"))]
    text = f"{text}\n{note.source}"
    cited = dict.fromkeys(filter(None, map(_citation, _ADDRESS.findall(text))))
    named: dict[str, str] = {}
    for name in _technologies(note, spaced(_ADDRESS.sub(" ", text)), sites):
        if address := plain_address(sites[name]):
            named.setdefault(address, name)
    return [
        *[Reference(address) for address in cited][:MOST_CITATIONS],
        *[Reference(address, name) for address, name in named.items()][:MOST_TECHNOLOGIES],
    ]


def wording(note: Entry) -> str:
    """The part of a note that pages and passages are compared with, on this machine."""
    return _ADDRESS.sub(" ", note.text[:NOTE_CHARACTERS])


def _citation(written: str) -> str:
    """An address as it may be fetched, or "" if it may hold a secret."""
    if MASK in written.partition("?")[0].rpartition("@")[2]:
        return ""
    written = written.replace(MASK, "").rstrip(".,;:!?'*]}")
    while written.endswith(")") and written.count(")") > written.count("("):
        written = written[:-1].rstrip(".,;:!?")
    address = plain_address(written)
    return "" if may_be_secret(address) else address


def _technologies(note: Entry, text: str, sites: Mapping[str, str]) -> list[str]:
    labels = [*note.tags, *note.topic.split("/")]
    words: list[str] = []
    for name in _NAME.findall(text.lower()):
        for path_part in (name, *name.split("/")):
            dotted = path_part.split(".")
            words += (path_part, ".".join(dotted[:2]), dotted[0], path_part.partition("-")[0])
    spelt = (form for word in (*labels, *words) for form in _spellings(word) if form in sites)
    return [
        name
        for name in dict.fromkeys(spelt)
        if name in labels or not _is_plain_word(name) or _is_marked(name, text)
    ]


def _spellings(word: str) -> tuple[str, ...]:
    return word, word.replace("-", "_"), word.replace("_", "-")


def _is_plain_word(name: str) -> bool:
    return name in _AMBIGUOUS or len(name) < 3


def _is_marked(name: str, text: str) -> bool:
    """Whether a name is written as code, or with a capital that no sentence's start explains."""
    capital = rf"[\w,] {re.escape(name.capitalize())}\b"
    return bool(re.search(f"{_AS_CODE.format(re.escape(name))}|{capital}", text))
