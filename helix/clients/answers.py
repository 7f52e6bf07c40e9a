"""Tell an answer that the user typed from an option of the agent's that they only picked."""

from collections.abc import Sequence

from msgspec import Struct

from helix.clients.exchange import LONGEST_TEXT, Remark


class Option(Struct, frozen=True):
    """An answer that the agent offers."""

    label: str = ""
    description: str = ""


class Question(Struct, frozen=True):
    """One of the agent's questions, with the answers that it offers."""

    question: str = ""
    options: list[Option] = []


def remark_of(answer: str, question: str, options: Sequence[Option]) -> Remark:
    """A typed answer, or else the options that were picked, with what the agent said of each."""
    picked = [each for each in options if each.label and f", {each.label}, " in f", {answer}, "]
    if len(answer) > len(", ".join(each.label for each in picked)):
        return Remark(answer[:LONGEST_TEXT], question)
    described = (": ".join(filter(None, (each.label, each.description))) for each in picked)
    return Remark("; ".join(described), question, is_typed=False)
