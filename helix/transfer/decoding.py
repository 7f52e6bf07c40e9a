"""Turn a file that a user brings into text, whatever saved it, or refuse it quickly."""

import gzip
import os
import re
import stat
import zlib

from helix.errors import HelixError
from helix.limits import FILE_BYTES, MIB

GZIP_MAGIC = b"\x1f\x8b"
BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
SNIFFED_BYTES = 8_192
_TOO_LARGE = f"more than {FILE_BYTES // MIB} MiB, the limit for one file; split it"
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{5}")
# What editors really save. Among all that exist, a detector finds near misses.
_ENCODINGS = """utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp1253 cp1255 cp1256 cp932 cp949
gb18030 big5"""
_CONTROLS = dict.fromkeys((*range(8), *range(14, 27), *range(28, 32)))


class BinaryFileError(HelixError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is a binary file, and not text")


def read_text(path: str) -> str:
    """The text of a file, gzipped or not, with `\\n` for every line end."""
    data = _unzipped(path) if read_head(path).startswith(GZIP_MAGIC) else _bytes(path, FILE_BYTES)
    text = _decoded(data)
    start = text[:SNIFFED_BYTES]
    if (data and not text) or len(start.translate(_CONTROLS)) < 0.98 * len(start) - 1:
        raise BinaryFileError(path)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_head(path: str) -> bytes:
    """The first bytes, which tell a format. Refuses what cannot be read whole."""
    return _bytes(path, SNIFFED_BYTES)


def _bytes(path: str, size: int) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for its writer
            raise HelixError(f"{path} is a pipe, a device or a folder; save its data as a file")
        if status.st_size > FILE_BYTES:
            raise HelixError(f"{path} has {_TOO_LARGE}")
        with open(path, "rb") as file:
            return file.read(min(size, status.st_size))
    except OSError as error:
        raise HelixError(f"cannot read {path}: {error.strerror}") from None


def _unzipped(path: str) -> bytes:
    try:
        with gzip.open(path) as file:
            # Measured before it is kept, so that a bomb costs no memory.
            if file.seek(FILE_BYTES + 1) > FILE_BYTES:
                raise HelixError(f"{path} unpacks to {_TOO_LARGE}")
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise HelixError(f"{path} is a damaged gzip file: {error}") from None


def _decoded(data: bytes) -> str:
    """The text, or "" if no encoding fits."""
    start = data[:SNIFFED_BYTES]
    if start.count(0) <= len(start) // 10:  # Latin letters in UTF-16 would pass for UTF-8
        text = data.decode(errors="replace")
        if "\ufffd" not in text:
            return text
        # A few stray bytes must not turn all the other letters of a UTF-8 file into nonsense.
        foreign = len(text) - len(text.encode("ascii", "ignore"))
        stray = text.count("\ufffd") - data.count("\ufffd".encode())
        if 2 * stray <= foreign and not data.startswith(BYTE_ORDER_MARKS):
            return text
        # A detector often misjudges a few accents among Latin letters. Other scripts come in runs.
        if not _FOREIGN_WORD.search(data):
            return data.decode("cp1252", errors="replace")

    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS.split())
    western = (match for match in matches if "cp1252" in match.could_be_from_charset)
    return str(next(western, None) or matches.best() or "")
