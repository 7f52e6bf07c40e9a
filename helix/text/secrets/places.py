"""Secrets with no name, known by their place in a URL, a header, a command, SQL or a file."""

import re
import string
from collections.abc import Iterator

from helix.text.secrets.detectors import Detector, Secret, compiled, lead, matches
from helix.text.secrets.randomness import looks_like_token, looks_random
from helix.text.secrets.stand_ins import is_literal

# A shell's or SQL's word: all that is inside its quotes, or all up to a space.
_WORD = r"""
    (?: (?P<single> ' ) | (?P<double> " ) )?
    (?P<secret> (?(single) (?: [^'\n] | '' ){1,200}+
              | (?(double) [^"\n]{1,200}+
              | (?! - ) [^\s"'`]{1,200} (?<! [;,.] ) ) ) )
"""
_ARGUMENTS = r"[ ] (?: [^\n|;&] | (?<= \\ ) \n ){0,200}? (?<= [ ] )"

_URL_PASSWORD = r"""
    :// [^\s/:\["'`]{0,100}+ :
    (?! (?: \d* | port ) [/?\#] )       # in `host:8080/a@b` it is a port
    (?P<secret> [^\s/"`]{1,400} | [^\s@:"'`]{1,100} ) @ (?= [\w\[$<{/] )
"""
_URL_TOKEN = r":// (?P<secret> [\w-]{20,}+ ) :? @"
_GO_MYSQL = r": (?<= \w: ) (?P<secret> [^\s:\"`]{1,100} ) @ (?: tcp | unix ) \("
_ORACLE = r"""
    (?: jdbc:oracle:\w{3,4}: | sqlplus [ ] (?: -\w [ ] )? ) \w{1,30} /
    (?P<secret> [^\s@]{1,100}+ ) @
"""
_AUTHORIZATION = r"""
    (?i: bearer
       | authorization ["']? \]? [ ]? [:=,] [ ]? ["']? (?: basic | token | bot | apikey ) )
    [ ]+ (?P<secret> [\w.~+/=-]* [\w+/=-] )
"""
_LOGIN_PAIR = r"""
    (?: auth [ ]? = [ ]? | (?: Basic | Digest ) Auth | Credential )
    \( [^\s,()]{1,60}+ , [ ]? (?= ["'] )
"""

_USER_AND_PASSWORD = rf"""
    curl {_ARGUMENTS} (?: -u [ ]? | --user [ =] ) (?P<quote> ["'] )? [\w.@-]{{0,80}} :
    (?P<secret> (?(quote) [^\n"']{{1,200}}+ | [^\s"'`]++ ) )
"""
_COMMANDS = ("mysql", "mariadb", "sshpass", " login ", "mongo", "redis-cli", "sqlcmd", "ldap")
_PASSWORD_OPTION = rf"""
    (?: (?: mysql | mariadb ) [\w-]{{0,8}} {_ARGUMENTS} -p (?! \d+ : )
      | sshpass [ ] -p [ ]?
      | (?: docker | podman | registry | az | oc ) [ ] login {_ARGUMENTS} -p [ ]
      | mongo (?: sh | dump | restore ) {_ARGUMENTS} -p [ ]
      | redis-cli {_ARGUMENTS} -a [ ]
      | sqlcmd {_ARGUMENTS} -P [ ]
      | ldap (?: search | add | modify | delete | whoami ) {_ARGUMENTS} -w [ ]
      | -pass (?: in | out )? [ ] pass:
    ) {_WORD}
"""
_CHPASSWD = r"""
    echo [ ] ["']? [\w-]{1,32} : (?P<secret> [^\n"'|]{1,200} (?<! [ ] ) ) ["']? [ ]? \|
    [ ]? (?: sudo [ ] )? chpasswd
"""

