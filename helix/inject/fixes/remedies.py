"""Remember what made a failing command pass, and bring that back with the error."""

import re

from msgspec import structs

from helix.code.source_file import read_source
from helix.entry.kinds import Fix, Trait
from helix.entry.masking import Masking
from helix.index import keys
from helix.inject.context import HookContext
from helix.inject.evidence import ERROR
from helix.inject.fixes.runs import Run, changes_in
from helix.inject.fixes.signatures import Error
from helix.inject.injection import FRAME_CHARACTERS, framed, present
from helix.search.hits import Offer
from helix.store import inbox, journal
from helix.store.daemon import ensure_daemon
from helix.store.inbox import SeenFix
from helix.store.journal import Failure
from helix.text.formatting import clip
from helix.text.secrets import mask_secrets, well_formed
from helix.transfer.feed import file_types

TOPIC = "remembered-fixes"
MOST_ERRORS = 3  # a command's last errors; its earlier ones were only steps on the way
MOST_FILES = 8
LONGEST_EXCERPT = 100
SURROUNDING_LINES = 60  # a secret may begin or end this far from the quoted line
_MISSING = re.compile(r"(?i)not ?found|no module|cannot find|can.t (?:find|resolve)|no such file")


def failed(context: HookContext, run: Run | None, error: Error) -> str:
    """Note the failure, and give what is known about its error."""
    if run and context.may_keep_command:
        context.record(journal.FAILED, _masked(run.command), error.signature, _masked(error.text))
    reader = context.reader
    fixes = reader.labelled(keys.ORIGIN + Fix(error.signature).origin)
    if not fixes and (cut := error.signature.partition(".")[2]):  # only its end was seen then
        alike = reader.labelled(keys.ORIGIN + Fix(cut).origin)
        fixes = [fix for fix in alike if "." not in fix.entry.origin]
    offers = []
    # The end of the output may fit several fixes, and then none is given.
    if len(fixes) == 1 and not reader.is_superseded(fixes[0].entry.id):
        offers.append(Offer(fixes[0], "fix", "the same error"))
    notes = context.relevant_to(error.text, ERROR)
    if offers:  # beside the very fix, only what somebody chose to write down is worth reading
        notes = [offer for offer in notes if not offer.found.entry.has(Trait.FED)]
    return framed(*present(context, offers + notes, context.room - FRAME_CHARACTERS))


def changed(context: HookContext, command: str) -> None:
    """Record the steps of a command that may cure a standing failure."""
    if context.conversation.failing and context.may_keep_command:
        for step in changes_in(command):
            context.record(journal.RAN, _masked(step))


def passed(context: HookContext, run: Run) -> None:
    """Remember what cured each failure that this run shows to be over."""
    if context.conversation.failing:
        run = structs.replace(run, command=_masked(run.command))
    for command, failures in list(context.conversation.failing.items()):
        if (flags := run.flags_beyond(command)) is not None:
            if context.may_keep_command:
                cures = [(f, cure) for f in failures if (cure := _cure(f, run.command, flags))]
                _leave_for_job(context, command, cures)
            context.record(journal.PASSED, command)


def _masked(text: str) -> str:
    return Masking(captured=True).text(text)


def _cure(failure: Failure, command: str, flags: list[str]) -> str:
    """What changed between a failure and the pass, or "" if the cause cannot be told."""
    paths = list(dict.fromkeys(failure.edited))
    steps = [step for step in dict.fromkeys(failure.ran) if step != command]
    if steps or flags:  # which are likelier causes than an edit of prose
        paths = [path for path in paths if not path.endswith(file_types.MARKDOWN)]
    if steps:
        named = [step for step in steps if _is_for(step, failure.error)]
        cause = steps if len(steps) == 1 and not (paths or flags) else named
        return f"It passed after running `{cause[0]}`." if len(cause) == 1 else ""
    if not paths:
        return f"It passed when run as `{command}`." if flags else ""
    more = f" and {len(paths) - MOST_FILES} more" if len(paths) > MOST_FILES else ""
    cure = f"It passed after edits to {', '.join(paths[-MOST_FILES:])}{more}"
    if flags:
        return f"{cure}, run as `{command}`."
    excerpt = len(failure.edited) == 1 and failure.wrote and _excerpt(*failure.wrote)
    return f"{cure}.\nThe last edit wrote: `{excerpt}`" if excerpt else f"{cure}."


def _is_for(step: str, error: str) -> bool:
    """Whether a step installs the very thing that the error misses."""
    operands = re.findall(r" (\w[\w.-]+)", step.partition(" ")[2])
    is_named = any(re.search(rf"(?i)\b{re.escape(each)}\b", error) for each in operands)
    return is_named and bool(_MISSING.search(error))


def _leave_for_job(context: HookContext, command: str, cures: list[tuple[Failure, str]]) -> None:
    """Leave a file for each fix, which the `fixes` job stores. A hook never writes the log."""
    reader = context.reader
    store = reader.view().store
    for failure, cure in cures[-MOST_ERRORS:]:
        text = f"`{command}` failed with:\n{failure.error}\n{cure}"
        seen = SeenFix(
            failure.signature,
            failure.error,
            _masked(text),
            context.conversation_name,
            well_formed(reader.project.root),
        )
        reader.home.bind(store, reader.project)
        inbox.leave_fix(store, seen)
        ensure_daemon(reader.home)


def _excerpt(path: str, number: int, length: int) -> str:
    """A line of code with its secrets masked, or "" if it is no longer as the edit left it."""
    if not (file_types.is_code(path) and file_types.is_worth_feeding(path)):
        return ""  # any other file may be all secret
    lines = read_source(path).text.split("\n")
    if not 0 < number <= len(lines) or len(lines[number - 1]) != length:
        return ""
    line = mask_secrets(lines[number - 1])[0].strip()
    around = "\n".join(lines[max(0, number - SURROUNDING_LINES) : number + SURROUNDING_LINES])
    return clip(line, LONGEST_EXCERPT) if line in mask_secrets(around)[0] else ""
