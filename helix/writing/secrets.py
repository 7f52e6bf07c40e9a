"""Mask credentials, by their shape or by the name that they are given."""

import re

MASK = "[masked]"

_SHAPES = {
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)",
    "API key": r"\b(?:sk-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35})",
    "token": r"\b(?:gh[pousr]_\w{30,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})",
    "password": r"(?<=://)[^\s/:@]*:(?P<secret>[^\s/@\[]+)@",
    "credential": r"(?i:api_?key|secret|token|password)\s*=\s*[\"']?(?P<secret>[\w+/-]{16,})",
}
_PATTERNS = {kind: re.compile(shape) for kind, shape in _SHAPES.items()}


def mask_secrets(text: str) -> tuple[str, list[str]]:
    """The text with its secrets masked, and the kind of each."""
    kinds: list[str] = []
    for kind, pattern in _PATTERNS.items():
        text, count = pattern.subn(_masked, text)
        kinds += [kind] * count
    return text, kinds


def _masked(match: re.Match[str]) -> str:
    return match[0].replace(match.groupdict().get("secret") or match[0], MASK)


def quoted(value: str, size: int = 40) -> str:
    """A caller's value as a message may repeat it. It is masked before it is cut."""
    return f'"{" ".join(mask_secrets(value[:4096])[0].split())[:size]}"'
