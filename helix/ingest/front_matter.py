"""Part a Markdown file's front matter from its body, and read it."""

import re
import tomllib

import yaml

from helix.errors import HelixError
from helix.ingest.fields import Fields

LONGEST_FRONT_MATTER = 16_000
# Its first line that is no comment has a key. Two rules with prose between them are no YAML.
_YAML = re.compile(
    r"\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+[ \t]*[\w\"'][^:\n]*:(?=\s)(?s:.*?))"
    r"^(?:---|\.\.\.)[ \t]*$\n?",
    re.MULTILINE,
)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Claude Code and Cursor leave values unquoted where YAML forbids it: `Fix: use pnpm`, `*.ts`.
_UNQUOTED = re.compile(
    r"^([\w-]+:) ++(?=[@`%]|\*(?![\w-]+$)|(?![\"'\[{|>#])(?:(?! #).)*?:\s)", re.MULTILINE
)


def read_document(text: str) -> tuple[Fields, str]:
    """The YAML or TOML fields, and the body, with blank lines for them to keep its line numbers."""
    if match := _YAML.match(text):
        fields = read_front_matter(match[1])
    elif match := _TOML.match(text):
        try:
            fields = Fields(tomllib.loads(match[1]))
        except (ValueError, RecursionError) as error:
            raise HelixError(f"the front matter is not TOML: {error}") from None
    else:
        return Fields({}), text
    return fields, "\n" * match[0].count("\n") + text[match.end() :]


def read_front_matter(source: str) -> Fields:
    """The fields of some YAML, each value as text: the tag `no` is not False, nor `1.10` 1.1."""
    if len(source) > LONGEST_FRONT_MATTER:
        raise HelixError(f"the front matter is longer than {LONGEST_FRONT_MATTER:,} characters")
    with_block_values = _UNQUOTED.sub(r"\1 >-\n  ", source)  # a block may hold any text
    try:
        return Fields(yaml.load(with_block_values, yaml.CBaseLoader) or {})
    except RecursionError:
        raise HelixError("the front matter is nested too deeply") from None
    except (yaml.YAMLError, UnicodeError) as error:
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise HelixError(f"the front matter is not YAML: {cause}") from None
