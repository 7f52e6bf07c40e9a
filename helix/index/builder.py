"""Merge a tail into its index. Only the tail was tokenized; the rest is moved by numpy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from helix.index import keys
from helix.index.published import COVERAGE, Index
from helix.index.tail import Tail

LARGEST_COUNT = 255


class Postings(NamedTuple):
    keys: NDArray[np.uint64]
    sizes: NDArray[np.int64]  # how many of the rows belong to each key
    rows: NDArray[np.uint32]
    counts: NDArray[np.uint8]


def merge(tail: Tail, fingerprint: int) -> Index:
    old = tail.index
    columns = {name: whole_column(tail, name) for name in keys.COLUMNS}
    old_sizes = np.diff(np.asarray(old.starts)).astype(np.int64)
    published = Postings(
        np.asarray(old.keys), old_sizes, np.asarray(old.rows), np.asarray(old.counts)
    )
    postings = _joined(published, _inverted(tail))
    if tail.dead:
        postings = _without_dead(postings, columns["live"].view(np.bool_))
    arrays: list[NDArray[Any]] = [
        np.frombuffer(COVERAGE.pack(tail.end, fingerprint), np.uint8),
        np.array([*old.damage, *tail.damage], np.uint32),
        np.frombuffer(_labels(tail, postings), np.uint8),
        postings.keys,
        np.concatenate(([0], np.cumsum(postings.sizes))).astype(np.uint32),
        postings.rows,
        postings.counts,
        *columns.values(),
    ]
    return Index([array.view(np.uint8).data for array in arrays])


def whole_column(tail: Tail, name: str) -> NDArray[Any]:
    """A column over the index and the tail together."""
    published = np.asarray(tail.index.columns[name])
    if not tail.row_keys and name != "live":
        return published
    column = np.concatenate((published, np.array(tail.column(name), published.dtype)))
    if name == "live":
        column[list(tail.dead)] = False
    return column


def _inverted(tail: Tail) -> Postings:
    """Sort the pairs of a key and a row, in place, since fresh memory costs as much as a sort."""
    lengths = np.fromiter(map(len, tail.row_keys), np.int64) // keys.KEY_BYTES
    distinct, pairs = _numbered(np.frombuffer(b"".join(tail.row_keys), np.uint64))
    pairs <<= 32
    pairs |= np.repeat(np.arange(len(lengths), dtype=np.uint32) + tail.index.size, lengths)
    pairs.sort()
    firsts = np.flatnonzero(np.concatenate((pairs[:1] >= 0, pairs[1:] != pairs[:-1])))
    counts = np.minimum(np.diff(firsts, append=len(pairs)), LARGEST_COUNT).astype(np.uint8)
    pairs = pairs[firsts]
    starts = pairs.searchsorted(np.arange(len(distinct) + 1) << 32)
    return Postings(distinct, np.diff(starts), pairs.astype(np.uint32), counts)


def _numbered(found: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """As `np.unique` with its inverse, but three times as fast: keys are hashes already."""
    ordered = np.sort(found)
    distinct = np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
    low_bits = (1 << (8 * len(distinct)).bit_length()) - 1
    table = np.zeros(low_bits + 1, np.int32)
    table[distinct.view(np.intp) & low_bits] = np.arange(len(distinct))
    numbers = table.take(found.view(np.intp) & low_bits).astype(np.intp)
    collided = np.flatnonzero(distinct.take(numbers) != found)
    numbers[collided] = distinct.searchsorted(found[collided])
    return distinct, numbers


def _joined(old: Postings, new: Postings) -> Postings:
    """New rows come after all old ones, so each goes to the end of its key's run."""
    if not len(old.keys):
        return new
    after = np.searchsorted(old.keys, new.keys, side="right")
    known = old.keys[after - 1] == new.keys
    sizes = old.sizes.copy()
    sizes[after[known] - 1] += new.sizes[known]
    places = np.repeat(np.concatenate(([0], np.cumsum(old.sizes)))[after], new.sizes)
    return Postings(
        np.insert(old.keys, after[~known], new.keys[~known]),
        np.insert(sizes, after[~known], new.sizes[~known]),
        np.insert(old.rows, places, new.rows),
        np.insert(old.counts, places, new.counts),
    )


def _without_dead(postings: Postings, live: NDArray[np.bool_]) -> Postings:
    # An id keeps its dead rows: they are the entry's history, and what `restore` brings back.
    keep = live[postings.rows] | np.repeat(postings.keys < keys.LIVE_KEYS, postings.sizes)
    sizes = np.add.reduceat(keep, np.cumsum(postings.sizes) - postings.sizes, dtype=np.int64)
    used = sizes > 0
    return Postings(postings.keys[used], sizes[used], postings.rows[keep], postings.counts[keep])


def _labels(tail: Tail, postings: Postings) -> bytes:
    listed = {label for label in tail.labels if label.startswith(keys.LISTED)}
    labels = sorted(listed.union(tail.index.labels()))
    if tail.dead:
        label_keys = np.fromiter(map(keys.key_of, labels), np.uint64)
        used = np.isin(label_keys, postings.keys, assume_unique=True)
        labels = [label for label, keep in zip(labels, used, strict=True) if keep]
    return "".join(f"{label}\0" for label in labels).encode()
