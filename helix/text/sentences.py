"""The one sentence splitter, for briefings, summaries and web passages."""

import re

# A stop that is no abbreviation, ellipsis or list number, and is not followed by a plain
# lower-case word. The stop comes first in the pattern, which makes the search several times faster.
_SENTENCE_END = re.compile(
    r"([.!?。！？])(?:(?<=[。！？])"
    r"|(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\.\.)(?<!\s\d\.) (?:[-*] |(?![a-z]+\b(?![_(]))))"
)
# Such a sentence means something else once the one before it is left out.
_DEPENDENT = re.compile(
    r"(?:\w+,? )?(?:this|that|these|those|it|its|they|them|such)\b"
    r"|(?:but|however|also|so|thus|then|therefore|hence|instead|otherwise|and|or|for example)\b",
    re.IGNORECASE,
)


def split_sentences(paragraph: str) -> list[str]:
    parts = _SENTENCE_END.split(" ".join(paragraph.split()))
    sentences = map(str.__add__, parts[::2], (*parts[1::2], ""))
    return [each.strip() for each in sentences if any(map(str.isalpha, each))]


def depends_on_previous(sentence: str) -> bool:
    return bool(_DEPENDENT.match(sentence))
