"""Mask credentials, and leave alone what only looks like one.

A secret is known by its shape (`shapes`), by its place (`places`), or by the name that it is given
(`assignments`, where `names` reads the name and `values` judges the value). `scanner` runs them
all. A note also loses the passwords that it states in words (`statements`).

Captured text loses more: random strings (`strings`), what stands where a value would (`phrases` and
`answers`, where `clauses` cuts the text and `wording` judges the words), and what repeats a secret
(`echoes`). `cues` and `vocabulary` have the words of each language. `private` finds what the writer
marked as private.

The time is linear in the text, and masked text is left alone.
"""

from helix.text.secrets.detectors import MASK
from helix.text.secrets.private import has_private_passage
from helix.text.secrets.scanner import mask_secrets

__all__ = ["MASK", "has_private_passage", "mask_secrets", "quoted", "well_formed"]


def quoted(value: str, size: int = 40) -> str:
    """A caller's value as a message may repeat it. It is masked before it is cut."""
    return f'"{" ".join(mask_secrets(well_formed(value[:4096]))[0].split())[:size]}"'


def well_formed(text: str) -> str:
    """The text without half characters, which JSON and the command line can both deliver."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
