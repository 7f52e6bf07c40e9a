"""What a check reports."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

# A remark needs no action, and only a problem makes the doctor exit with 1.
State = Literal["ok", "remark", "problem", "repaired"]


class Diagnosis(Struct, frozen=True):
    state: State
    message: str
    fix: str = ""
    repair: Callable[[], str] | None = None  # only if it is safe; it says what it did
    hinders_agent: bool = False  # a connected agent cannot use all of Helix, though Helix is sound


def ok(message: str) -> Diagnosis:
    return Diagnosis("ok", message)


def remark(message: str, fix: str = "") -> Diagnosis:
    return Diagnosis("remark", message, fix)


def problem(message: str, fix: str, repair: Callable[[], str] | None = None) -> Diagnosis:
    return Diagnosis("problem", message, fix, repair)
