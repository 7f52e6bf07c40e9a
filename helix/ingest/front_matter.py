"""Part a Markdown file's YAML front matter from its body."""

import re

import yaml

from helix.errors import HelixError
from helix.ingest.fields import Fields

LONGEST_FRONT_MATTER = 16_000
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
_KEY = re.compile(r"^\s*[\w\"'][^:\n]*:(\s|$)")
# Tools and people write `description: Fix: use pnpm`, which YAML forbids and everyone understands.
_PLAIN_VALUE = re.compile(r"^([\w-]+: +)([^\s\"'\[{|>].*)$", re.MULTILINE)
DEEPEST_NESTING = 40


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML, and the body. Blank lines stand in for the YAML, to keep the line numbers."""
    match = _FRONT_MATTER.match(text)
    if not match or not _KEY.match(match[1]):
        return "", text
    return match[1], "\n" * match[0].count("\n") + text[match.end() :]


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


def _load(source: str) -> Fields:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST_NESTING:
            raise HelixError("the front matter is nested too deeply")
    # This loader keeps every value as text: the tag `no` is not False, nor the title `1.10` 1.1.
    return Fields(yaml.load(source, yaml.BaseLoader) or {})
