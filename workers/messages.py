"""Huey's messages as msgspec. Its default, pickle, would run whatever a message told it to."""

from typing import Any

import msgspec
from huey.registry import Message
from huey.serializer import Serializer


class MsgspecSerializer(Serializer):  # type: ignore[misc]
    """Carries a task's name and its arguments, which is all that Helix uses."""

    def _serialize(self, data: Any) -> bytes:
        return msgspec.msgpack.encode((data.id, data.name, data.args))

    def _deserialize(self, data: bytes) -> Any:
        task_id, name, args = msgspec.msgpack.decode(data, type=tuple[str, str, tuple[Any, ...]])
        return Message(task_id, name, retries=0, retry_delay=0, args=args, kwargs={})
