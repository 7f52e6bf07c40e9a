"""Run every finder over a text, and put masks where they point."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from helix.text.memo import remembered
from helix.text.secrets import assignments, pairs, phrases, places, shapes, statements, strings
from helix.text.secrets.cues import cues_in
from helix.text.secrets.detectors import MASK, Secret, compiled, matches
from helix.text.secrets.echoes import Echoes

MOST_PASSES = 4

_DETECTORS = (*shapes.DETECTORS, *places.DETECTORS)
_HINTS = [(hint, number) for number, detector in enumerate(_DETECTORS) for hint in detector.hints]
_COLOUR = r"(?: \x1b | \\ (?: u001[bB] | x1[bB] | 033 | e ) ) \[ [\d;]{0,40} [mK]"


def mask_secrets(
    text: str, *, keep_lines: bool = False, captured: bool = False, known: Sequence[Secret] = ()
) -> tuple[str, list[str]]:
    """The text with its secrets masked, and the kind of each.

    With `keep_lines`, a secret of several lines leaves its line ends behind the mask. A `captured`
    text also loses what only may be a secret. `known` are secrets that the caller found in it.
    """
    kinds: list[str] = []
    # A mask changes how its neighbours read, so the result is checked in its turn.
    for _ in range(MOST_PASSES):
        if not (secrets := _merged([*find_secrets(text, captured=captured), *known])):
            break
        known = ()
        kinds += [secret.kind for secret in secrets]
        text = with_masks(text, secrets, keep_lines=keep_lines)
    return text, kinds


def find_secrets(text: str, *, captured: bool = False) -> list[Secret]:
    """The secrets of a text, in order."""
    secrets = _find_through_colours(text, _find_captured if captured else _find)
    if captured and secrets:
        echoes = Echoes()
        echoes.add_secrets(text, secrets)
        secrets += echoes.find(text)
    return _merged(secrets)


def with_masks(text: str, secrets: Iterable[Secret], *, keep_lines: bool = False) -> str:
    """The text with a mask in the place of each of these secrets."""
    pieces, end = [], 0
    for secret in _merged(secrets):
        line_ends = text.count("\n", secret.start, secret.end) if keep_lines else 0
        pieces += [text[end : secret.start], MASK, "\n" * line_ends]
        end = secret.end
    return "".join((*pieces, text[end:]))


@remembered
def _find(text: str) -> tuple[Secret, ...]:
    return tuple(_plain_secrets(text))


def _plain_secrets(text: str) -> Iterator[Secret]:
    """Run every finder, the surest first: of two that find a secret, the first names its kind."""
    lowered = text.encode("ascii", "replace").decode().lower()  # `lower` alone may move offsets
    yield from shapes.issued_keys(text)
    for number in sorted({number for hint, number in _HINTS if hint in lowered}):
        yield from _DETECTORS[number].find(text)
    yield from assignments.assigned_secrets(text, lowered)
    yield from places.kubernetes_secrets(text)
    yield from statements.stated_secrets(text)


@remembered
def _find_captured(text: str) -> tuple[Secret, ...]:
    return (*_find(text), *_possible_secrets(text))


def _possible_secrets(text: str) -> Iterator[Secret]:
    cues = cues_in(text)
    yield from phrases.told_secrets(text, cues)
    yield from pairs.login_pairs(text, cues)
    yield from pairs.settings(text)
    yield from strings.odd_strings(text, cues)


def _find_through_colours(text: str, find: Callable[[str], Iterable[Secret]]) -> list[Secret]:
    """Search the text as a terminal shows it, since a colour code may fall anywhere."""
    if not ("[" in text and ("\x1b" in text or "\\" in text)):
        return list(find(text))
    codes = [code.span() for code in matches(_COLOUR, text)]
    removed = [0, *accumulate(end - start for start, end in codes)]
    shown_at = [start - before for (start, _), before in zip(codes, removed, strict=False)]
    return [
        Secret(
            secret.start + removed[bisect_right(shown_at, secret.start)],
            secret.end + removed[bisect_left(shown_at, secret.end)],
            secret.kind,
        )
        for secret in find(compiled(_COLOUR).sub("", text))
    ]


def _merged(secrets: Iterable[Secret]) -> list[Secret]:
    """The secrets in the order of the text, with those that overlap made one."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if merged and secret.start < (last := merged[-1]).end:
            merged[-1] = Secret(last.start, max(last.end, secret.end), last.kind)
        else:
            merged.append(secret)
    return merged
