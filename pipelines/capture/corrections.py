"""Tell a corrected command from another one that merely passed after a failure."""

import re
from itertools import pairwise, takewhile

from msgspec import Struct

from helix.clients import exchange
from helix.clients.exchange import Outcome
from helix.inject.failures.runs import changes, narrows, telling_words, work_among
from helix.inject.shell import Command
from helix.text.comparison import share_in_common

LEAST_ALIKE = 0.5  # the share of its words that a corrected command keeps
_PLAIN_WORD = re.compile(r"[a-z][\w:-]*")


class FailedStep(Struct, frozen=True):
    """A step of a command that failed."""

    step: Command
    error: str  # the telling lines
    is_setup: bool  # they blame the command or the machine, and not the code
    beside: list[Command]  # all the steps of its command


def corrects(step: Command, failure: FailedStep) -> bool:
    """Whether a step does what the failed one tried, in another form, and not something else."""
    failed, is_setup = failure.step, failure.is_setup
    ours, theirs = telling_words(step.words), telling_words(failed.words)
    added = [word for word in ours if word not in theirs]
    dropped = [word for word in theirs if word not in ours]
    if _role_of(step) != _role_of(failed) or any(map(_does_less, added)):
        return False
    if not dropped:
        return _only_wraps(ours, theirs, is_setup)
    # A word that was only made longer, as `test` to `test:unit`, is kept.
    longer = {old for old in dropped if any(_extends(new, old) for new in added)}
    operands = [word for word in dropped if not (word.startswith("-") or word in longer)]
    if len(operands) > 1 or share_in_common({*ours, *longer}, set(theirs)) < LEAST_ALIKE:
        return False
    has_same_target = any("/" in word for word in ours[1:] if word in theirs)
    may_swap_program = is_setup or ours[1:] == theirs[1:]  # as from `npm test` to `pnpm test`
    return all(
        (word == theirs[0] and may_swap_program)
        or (word.isalpha() and has_same_target)
        or (is_setup and not words_of(failure.error).isdisjoint(word.split(",")))
        for word in operands
    )


def supplies(step: Command, failure: FailedStep) -> bool:
    """Whether a step adds a launcher, a variant as `test:env`, or a flag from the error."""
    theirs = " ".join(takewhile(_PLAIN_WORD.fullmatch, failure.step.unwrapped()))
    ours = " ".join(step.words)
    if not (theirs and work_among([step])) or f" {theirs}" not in f" {ours}":
        return False
    lead, _, rest = ours.partition(theirs)
    if lead != " ".join(failure.step.words).partition(theirs)[0]:
        return "=" in lead or step.invocation()[0] != failure.step.invocation()[0]
    flags = {word.lstrip("-") for word in step.words if word not in failure.step.words}
    named = {word for word in flags & words_of(failure.error) if f"--{word}" in step.words}
    return rest.startswith(":") or bool(named)


def renames(step: Command, failure: FailedStep, later: exchange.Command) -> bool:
    """Whether a missing `python` was found as `python3`, say, whatever then went wrong."""
    ours, theirs = step.invocation()[0], failure.step.invocation()[0]
    is_missing = "not found" in failure.error and theirs in words_of(failure.error)
    has_run = later.outcome is not Outcome.REFUSED and ours not in words_of(later.error)
    return is_missing and has_run and ours != theirs and ours.startswith(theirs)


def words_of(error: str) -> set[str]:
    """An error's words, without the quotes around them."""
    return {word.rstrip("'\"`:,.").lstrip("'\"`") for word in error.split()}


def _extends(new: str, old: str) -> bool:
    return new.startswith(old) or new.endswith(f"/{old}")


def _role_of(step: Command) -> tuple[bool, bool]:
    """Whether a step works, and does not only look; and whether it changes something."""
    return bool(work_among([step])), changes(step)


def _only_wraps(ours: list[str], theirs: list[str], is_setup: bool) -> bool:
    """Whether further words are quotes, a launcher or flags. Further operands narrow the work."""
    if ours[-len(theirs) :] == theirs:
        return True
    added = [word for word in ours if word not in theirs]
    after_flags = {value for flag, value in pairwise(ours) if flag.startswith("-")}
    values = (word for word in added if not word.startswith("-"))
    has_flags = any(word.startswith("-") for word in added)
    return has_flags and (
        is_setup or all(word in after_flags and word.isalpha() for word in values)
    )


def _does_less(word: str) -> bool:
    return narrows(word) or word in ("which", "type", "help")
