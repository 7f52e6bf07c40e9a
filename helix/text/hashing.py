"""The 64-bit hash that keys every derived file."""

from hashlib import blake2b

_EMPTY = blake2b(digest_size=8)  # copying it is quicker than setting one up


def hash_bytes(data: bytes) -> int:
    state = _EMPTY.copy()
    state.update(data)
    return int.from_bytes(state.digest(), "little")


def hash_text(text: str) -> int:
    return hash_bytes(text.encode("utf-8", "replace"))
