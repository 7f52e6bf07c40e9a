"""The errors that a user is meant to read."""


class HelixError(Exception):
    """A refusal. Its message is one line: the thing, the cause and the way out."""


class BusyError(HelixError):
    """Another process holds the lock. Nothing was changed, so the call can be repeated."""


class NewerFormatError(HelixError):
    """A file was written by a later Helix, and must be left as it is."""

    def __init__(self, path: str, version: int) -> None:
        super().__init__(f"{path} has format {version}, from a newer Helix; upgrade to use it")
