"""Take Helix's own words out of an event, so that nothing is found or stored because of them."""

import re

from helix.agent.hooks.injection import CLOSING, OPENING

_OWN_TEXT = re.compile(
    rf"{OPENING}.*?(?:{CLOSING}|\Z)"  # what a hook injected
    r"|^#[0-9a-z]{8} \S[^\n]*(?:\n  [^\n]*)*",  # an entry as the tools print it
    re.DOTALL | re.MULTILINE,
)


def without_own_text(text: str) -> str:
    return _OWN_TEXT.sub("", text)
