"""What a name such as `DB_PASSWORD` or `nextPageToken` says about the value that it is given."""

import string
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from helix.text.secrets.detectors import compiled, lead

LONGEST_NAME = 60

# Every name of a secret has one of these in it.
CUES = (
    *("pass", "pw", "psk", "secret", "token", "key", "credential", "auth"),
    *("_pat", "cookie", "sig=", "signature="),
)


class Role(Enum):
    """The kind of a name. The surer the name, the less its value has to look like a secret."""

    PASSWORD = auto()  # a person may have chosen it: any word will do
    KEY = auto()  # `api_key`, `client_secret`: the same, but no short word or number
    PASS = auto()  # `RENDER_PASS`, `PWD`: a password if it belongs to a login or looks like one
    TOKEN = auto()  # `token`, `credentials`: often something else, so words will not do
    HINT = auto()  # `MAILER_KEY`, `API_KEY_OPENAI`: only a long random value will do


_WORD = r"[A-Z]?[a-z]+ | [A-Z]+ (?! [a-z] )"

# These are searched in a name's words, in lower case and with a space between two.
_VARIANT = r"""
    (?: [ ] (?: prod | production | live | dev | test | staging | old | new | value | plain
              | base | data | b | hex | confirmation ) )+ $
"""
_ABOUT_A_SECRET = r"""
      \b (?: public | pub | publishable | existing | cache | idempotency | page | continuation ) \b
    | [ ] (?: id | ids | name | ref | file | path | dir | url | uri | arn | hash | digest | sha
            | fingerprint | type | version ) $
"""
_ROLES = {
    Role.PASSWORD: r"""
        (?: pass [ ]? (?: word | wd | phrase | code ) | \b psk
          | (?: require | store | key | ssh | root | bind ) (?: pass | pw ) | masterauth ) $
    """,
    Role.KEY: r"""
        (?: secret
          | (?: api | access | account | app | auth | client | encryption | license | master
              | private | secret | shared | signing | subscription ) [ ]? key
          | (?: access | api | auth | bearer | bot | private | refresh ) [ ]? token ) $
    """,
    Role.PASS: r"\b (?: pass | pwd? ) $",
    Role.TOKEN: r"(?: token | credentials? | \b auth ) $",
    Role.HINT: r"""
          [ ] (?: key | pat ) $ | ^ (?: sig | signature ) $ | cookie $
        | \b (?: password | secret | api [ ]? key | access [ ] key | token ) \b
    """,
}
_ACCOUNT = r"(?i: user | \b uid | login )"
_HAS_ACCOUNTS = r"""
    \b (?: user | login | admin | root | account | auth | become
         | db | database | sql | mysql | pg | postgres | mongo | redis | rabbit (?: mq )?
         | smtp | imap | e?mail | s?ftp | ssh | ldap | proxy | vpn | wifi | keystore )
    (?: [ ] (?: default [ ] )? )? (?: pass | pwd? ) $
"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"


class Name(Struct, frozen=True):
    """A secret's name where it occurs."""

    text: str
    role: Role
    before: str  # the text that leads up to it
    end: int

    @property
    def is_option(self) -> bool:
        return self.text.startswith("-")

    @property
    def line(self) -> str:
        """What comes before the name on its line."""
        return self.before.rpartition("\n")[2]

    @property
    def opens_line(self) -> bool:
        """Whether only indentation, a list's dash or the name's own path comes before it."""
        return bool(compiled(r"[ \t+-]*+ (?: export [ ] )? [\w.]*+").fullmatch(self.line))

    def follows(self, pattern: str) -> bool:
        """Whether the pattern is found in the text that leads up to the name."""
        return bool(compiled(pattern).search(self.before))


def name_at(text: str, cue: int, end: int) -> Name | None:
    """The name that holds the cue and ends at `end`, if it may be a secret's."""
    if end - cue > LONGEST_NAME:
        return None
    leading = lead(text, cue)
    before = leading.rstrip(_NAME_CHARACTERS)
    name = leading[len(before) :] + text[cue:end]
    if before.endswith("\\") and name[0] in "nrt":  # an escape, and no part of the name
        before, name = before[:-1] + "\n", name[1:]
    role = _role(name)
    if name.lower() in ("key", "token") and before.endswith((" ", ".")):  # "API key", `api.key`
        fuller = before[len(before[:-1].rstrip(string.ascii_letters)) :] + name
        if _role(fuller) is Role.KEY:
            before = before[: len(name) - len(fuller)]
            name, role = fuller, Role.KEY
    if role is Role.PASS and name.isalpha() and compiled(_ACCOUNT).search(before[-40:]):
        role = Role.PASSWORD
    return Name(name, role, before, end) if role else None


def words(name: str) -> list[str]:
    """The words of an identifier in any style, in lower case and without digits."""
    return [word.lower() for word in compiled(_WORD).findall(name)]


@lru_cache(maxsize=256)
def _role(name: str) -> Role | None:
    """The role of a name, if it has one. The last word counts most: `token_type` is a type."""
    phrase = compiled(_VARIANT).sub("", " ".join(words(name)))
    if compiled(_HAS_ACCOUNTS).search(phrase):
        return Role.PASSWORD
    if compiled(_ABOUT_A_SECRET).search(phrase) and not phrase.endswith("password"):
        return None
    return next((role for role, ends in _ROLES.items() if compiled(ends).search(phrase)), None)
