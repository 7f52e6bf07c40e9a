"""An entry as one Markdown file, as a sync folder and a team's `.helix/` both hold it.

What a person may edit is in the front matter and the body. The rest is in a closing comment,
which no viewer shows, and without which the file is known to be incomplete.
"""

import json
import re
from typing import Any

import msgspec

from helix.entry import codec
from helix.entry.codec import FlatFields
from helix.entry.entry import Entry
from helix.entry.ids import is_id
from helix.errors import HelixError
from helix.transfer.fields import read_front_matter

FORMAT = 1
SUFFIX = ".md"
FRONT_MATTER = (
    *("topic", "tags", "source", "when", "hold"),
    *("confidence", "links", "supersedes", "muted"),
)

_OPENING = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*\n", re.DOTALL | re.MULTILINE)
_CLOSING = re.compile(r"^[ \t]*<!-- helix (\d+) (\{.*\}) -->[ \t]*$", re.MULTILINE)
_MARKER = re.compile(r"^(?:<{7}(?: |$)|={7}$|>{7}(?: |$))", re.MULTILINE)


class NoteFile(msgspec.Struct, frozen=True):
    """What a file says."""

    fields: FlatFields  # of its front matter, and its text
    comment: dict[str, Any]
    unread: list[str]  # the names in its front matter that mean nothing


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def normal_text(text: str) -> str:
    """A text as it comes back from a file, whatever an editor or git has done to its line ends."""
    return _trimmed(with_line_feeds(text))


def written(entry: Entry, comment: dict[str, Any]) -> bytes:
    """The file for an entry, with `comment` as its closing comment."""
    import yaml  # slow to import, and most commands write no file

    fields = msgspec.to_builtins(codec.to_fields(entry))
    if entry.links:
        fields["links"] = [link.removeprefix("#") for link in entry.links]
    shown = {name: fields[name] for name in FRONT_MATTER if name in fields}
    front = yaml.dump(shown, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=-1)
    hidden = json.dumps(msgspec.to_builtins(comment)).replace(">", "\\u003e")
    return f"---\n{front}---\n\n{entry.text}\n\n<!-- helix {FORMAT} {hidden} -->\n".encode()


def read(text: str) -> NoteFile:
    """Parse a file, or raise an error that says what to do about it."""
    opening = _OPENING.match(text)
    closings = list(_CLOSING.finditer(text))
    if not (opening and closings):
        raise HelixError(
            "it lacks its front matter or its closing comment, as if half copied; "
            "make a new entry with Helix, which writes the file"
        )
    closing = closings[-1]
    if int(closing[1]) > FORMAT:
        raise HelixError("a later Helix wrote it; upgrade this one")
    if has_conflict(opening[1]):
        raise HelixError("it has git's conflict markers; resolve them")
    try:
        comment = msgspec.json.decode(closing[2], type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise HelixError(f"its closing comment is damaged: {error}") from None
    body, below = text[opening.end() : closing.start()], text[closing.end() :]
    front = read_front_matter(opening[1])
    given = {name: value for name in FRONT_MATTER if (value := front.value(name)) is not None}
    fields = {name: codec.read_field(name, value) for name, value in given.items()}
    fields["links"] = [f"#{link}" if is_id(link) else link for link in fields.get("links", ())]
    older = (name.removeprefix("#") for name in fields.get("supersedes", ()))
    fields["supersedes"] = list(filter(is_id, older))
    fields["text"] = _trimmed(f"{_trimmed(body)}\n\n{_trimmed(below)}")
    return NoteFile({"topic": ""} | fields, comment, front.unread())


def has_conflict(text: str) -> bool:
    """Whether a text has git's three conflict markers, in their order."""
    markers = (marker[0] for marker in _MARKER.findall(text))
    return all(sign in markers for sign in "<=>")  # each search goes on from the last


def _trimmed(text: str) -> str:
    return text.strip("\n").rstrip()
