"""The data of a Kubernetes Secret, which its kind declares to be secret."""

from collections.abc import Iterator

from helix.text.secrets.rules import Secret, compiled, matches
from helix.text.secrets.stand_ins import is_literal

_DOCUMENT = r"(?s: . ) (?: [^\n]++ | \n (?! --- ) )*+"
_IS_SECRET = r"\b kind: [ ] Secret \r? (?: \n | $ )"
_SECTION = r"(?<! [^\n] ) (?P<name> data | stringData ) : \r? (?: \n [ ] [^\n]*+ )++"
_VALUES = {
    "data": r": [ ]++ [\"']? (?P<secret> (?: [A-Za-z0-9+/=]{4} ){2,}+ ) (?! [^\s\"'] )",
    # Plain text holds hosts and users too. Only here is a phrase without quotes surely a value.
    "stringData": r"(?i: password ) : [ ]++ (?P<secret> \w \S*+ (?: [ ] [^\s\#]++ )*+ )",
}


def find(text: str) -> Iterator[Secret]:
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
