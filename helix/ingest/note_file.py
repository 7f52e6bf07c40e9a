"""An entry as one Markdown file, as a sync folder and a team's `.helix/` both hold it.

What a person may edit is in the front matter and the body. The rest is in a closing comment,
which no viewer shows, and without which the file is known to be incomplete.
"""

import json
import re
from typing import TypeVar

import msgspec
import yaml

from helix.errors import HelixError
from helix.ingest.fields import Fields
from helix.ingest.front_matter import read_front_matter
from helix.store.log.entry import Entry, is_id
from helix.text.formatting import clip

FORMAT = 1
SUFFIX = ".md"

_OPENING = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*\n", re.DOTALL | re.MULTILINE)
_CLOSING = re.compile(r"^[ \t]*<!-- helix (\d+) (\{.*\}) -->[ \t]*$", re.MULTILINE)
_MARKER = re.compile(r"^(?:<{7}(?: |$)|={7}$|>{7}(?: |$))", re.MULTILINE)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_TRUE, _FALSE = ("true", "yes"), ("false", "no", "")

Details = TypeVar("Details")


def normal_text(text: str) -> str:
    """As it comes back from a file, whatever an editor or git has done to its line ends."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()


def written(entry: Entry, details: object) -> bytes:
    fields = {
        "topic": entry.topic,
        "tags": list(entry.tags),
        "source": entry.source,
        "when": list(entry.when),
        "hold": entry.hold,
        "confidence": entry.confidence if entry.confidence != 1 else None,
        "links": [link.removeprefix("#") for link in entry.links],
        "supersedes": list(entry.supersedes),
        "muted": entry.muted,
    }
    # A confidence of 0 is one, and a marker has no field at all.
    given = {k: v for k, v in fields.items() if v or isinstance(v, float) or k == "topic"}
    front = yaml.dump(given, Dumper=_DUMPER, sort_keys=False, allow_unicode=True, width=10_000)
    hidden = json.dumps(msgspec.to_builtins(details)).replace(">", "\\u003e")
    return f"---\n{front}---\n\n{entry.text}\n\n<!-- helix {FORMAT} {hidden} -->\n".encode()


def read(text: str, shape: type[Details]) -> tuple[Entry, Details, list[str]]:
    """The entry, with no id or date yet, the closing details, and the fields that mean nothing."""
    opening, closings = _OPENING.match(text), list(_CLOSING.finditer(text))
    if not (opening and closings):
        raise HelixError(
            "it lacks its front matter or its closing comment, as if half copied; "
            "make a new entry with Helix, which writes the file"
        )
    if int((closing := closings[-1])[1]) > FORMAT:
        raise HelixError("a later Helix wrote it; upgrade this one")
    if has_conflict(opening[1]):
        raise HelixError("it has git's conflict markers; resolve them")
    try:
        details = msgspec.json.decode(closing[2], type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HelixError(f"its closing comment is damaged: {error}") from None
    body, below = text[opening.end() : closing.start()], text[closing.end() :]
    said = normal_text(f"{normal_text(body)}\n\n{normal_text(below)}")
    fields = read_front_matter(opening[1])
    return _entry(fields, said), details, fields.unread()


def has_conflict(text: str) -> bool:
    markers = (marker[0] for marker in _MARKER.findall(text))
    return all(sign in markers for sign in "<=>")  # in this order


def _entry(fields: Fields, text: str) -> Entry:
    try:
        confidence = float(fields.text("confidence") or 1)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise HelixError('its "confidence" is no number from 0 to 1')
    return Entry(
        topic=fields.text("topic"),
        text=text,
        date=0,
        tags=fields.texts("tags"),
        source=fields.text("source"),
        when=fields.texts("when"),
        hold=_flag(fields, "hold"),
        confidence=confidence,
        links=tuple(f"#{link}" if is_id(link) else link for link in fields.words("links")),
        supersedes=tuple(filter(is_id, (n.removeprefix("#") for n in fields.words("supersedes")))),
        muted=_flag(fields, "muted"),
    )


def _flag(fields: Fields, name: str) -> bool:
    if (value := fields.text(name).lower()) not in _TRUE + _FALSE:
        raise HelixError(f'its "{name}" is "{clip(value, 20)}"; give true or false')
    return value in _TRUE
