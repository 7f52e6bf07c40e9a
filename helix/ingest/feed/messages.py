"""Tell a commit message that explains something from noise, and take the people out of it."""

import re
from collections.abc import Iterable

from helix.ingest.feed.documents import unwrapped
from helix.text.formatting import clip

LONGEST_MESSAGE = 4_000
EXPLAINING_WORDS = 12  # in a body that gives no explicit reason
REASONED_WORDS = 8  # in a whole message that gives one
SOMEONE = "someone"

_CHORE = re.compile(
    r"^\W*(merge|bump|release|prepare|wip|fixup|squash|lint|(chore|style|ci)(\(.*\))?!?:|v?\d+\.\d)"
    r"(?![a-z]{3})|\b(typos?|spelling|white ?space|pre-commit|change ?log|formatting|clean ?up"
    r"|docs?|docstrings?|documentation|comments?)\b",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(because|so that|otherwise|in order to|due to|to (avoid|prevent)|since (it|the|we)"
    r"|caus(es?|ed|ing)|would (fail|break|crash)|work ?around)\b",
    re.IGNORECASE,
)
# A line such as `Signed-off-by: …`, `Change-Id: 12ab`, `Cc: …` or `Fixes #12`.
_TRAILER = re.compile(
    r"^[ \t*>-]*([\w-]+[- ](by|to|id):.*|(cc|author|reviewers?):.*|\w+(-\w+)+: \S+"
    r"|(\w+:? )?((#|https?://)\S++ ?)+|\(cherry picked from .*)[ \t]*$\n?",
    re.IGNORECASE | re.MULTILINE,
)
_ADDRESS = re.compile(r" ?<?\b[\w.+-]{1,64}@[\w-]+(\.[\w-]+)*\.[a-z]{2,}\b(?!:\w)>?", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^ *[*+-] .*", re.MULTILINE)
_WORD = re.compile(r"[^\W\d_\u2e80-\u9fff]{2,}|[\u2e80-\u9fff]{1,2}")


def explanation(message: str, authors: Iterable[str]) -> str:
    """The message as a note, or "" if it only says what the diff says."""
    if is_chore(message):
        return ""
    subject, body = (_TRAILER.sub("", part) for part in _subject_and_body(message))
    if gives_reason(f"{subject} {body}"):
        explains = len(_WORD.findall(f"{subject} {body}")) >= REASONED_WORDS
    else:
        # A squashed branch lists the subjects of its commits, and those explain nothing.
        explains = len(_WORD.findall(_LIST_ITEM.sub("", body))) >= EXPLAINING_WORDS
    if not explains:
        return ""
    paragraphs = [part.strip("\n").rstrip() for part in re.split(r"\n\s*\n", body) if part.strip()]
    text = "\n".join((subject, *map(unwrapped, paragraphs)))
    return clip(_without_people(text, authors).strip(), LONGEST_MESSAGE)


def is_chore(message: str) -> bool:
    subject, _ = _subject_and_body(message)
    return bool(_CHORE.search(subject)) and not gives_reason(subject)


def gives_reason(text: str) -> bool:
    return bool(_REASON.search(text))


def _subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message[: 4 * LONGEST_MESSAGE].strip().replace("\r", "").partition("\n")
    return subject, body


def _without_people(text: str, authors: Iterable[str]) -> str:
    # A name of one word is as likely to be a word: Mark, root, Will.
    named = [name for name in authors if name in text and " " in name]
    for name in sorted(named, key=lambda name: (-len(name), name)):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", SOMEONE, text)
    return _ADDRESS.sub("", text)
