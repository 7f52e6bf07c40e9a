"""Cut a page into passages, and choose the few that bear on a note."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.index.embedding import thresholds
from helix.index.embedding.calibration import calibration_of
from helix.index.embedding.model import Embedder
from helix.text.formatting import clip
from helix.text.hashing import hash_text
from helix.text.prose import prose_length, split_at_fences, split_sentences
from helix.text.tokenizer import terms
from pipelines.enrich import markup
from pipelines.enrich.fetcher import Page
from pipelines.enrich.overlap import overlaps

# With its header, a passage must fit L6's share of the context at a conversation's start.
LONGEST_PASSAGE = 420
SHORTEST_PASSAGE = 60
LONGEST_HEADING = 90
PAGE_CHARACTERS = 500_000
PASSAGES_PER_SUBJECT = 2
CANDIDATES = 12  # those with the most words in common are compared by meaning
LEAST_SHARED_TERMS = 2
LEAST_SHARED_TERMS_ALONE = 4  # when there is no model to judge their meaning

_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
# Before a blank line, a heading, a list item or a table's row.
_BLOCK_BREAK = re.compile(r"\n(?= *\n|#{1,6} | *(?:[-*+] |\d{1,3}\. |\|))")
_QUOTED = re.compile(r"^ *>(?: |$)", re.MULTILINE)
_DECORATION = re.compile(r"\*\*(?=\w)|(?<=\w)\*\*|\\(?=[_*\[\]<>#])|¶")
# Tags with which a page could pose as Helix, or as the client.
_FRAME_TAG = re.compile(r"<(?=[\s/]*(?:helix|system|function_|tool_|\w+:))", re.IGNORECASE)


class WebPassage(Struct, frozen=True):
    address: str
    fetched: Minutes
    key: int  # of its place in the page, so that it is known again when its wording changes
    text: str
    terms: frozenset[str]


def passages_of(page: Page) -> list[WebPassage]:
    text = markup.main_text(page.text) if page.is_html else page.text
    passages: list[WebPassage] = []
    places: Counter[str] = Counter()
    for heading, body in _joined(_blocks(_visible(text[:PAGE_CHARACTERS]))):
        if prose_length(body) >= SHORTEST_PASSAGE:
            places[heading] += 1
            key = hash_text(f"{page.address} {heading} {places[heading]}")
            whole = _FRAME_TAG.sub("‹", f"{heading}\n{body}".strip())
            words = frozenset(terms(whole))
            passages.append(WebPassage(page.address, page.fetched, key, whole, words))
    return passages


def relevant_to(
    note: str,
    technology: str,
    passages: Sequence[WebPassage],
    model: Embedder | None,
) -> list[WebPassage]:
    """The passages that bear on a note, the best first. There are none if none is good."""
    wanted = set(terms(note)) - set(terms(technology))  # its name is in every passage
    least = LEAST_SHARED_TERMS if model else LEAST_SHARED_TERMS_ALONE
    scores = overlaps(wanted, [passage.terms for passage in passages])
    ranked = sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])
    shortlist = [pair for pair in ranked if len(wanted & pair[1].terms) >= least][:CANDIDATES]
    if model and shortlist:
        vectors = np.stack([model.embed_passages(passage.text)[0] for _, passage in shortlist])
        cosines = calibration_of(model).of_query(vectors @ model.embed_query(note)).tolist()
        best = shortlist[0][0]
        shortlist = [
            (cosine + score / best / 4, passage)
            for (score, passage), cosine in zip(shortlist, cosines, strict=True)
            if cosine >= thresholds.PASSAGE
        ]
        shortlist.sort(key=lambda pair: -pair[0])
    distinct = {passage.text: passage for _, passage in shortlist}
    return list(distinct.values())[:PASSAGES_PER_SUBJECT]


def _visible(text: str) -> str:
    """The text without the characters that a person cannot see but a model reads."""
    text = "\n".join(text.expandtabs(4).splitlines())
    hidden = {
        ord(char): None for char in set(text) - {"\n"} if unicodedata.category(char)[0] == "C"
    }
    return text.translate(hidden)


def _blocks(markdown: str) -> Iterator[tuple[str, str]]:
    """Paragraphs, list items and code blocks, each under the page's title and its own heading."""
    title = heading = ""
    for part in split_at_fences(_QUOTED.sub("", markdown)):
        if part.is_code:
            yield heading, part.text.strip("\n").rstrip()
            continue
        for block in _BLOCK_BREAK.split(part.text):
            if header := _HEADING.match(block):
                name = _plain(header[2])
                title = title or clip(name, LONGEST_HEADING // 2)
                heading = name if len(header[1]) == 1 or not heading else f"{title} › {name}"
                heading = clip(heading, LONGEST_HEADING)
                block = block[header.end() :]
            yield heading, _plain(block)


def _joined(blocks: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Join short neighbouring blocks into one passage, and cut a long block into several."""
    heading = body = ""
    for its_heading, block in blocks:
        for piece in _pieces(block):
            if body and (its_heading != heading or len(body) + len(piece) >= LONGEST_PASSAGE):
                yield heading, body
                body = ""
            heading = its_heading
            body = f"{body}\n{piece}" if body else piece
    yield heading, body


def _pieces(block: str) -> Iterator[str]:
    parts = [block]
    if len(block) > LONGEST_PASSAGE:  # only code has several lines
        parts = block.split("\n") if "\n" in block else split_sentences(block)
    for part in filter(str.strip, parts):
        if len(part) <= LONGEST_PASSAGE:
            yield part
        else:
            yield from textwrap.wrap(part, LONGEST_PASSAGE)


def _plain(text: str) -> str:
    return " ".join(_DECORATION.sub("", text).split())
