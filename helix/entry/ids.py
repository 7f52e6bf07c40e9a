"""The names of entries and of their revisions."""

from msgspec import msgpack

from helix.text.hashing import hash_bytes, hash_text

ID_LENGTH = 8
ID_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
ID_COUNT: int = len(ID_DIGITS) ** ID_LENGTH
_DIGIT_PAIRS = [first + second for first in ID_DIGITS for second in ID_DIGITS]
REVISION_LENGTH = 6
LONGEST_SESSION_ID = 100


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and not text.strip(ID_DIGITS)


def id_text(number: int) -> str:
    """The number in base 36. It goes by pairs of digits, since a sync names many revisions."""
    text = ""
    for _ in range(ID_LENGTH // 2):
        number, pair = divmod(number, len(_DIGIT_PAIRS))
        text = _DIGIT_PAIRS[pair] + text
    return text


def id_number(entry_id: str) -> int:
    return int(entry_id, len(ID_DIGITS))


def id_for(*parts: str) -> str:
    """An id that is the same on every machine and in every run."""
    return id_text(hash_text("\0".join(parts)) % ID_COUNT)


def revision_name(content: object) -> str:
    """A name for a revision, or for any content, that is the same on every machine."""
    return id_text(hash_bytes(msgpack.encode(content)) % ID_COUNT)[-REVISION_LENGTH:]


def first_revision(entry_id: str, text: str) -> str:
    """The revision of an entry's first version, which is not stored."""
    return id_for(f"{entry_id} {text}")[-REVISION_LENGTH:]


def conversation_name(session_id: str) -> str:
    """A client's id for a conversation, as entries spell it."""
    return "".join(c for c in session_id[:LONGEST_SESSION_ID] if c.isalnum() or c in "-_.")


def exchange_id(key: str) -> str:
    """The id of an exchange, which is also that of the episode that begins with it."""
    return id_for("conversation", key)


def forgotten_id(name: str) -> str:
    """The id whose marker says that a conversation, or an exchange as `#id`, is forgotten."""
    return id_for("conversation", "whole", name.removeprefix("#"))


def conversation_key(name: str) -> str:
    """What stands for a conversation where its name must not: it outlives forgetting.

    It is the id of the marker that forgetting would leave, so that one can be looked up.
    """
    return forgotten_id(name)


def mistake_id(signature: str, is_global: bool = False) -> str:
    """The id of the lesson that Helix first makes from an error, on any machine."""
    return id_for("mistake", "global" if is_global else "", signature)


def hidden_id(conversation: str) -> str:
    """The id whose marker says that the page has taken a conversation away."""
    return id_for("conversation", "hidden", conversation)


COMMANDS_ID = id_for("commands")  # of the entry that says how to build, test and lint
