"""The 64-bit hash that keys every derived file."""

from hashlib import blake2b


def hash_bytes(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "little")


def hash_text(text: str) -> int:
    return hash_bytes(text.encode("utf-8", "replace"))
