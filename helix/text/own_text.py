"""Recognise Helix's own text, so that nothing is found or stored because of that."""

import re

OPENING = "<helix-notes>"
CLOSING = "</helix-notes>"
RULES_OPENING = "<helix-rules>"
RULES_CLOSING = "</helix-rules>"
_OWN_TEXT = re.compile(
    rf"{OPENING}.*?(?:{CLOSING}|\Z)"  # what a hook injected
    rf"|{RULES_OPENING}.*?(?:{RULES_CLOSING}|\Z)"
    r"|^#[0-9a-z]{8} \S[^\n]*(?:\n  [^\n]*)*",  # an entry as the tools print it
    re.DOTALL | re.MULTILINE,
)


def without_own_text(text: str) -> str:
    return _OWN_TEXT.sub("", text)
