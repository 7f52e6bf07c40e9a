"""Find the secrets that are known by the name that they are given."""

from collections.abc import Iterator

from helix.text.secrets import layouts, names, values
from helix.text.secrets.names import Name, Role
from helix.text.secrets.randomness import looks_generated
from helix.text.secrets.rules import JUDGED_CHARACTERS, MASK, Secret, compiled, end_of

KIND = "credential"

_REST_OF_NAME = r"[\w-]*+"
_NEARBY_WORD = r"""
    [\s\S]{1,40}? (?<! [\w+/.-] ) (?P<secret> [A-Za-z0-9]{20,200}+ ) (?! [\w+/(-] | \.\w )
"""


def find(text: str, lowered: str) -> Iterator[Secret]:
    """`lowered` is the text in lower case, at the same offsets."""
    done = 0
    cues = [at for word in names.CUES if word in lowered for at in _every(word, lowered)]
    for cue in sorted(cues):
        if cue < done:
            continue
        done = end_of(_REST_OF_NAME, text, cue)
        if not (name := names.name_at(text, cue, done)):
            continue
        value = layouts.value_after(name, text)
        if value and values.is_secret(value.text, name, value.form):
            yield Secret(value.start, value.end, KIND)
            done = value.end
        elif secret := _nearby(name, text):
            yield secret
            done = secret.end
        elif value and value.end - value.start > JUDGED_CHARACTERS:
            done = value.end  # or one endless word would be read again for each name in it


def _every(cue: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(cue, at + 1)) >= 0:
        yield at


def _nearby(name: Name, text: str) -> Secret | None:
    """The last resort: a generated word soon after a sure name, whatever stands between them."""
    if name.role not in (Role.PASSWORD, Role.KEY) and not name.text.lower().endswith("cookie"):
        return None
    near = compiled(_NEARBY_WORD).match(text, name.end)
    if near and MASK not in near[0] and looks_generated(near["secret"]):
        return Secret(*near.span("secret"), KIND)
    return None
