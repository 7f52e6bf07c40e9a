"""What a transcript is read into, whichever client wrote it."""

from msgspec import Struct


class Edit(Struct, frozen=True):
    path: str
    written: str = ""  # the start of the new text, by which its place in the file is found


class Exchange(Struct):
    """One prompt, and all that happened until the next."""

    key: str  # the same in every transcript that repeats it
    prompt: str
    offset: int = 0  # of its first row
    session: str = ""
    folder: str = ""
    branch: str = ""
    began: float = 0.0  # in seconds since 1970, if it is known
    ended: float = 0.0
    steering: list[str] = []  # what the user typed meanwhile: queued, in a rejection, as an answer
    rejected: dict[str, str] = {}  # by the reason among those, its shell command, if it had one
    conclusion: str = ""  # the message that ended the agent's turn, if one did
    edits: list[Edit] = []
    commits: list[str] = []
    tool_calls: int = 0
    is_command: bool = False  # a slash command, or a plan that was approved
