"""Split a paragraph into its sentences."""

import re

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\.\.)(?<!\s\d\.)"
    r"\s+(?:[-*]\s+|(?![a-z]+\b(?![_(])))|(?<=[。！？])"
)


def split_sentences(paragraph: str) -> list[str]:
    parts = _SENTENCE_END.split(" ".join(paragraph.split()))
    return [part.strip() for part in parts if any(map(str.isalpha, part))]