_SQL = rf"""
    (?i: identified [ ] (?: with [ ] \w{{1,40}} [ ] )? by \s{{1,40}} (?: password [ ] )?
       | password [ ] for [ ] \S{{1,100}} [ ]? = [ ]? (?: password \( )? (?= ' )
    ) {_WORD}
"""
_NETRC = rf"""
    \b (?: machine \s{{1,40}} \S{{1,100}} | default ) \s{{1,40}} login \s{{1,40}} \S{{1,100}}
    \s{{1,40}} password [ \t]{{1,40}} {_WORD}
"""
_PGPASS = r"""
    : (?: \d{4,5} | \* ) : (?: [A-Za-z][\w-]{0,62} | \* ) : (?: [A-Za-z][\w.@-]{0,62} | \* ) :
    (?P<secret> [^\s"'`]{1,200}+ ) (?= \r?\n | \Z | ["'`] )
"""

_DOCUMENT = r"(?s: . ) (?: [^\n]++ | \n (?! --- ) )*+"
_IS_SECRET = r"\b kind: [ ] Secret \r? (?: \n | $ )"
_SECTION = r"(?<! [^\n] ) (?P<name> data | stringData ) : \r? (?: \n [ ] [^\n]*+ )++"
_VALUES = {
    "data": r": [ ]++ [\"']? (?P<secret> (?: [A-Za-z0-9+/=]{4} ){2,}+ ) (?! [^\s\"'] )",
    # Plain text holds hosts and users too. Only here is a phrase without quotes surely a value.
    "stringData": r"(?i: password ) : [ ]++ (?P<secret> \w \S*+ (?: [ ] [^\s\#]++ )*+ )",
}


def kubernetes_secrets(text: str) -> Iterator[Secret]:
    """The values in the data of each Kubernetes manifest of the kind `Secret`."""
    if "kind: Secret" not in text:
        return
    for document in matches(_DOCUMENT, text):
        if compiled(_IS_SECRET).search(document[0]):
            yield from _data(text, *document.span())


def _data(text: str, start: int, end: int) -> Iterator[Secret]:
    for section in compiled(_SECTION).finditer(text, start, end):
        for value in compiled(_VALUES[section["name"]]).finditer(text, *section.span()):
            if is_literal(value["secret"]):
                yield Secret(*value.span("secret"), "credential")


def _is_literal(match: re.Match[str]) -> bool:
    return is_literal(match["secret"])


def _is_random(match: re.Match[str]) -> bool:
    return _is_literal(match) and looks_random(match["secret"], 8)


def _is_option_value(match: re.Match[str]) -> bool:
    """Whether an option's value is a password. A short word is likelier prose: "the -a flag"."""
    return _is_literal(match) and not compiled("[a-z]{1,6}").fullmatch(match["secret"])


def _is_bearer_token(match: re.Match[str]) -> bool:
    return _is_literal(match) and looks_like_token(match["secret"])


def _is_sql_password(match: re.Match[str]) -> bool:
    """Whether the match is in a statement on a user. Prose says "identified by" as well."""
    statement = r"(?i: (?: create | alter ) [ ] (?: user | role ) | grant [ ] | set [ ] $ )"
    before = lead(match.string, match.start())
    return _is_literal(match) and bool(compiled(statement).search(before))


def _is_pgpass_line(match: re.Match[str]) -> bool:
    """Whether the line's first field is a host, which that of an ARN is not."""
    before_host = lead(match.string, match.start()).rstrip(string.ascii_letters + "0123456789.*_-")
    return _is_literal(match) and before_host[-1:] in "\n \"'`"


DETECTORS = (
    Detector("password", ("://",), _URL_PASSWORD, _is_literal),
    Detector("token", ("://",), _URL_TOKEN, _is_random),
    Detector("password", ("@tcp(", "@unix("), _GO_MYSQL, _is_literal),
    Detector("password", ("jdbc:oracle", "sqlplus"), _ORACLE, _is_literal),
    Detector("token", ("bearer", "authorization"), _AUTHORIZATION, _is_bearer_token),
    Detector("password", ("auth", "credential"), _LOGIN_PAIR + _WORD, _is_literal),
    Detector("password", ("curl ",), _USER_AND_PASSWORD, _is_literal),
    Detector("password", (*_COMMANDS, " pass:"), _PASSWORD_OPTION, _is_option_value),
    Detector("password", ("chpasswd",), _CHPASSWD, _is_literal),
    Detector("password", ("identified ", "password for "), _SQL, _is_sql_password),
    Detector("password", ("login",), _NETRC, _is_literal),
    Detector("password", (":",), _PGPASS, _is_pgpass_line),
)
