"""Part a Markdown file's front matter from its body, and read it."""

import contextlib
import re
import tomllib

import yaml

from helix.errors import HelixError
from helix.ingest.fields import Fields

LONGEST_FRONT_MATTER = 16_000
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^\s*[\w\"'][^:\n]*:(\s|$)")
# Tools and people write `description: Fix: use pnpm`, which YAML forbids and everyone understands.
_PLAIN_VALUE = re.compile(r"^([\w-]+: +)([^\s\"'\[{|>].*)$", re.MULTILINE)
DEEPEST_NESTING = 40
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # ten times as fast, where there is one


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML, and the body. Blank lines stand in for the YAML, to keep the line numbers."""
    match = _FRONT_MATTER.match(text)
    if not match or not _KEY.match(match[1]):
        return "", text
    return match[1], _body(match)


def read_document(text: str) -> tuple[Fields, str]:
    """A fed document's YAML or TOML fields, and its body. What cannot be read stays in the body."""
    with contextlib.suppress(HelixError, ValueError, RecursionError):
        if match := _FRONT_MATTER.match(text):
            # Two rules with only a heading between them are YAML too: a comment.
            if any(_KEY.match(line) for line in match[1].split("\n")):
                return read_front_matter(match[1]), _body(match)
        elif match := _TOML.match(text):
            return Fields(tomllib.loads(match[1])), _body(match)
    return Fields({}), text


def read_front_matter(source: str) -> Fields:
    if len(source) > LONGEST_FRONT_MATTER:
        raise HelixError(f"the front matter is longer than {LONGEST_FRONT_MATTER:,} characters")
    try:
        return _load(source)
    except yaml.YAMLError:
        quoted = _PLAIN_VALUE.sub(lambda m: f"{m[1]}'{m[2].replace(chr(39), chr(39) * 2)}'", source)
    try:
        return _load(quoted)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise HelixError(f"the front matter is not YAML: {cause}") from None


def _body(front_matter: re.Match[str]) -> str:
    return "\n" * front_matter[0].count("\n") + front_matter.string[front_matter.end() :]


def _load(source: str) -> Fields:
    depth = 0
    for event in yaml.parse(source, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST_NESTING:
            raise HelixError("the front matter is nested too deeply")
    # This loader keeps every value as text: the tag `no` is not False, nor the title `1.10` 1.1.
    return Fields(yaml.load(source, _LOADER) or {})
