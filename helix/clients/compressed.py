"""Read a transcript that is compressed with Zstandard, a line at a time."""

import sys

from helix.errors import HelixError
from helix.limits import MIB, UNPACKED_TRANSCRIPT_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Unpacked(zstd.ZstdFile):
    """The lines of a compressed file. One that is damaged or too large raises HelixError."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._path = path

    def readline(self, size: int | None = -1) -> bytes:
        try:
            line: bytes = super().readline(-1 if size is None else size)
        except (zstd.ZstdError, EOFError) as error:
            raise HelixError(f"cannot read {self._path}: it is damaged ({error})") from None
        if self.tell() > UNPACKED_TRANSCRIPT_BYTES:
            raise HelixError(
                f"cannot read {self._path}: it unpacks to more than "
                f"{UNPACKED_TRANSCRIPT_BYTES // MIB:,} MiB; unpack it with `zstd -d` first"
            )
        return line
