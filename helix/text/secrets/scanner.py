"""Run every finder over a text, and put masks where they point."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from helix.text.secrets import assignments, places, shapes
from helix.text.secrets.detectors import MASK, Secret, compiled, matches

MOST_PASSES = 4

_DETECTORS = (*shapes.DETECTORS, *places.DETECTORS)
_HINTS = [(hint, number) for number, detector in enumerate(_DETECTORS) for hint in detector.hints]
_COLOUR = r"(?: \x1b | \\ (?: u001[bB] | x1[bB] | 033 | e ) ) \[ [\d;]{0,40} [mK]"


def mask_secrets(text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
    """The text with its secrets masked, and the kind of each.

    With `keep_lines`, a secret of several lines leaves its line ends behind the mask.
    """
    kinds: list[str] = []
    # A mask changes how its neighbours read, so the result is checked in its turn.
    for _ in range(MOST_PASSES):
        if not (secrets := _find_through_colours(text)):
            break
        secrets = _merged(secrets)
        kinds += [secret.kind for secret in secrets]
        text = _masked(text, secrets, keep_lines)
    return text, kinds


def _find(text: str) -> Iterator[Secret]:
    """Run every finder, the surest first: of two that find a secret, the first names its kind."""
    lowered = text.encode("ascii", "replace").decode().lower()  # `lower` alone may move offsets
    yield from shapes.issued_keys(text)
    for number in sorted({number for hint, number in _HINTS if hint in lowered}):
        yield from _DETECTORS[number].find(text)
    yield from assignments.assigned_secrets(text, lowered)
    yield from places.kubernetes_secrets(text)


def _find_through_colours(text: str) -> list[Secret]:
    """Search the text as a terminal shows it, since a colour code may fall anywhere."""
    if not ("[" in text and ("\x1b" in text or "\\" in text)):
        return list(_find(text))
    codes = [code.span() for code in matches(_COLOUR, text)]
    removed = [0, *accumulate(end - start for start, end in codes)]
    shown_at = [start - before for (start, _), before in zip(codes, removed, strict=False)]
    return [
        Secret(
            secret.start + removed[bisect_right(shown_at, secret.start)],
            secret.end + removed[bisect_left(shown_at, secret.end)],
            secret.kind,
        )
        for secret in _find(compiled(_COLOUR).sub("", text))
    ]


def _merged(secrets: list[Secret]) -> list[Secret]:
    """The secrets in the order of the text, with those that overlap made one."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if merged and secret.start < (last := merged[-1]).end:
            merged[-1] = Secret(last.start, max(last.end, secret.end), last.kind)
        else:
            merged.append(secret)
    return merged


def _masked(text: str, secrets: list[Secret], keep_lines: bool) -> str:
    pieces, end = [], 0
    for secret in secrets:
        line_ends = text.count("\n", secret.start, secret.end) if keep_lines else 0
        pieces += [text[end : secret.start], MASK, "\n" * line_ends]
        end = secret.end
    return "".join((*pieces, text[end:]))
