"""A fingerprint of the code that an entry describes."""

import os

from helix.disk.hashing import hash_text
from helix.limits import MIB
from helix.log.entry import split_source


def fingerprint(root: str, source: str, text: str) -> str:
    """For `[anchor:]`, or "" if the source cannot be read. `text` is the entry's."""
    path, line = split_source(source)
    path = os.path.join(root, path)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        lines = file.read(MIB).splitlines()
    return f"{hash_text(''.join(lines[line - 1 : line]).strip()):016x}"
