"""The data of a Kubernetes Secret, which is secret whatever its names are."""

from collections.abc import Iterator

from helix.text.secrets.rules import Secret, compiled, matches

_DOCUMENT = r"(?s: . ) (?: [^\n]++ | \n (?! --- ) )*+"
_IS_SECRET = r"\b kind: [ ] Secret \r? (?: \n | $ )"
_DATA = r"(?<! [^\n] ) data: \r? (?: \n [ ] [^\n]*+ )++"
_BASE64_VALUE = r": [ ]++ [\"']? (?P<secret> (?: [A-Za-z0-9+/=]{4} ){2,}+ ) (?! [^\s\"'] )"


def find(text: str) -> Iterator[Secret]:
    if "kind: Secret" not in text:
        return
    for document in matches(_DOCUMENT, text):
        if compiled(_IS_SECRET).search(document[0]):
            for data in compiled(_DATA).finditer(text, *document.span()):
                for value in compiled(_BASE64_VALUE).finditer(text, *data.span()):
                    yield Secret(*value.span("secret"), "credential")
