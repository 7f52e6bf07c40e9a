"""`embeddings.bin`: a header, then one fixed-size slot for each passage, keyed by its text.

Slots are appended, so the file is the embed job's cursor too. Each has a checksum of its own:
a torn or damaged slot is simply missing, and is embedded again.
"""

import mmap
import os
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helix.errors import NewerFormatError
from helix.index.embedding.model import Vectors
from helix.store import files

MAGIC = b"HXEM"
VERSION = 1
HEADER = struct.Struct("<4sIQQQ")  # magic, version, dimensions, model, a number new to each file
LARGEST_DIMENSIONS = 8192
NO_KEY = 0

Slots = NDArray[np.void]
Keys = NDArray[np.uint64]


def slot_type(dimensions: int) -> np.dtype[np.void]:
    words = -(-dimensions // 64)
    return np.dtype(
        [
            ("key", "<u8"),
            ("scale", "<f4"),
            ("part", "<u2"),
            ("parts", "<u2"),
            ("signs", "<u8", (words,)),
            ("values", "i1", (words * 64,)),
            ("checksum", "<u8"),
        ]
    )


def sign_bits(vectors: Vectors) -> Keys:
    """One bit a dimension. Counting the bits that differ ranks much as the cosine does."""
    bits = np.packbits(vectors > 0, axis=1)
    words = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    words[:, : bits.shape[1]] = bits
    return words.view(np.uint64)


def make_slots(key: int, passages: Vectors) -> Slots:
    count, dimensions = passages.shape
    slots = np.zeros(count, slot_type(dimensions))
    scale = np.abs(passages).max(axis=1) / 127  # 0 for a text that the model cannot read
    slots["key"], slots["part"], slots["parts"] = key, np.arange(count), count
    slots["scale"], slots["signs"] = scale, sign_bits(passages)
    slots["values"][:, :dimensions] = np.rint(passages / np.maximum(scale, 1e-9)[:, None])
    slots["checksum"] = _checksums(slots)
    return slots


class VectorFile:
    """A reader of the file. It follows appends, and starts over when the file is replaced."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.generation = 0  # rises when slots are renumbered
        self._stamp = files.MISSING
        self._start_over(b"")

    def refresh(self) -> "VectorFile":
        stamp = files.stamp_of(self.path)
        if stamp != self._stamp:
            grown = stamp[0] == self._stamp[0] and stamp[1] > self._stamp[1]
            self._stamp = stamp
            data = files.mapped(self.path)
            if not grown or data[: HEADER.size] != self._header:
                self._start_over(data[: HEADER.size])
            if self.dimensions:
                self._take_new_slots(data)
        return self

    def decoded(self, slots: NDArray[np.integer[Any]]) -> Vectors:
        chosen = self.slots.take(slots)
        vectors: Vectors = chosen["values"][:, : self.dimensions] * chosen["scale"][:, None]
        return vectors

    def cosines(self, slots: NDArray[np.integer[Any]], query: Vectors) -> Vectors:
        chosen = self.slots.take(slots)
        values = chosen["values"][:, : self.dimensions].astype(np.float32)
        cosines: Vectors = values @ query * chosen["scale"]
        return cosines

    def _start_over(self, header: bytes) -> None:
        self.generation += 1
        self._header = header
        self.dimensions = self.model = self.newer_version = 0
        if len(header) == HEADER.size and header.startswith(MAGIC):
            _, version, dimensions, model, _ = HEADER.unpack(header)
            if version == VERSION and dimensions <= LARGEST_DIMENSIONS:
                self.dimensions, self.model = dimensions, model
            self.newer_version = version if version > VERSION else 0
        self.slots: Slots = np.zeros(0, slot_type(self.dimensions))
        self.keys: Keys = np.zeros(0, np.uint64)  # on each whole text's first slot, else NO_KEY
        self.parts = np.zeros(0, np.uint16)  # there, its number of passages
        self.signs: Keys = sign_bits(np.zeros((0, self.dimensions), np.float32)).T
        self._settled = 0

    def _take_new_slots(self, data: mmap.mmap | bytes) -> None:
        count = (len(data) - HEADER.size) // self.slots.itemsize
        self.slots = np.frombuffer(data, self.slots.dtype, count, HEADER.size)
        known = min(self._settled, count)
        new = self.slots[known:]
        sound = new["checksum"] == _checksums(new)
        here = np.arange(len(new))
        ends = np.minimum(here + new["parts"], len(new))
        sound_before = np.concatenate(([0], np.cumsum(sound)))
        whole = (
            sound & (new["part"] == 0) & (sound_before[ends] - sound_before[here] == new["parts"])
        )
        whole &= new["part"][ends - 1] == new["parts"] - 1
        self.keys = np.concatenate((self.keys[:known], np.where(whole, new["key"], NO_KEY)))
        self.parts = np.concatenate((self.parts[:known], np.where(whole, new["parts"], 0)))
        self.signs = np.ascontiguousarray(np.hstack((self.signs[:, :known], new["signs"].T)))
        # What follows the last whole text may still be being written, so it is read again.
        self._settled = known + int(ends[whole].max(initial=0))


def append_slots(vectors: VectorFile, model: int, dimensions: int, new: Iterable[Slots]) -> None:
    """Add slots, starting the file anew if it is another model's. Hold the embed job's lock."""
    if vectors.refresh().newer_version:
        raise NewerFormatError(vectors.path, vectors.newer_version)
    chunks = [slots.tobytes() for slots in new]
    if (vectors.model, vectors.dimensions) != (model, dimensions):
        files.replace(vectors.path, [_new_header(model, dimensions), *chunks])
        return
    fd = os.open(vectors.path, os.O_WRONLY)
    try:
        os.lseek(fd, HEADER.size + vectors.slots.nbytes, os.SEEK_SET)  # over any torn slot
        files.write_all(fd, b"".join(chunks))
    finally:
        os.close(fd)


def wanted_slots(vectors: VectorFile, keys: Keys) -> NDArray[np.bool_]:
    """Which slots belong to one of these texts."""
    firsts = np.flatnonzero(np.isin(vectors.keys, keys))
    edges = np.zeros(len(vectors.keys) + 1, np.int32)
    edges[firsts] += 1
    edges[firsts + vectors.parts[firsts]] -= 1
    return np.cumsum(edges[:-1]) > 0


def keep_only(vectors: VectorFile, keys: Keys) -> None:
    """Rewrite the file without the vectors of other texts."""
    keep = wanted_slots(vectors.refresh(), keys)
    if not keep.all():
        header = _new_header(vectors.model, vectors.dimensions)
        files.replace(vectors.path, [header, vectors.slots[keep].tobytes()])


def _new_header(model: int, dimensions: int) -> bytes:
    return HEADER.pack(MAGIC, VERSION, dimensions, model, int.from_bytes(os.urandom(8)))


def _checksums(slots: Slots) -> Keys:
    words = slots.view(np.uint64).reshape(len(slots), slots.itemsize // 8)[:, :-1]
    odd_weights = np.arange(1, 2 * words.shape[1], 2, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    checksums: Keys = words @ odd_weights + np.uint64(1)  # so that a run of zeros fails
    return checksums
