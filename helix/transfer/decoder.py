"""Turn a file that a user brings into text, whatever saved it, or refuse it quickly."""

import gzip
import os
import stat
import zlib

from helix.errors import HelixError
from helix.limits import FILE_BYTES, MIB

GZIP_MAGIC = b"\x1f\x8b"
SNIFFED_BYTES = 8_192
_TOO_LARGE = f"more than {FILE_BYTES // MIB} MiB, the limit for one file; split it"


def read_text(path: str, encoding: str = "", notices: list[str] | None = None) -> str:
    """The text of a file, gzipped or not, with `\\n` for every line end.

    A code page can only be guessed, so `notices` is told when one was.
    """
    data = _unzipped(path) if read_head(path).startswith(GZIP_MAGIC) else _bytes(path, FILE_BYTES)
    detected = encoding_of(data)
    # chardet also gives no encoding for a text that opens as a binary format does, with "BM".
    if not detected and b"\0" in data:
        raise HelixError(f"{path} is a binary file, and not text")
    try:
        text = data.decode(encoding) if encoding else data.decode(detected or "utf-8", "replace")
    except UnicodeDecodeError as error:
        raise HelixError(f"{path} is not {encoding}, at byte {error.start:,}") from None
    is_guess = detected and not encoding and not detected.lower().startswith(("utf", "ascii"))
    if is_guess and notices is not None:
        notices.append(f"read {path} as {detected}; if its letters are wrong, give --encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes, among: list[str] | None = None) -> str | None:
    """The encoding that the bytes are in, or None if they do not look like text."""
    from chardet import EncodingEra, detect  # slow to import, and most commands read no file

    era = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO  # among all, there are near misses
    return detect(data, encoding_era=era, include_encodings=among, max_bytes=FILE_BYTES)["encoding"]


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
