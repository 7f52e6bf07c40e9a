"""Huey's messages as msgspec. Its default, pickle, would run whatever a message told it to."""

from datetime import datetime
from typing import Any

import msgspec
from huey.registry import Message
from huey.serializer import Serializer
from msgspec import Struct


class _Task(Struct):
    """The fields of Huey's message that Helix uses."""

    id: str
    name: str
    args: tuple[Any, ...]
    priority: int | None
    eta: datetime | None


class MsgspecSerializer(Serializer):  # type: ignore[misc]
    """The serializer of tasks, and of results, which are bytes. A recorded error becomes b""."""

    def _serialize(self, data: Any) -> bytes:
        if isinstance(data, Message):
            return msgspec.msgpack.encode(
                _Task(*(getattr(data, f) for f in _Task.__struct_fields__))
            )
        return msgspec.msgpack.encode(data if isinstance(data, bytes) else b"")

    def _deserialize(self, data: bytes) -> Any:
        value = msgspec.msgpack.decode(data, type=_Task | bytes)
        if isinstance(value, bytes):
            return value
        return Message(**msgspec.structs.asdict(value), retries=0, retry_delay=0, kwargs={})
