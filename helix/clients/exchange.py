"""The record of a conversation, which is the same for every client.

A client's reader only translates its rows into exchanges and their steps. What follows from those,
such as the message that concluded an exchange, is worked out here, once.
"""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import TypeVar

from msgspec import Struct

from helix.text.secrets.private import private_passages

LONGEST_TEXT = 50_000  # of one message, far more than an episode takes
WRITTEN_CHARACTERS = 400
ERROR_CHARACTERS = 5_000  # from each end of a failed command's output
ENDING_CHARACTERS = 1_500
# A later closing message replaces the conclusion only if it says as much, or this much.
SUBSTANTIAL_CHARACTERS = 400
_ANNOUNCES = re.compile(r"\b(?:let me(?! know)|let's|I'll|I will|going to)\b|[^.!?)`*]\Z", re.I)
_PLAN_TITLE = re.compile(r"#+ *(?:Plan: *)?(.+)")
_COMMITTED = re.compile(r"^\[\S+ (?:\(root-commit\) |HEAD )?([0-9a-f]{7,40})\] ", re.MULTILINE)


class Speaker(StrEnum):
    """Who gave a prompt."""

    PERSON = auto()
    SCRIPT = auto()  # a headless run, or a program on the SDK
    MODEL = auto()  # a prompt that the agent scheduled, or one that it gave to a subagent
    CLIENT = auto()  # a timer or a notice of its own

    @property
    def is_user(self) -> bool:
        return self in (Speaker.PERSON, Speaker.SCRIPT)


class Outcome(StrEnum):
    """How a command ended."""

    UNKNOWN = auto()  # it still runs, was cut off, or the client does not tell
    PASSED = auto()
    FAILED = auto()
    REFUSED = auto()  # by the user or a hook, so that it never ran


class Message(Struct, frozen=True):
    """Something that the agent said to the user."""

    text: str
    is_commentary: bool = False  # the client marks it as said in mid-work


class Remark(Struct, frozen=True):
    """Something that the user said while the agent worked: queued, as an answer or in a refusal."""

    text: str
    question: str = ""  # the agent's, which it answers
    is_typed: bool = True  # an option that the user only picked is in the agent's words
    is_refusal: bool = False
    command: str = ""  # the shell command that it refuses

    def __str__(self) -> str:
        if not self.question:
            return self.text
        picked = "" if self.is_typed else "picked from the agent's options; "
        return f"{self.text} ({picked}asked: {self.question})"


class Plan(Struct, frozen=True):
    """A plan that the agent wrote and the user approved."""

    text: str


class Edit(Struct, frozen=True):
    """A change that the agent made to a file."""

    path: str
    written: str = ""  # the start of the new text, by which its place in the file is found


class Command(Struct, frozen=True):
    """A command that the agent gave to a shell."""

    text: str
    outcome: Outcome = Outcome.UNKNOWN
    error: str = ""  # the ends of its output, if it failed. It is a stranger's text, and unmasked.
    commits: tuple[str, ...] = ()
    ending: str = ""  # the end of its output, if it passed but a pipe may have hidden a failure


class Call(Struct, frozen=True):
    """Any other tool call. One that only keeps the books, such as a to-do list's, is no step."""

    paths: tuple[str, ...] = ()  # the files and folders that it looked at


class Pause(Struct, frozen=True):
    """The end of the agent's turn, after which a hook, a report or a notice may have woken it."""

    is_interruption: bool = False


Step = Message | Remark | Plan | Edit | Command | Call | Pause
S = TypeVar("S", bound=Step)
ACTIONS = (Edit, Command, Call)


class Origin(Struct, frozen=True):
    """The repository of a working folder, by which it is known once the folder is gone."""

    remote: str
    commit: str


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
    speaker: Speaker = Speaker.PERSON
    is_command: bool = False  # the prompt stands for a slash command, or a plan that was approved
    thread: int = 0  # each terminal that has the conversation open goes on in its own
    steps: list[Step] = []  # in their order
    visited: list[str] = []  # the other folders that the agent's shell was in
    origin: Origin | None = None  # if the client records it

    def each(self, kind: type[S]) -> list[S]:
        """The steps of one kind."""
        return [step for step in self.steps if isinstance(step, kind)]

    def place_of(self, step: Step) -> int:
        """Where this very step is, and not another that equals it."""
        return next(n for n in reversed(range(len(self.steps))) if self.steps[n] is step)

    @property
    def is_users(self) -> bool:
        """Whether the prompt is the user's own, typed or in a script."""
        return self.speaker.is_user

    @property
    def said(self) -> list[Remark]:
        """All that the user said, beginning with the prompt if that is theirs."""
        prompts = [Remark(self.prompt, is_typed=not self.is_command)] if self.is_users else []
        return prompts + self.remarks

    @property
    def edits(self) -> list[Edit]:
        return self.each(Edit)

    @property
    def remarks(self) -> list[Remark]:
        return self.each(Remark)

    @property
    def plans(self) -> list[Plan]:
        return self.each(Plan)

    @property
    def prose(self) -> list[str]:
        """All that the agent wrote for the user: its messages, and the approved plans."""
        return [step.text for step in self.steps if isinstance(step, Message | Plan)]

    @property
    def commits(self) -> list[str]:
        return [commit for command in self.each(Command) for commit in command.commits]

    @property
    def paths(self) -> list[str]:
        """The files and folders that the agent looked at or was in, without those it edited."""
        return [*self.visited, *(path for call in self.each(Call) for path in call.paths)]

    @property
    def has_acted(self) -> bool:
        return any(isinstance(step, ACTIONS) for step in self.steps)

    @property
    def conclusion(self) -> str:
        """The message with which the agent ended its work, or "" if it was cut off.

        A short reply to a hook or a notice does not take the place of a longer message before it.
        """
        conclusion = ""
        for text in reversed(list(self._closing_messages())):
            if len(text) >= min(len(conclusion), SUBSTANTIAL_CHARACTERS):
                conclusion = text
        return conclusion

    def _closing_messages(self) -> Iterator[str]:
        """The messages since the last edit that no action followed in their turn, latest first."""
        is_at_end, was_interrupted = True, False
        for step in reversed(self.steps):
            if isinstance(step, Edit):
                return
            if isinstance(step, Pause):
                is_at_end, was_interrupted = True, step.is_interruption
            elif isinstance(step, ACTIONS):
                is_at_end = False
            elif isinstance(step, Message) and is_at_end and not step.is_commentary:
                if not (was_interrupted and _ANNOUNCES.search(step.text[-200:])):
                    yield step.text
                was_interrupted = False


class Transcript(Struct):
    """The exchanges that were read from a file, and how well it was understood."""

    exchanges: list[Exchange] = []
    undone: list[Exchange] = []  # by a rewind
    forked_from: list[str] = []  # the conversations that it says it repeats, the oldest first
    open_tasks: list[str] = []  # of the agent's own to-do list, at the end
    made: float = 0.0  # when its file was, if that is known
    has_user: bool = False  # whether a row of each side was understood
    has_agent: bool = False
    lines: int = 0
    broken_lines: int = 0

    @property
    def whole(self) -> list[Exchange]:
        """All its exchanges in their order, undone or not."""
        return sorted(self.exchanges + self.undone, key=lambda exchange: exchange.offset)

    @property
    def session(self) -> str:
        """Its own conversation. The rows that a fork repeats may name another."""
        return whole[-1].session if (whole := self.whole) else ""


def title_of(plan: str) -> str:
    """A plan's heading, which stands for the request when the plan is handed over."""
    title = _PLAN_TITLE.match(plan.strip())
    return title[1].strip() if title else "The plan"


def keep_private(exchange: Exchange, message: str) -> None:
    """Keep the private passages of what was left out of a message, which the agent has read."""
    for passage in private_passages(message, unclosed=False):
        words = message[passage.start : passage.end]
        if not any(words in remark.text for remark in exchange.said):
            exchange.steps.append(Remark(words))


def edit_of(path: str, old: str, new: str) -> Edit:
    """An edit, with its new text from the first line that differs from the old."""
    before, lines = set(old.split("\n")), new.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip() and line not in before), 0)
    return Edit(path, "\n".join(lines[first:])[:WRITTEN_CHARACTERS])


def command_of(text: str, outcome: Outcome, output: str) -> Command:
    """A command that has ended, with what is worth keeping of its output."""
    error = output.strip() if outcome is Outcome.FAILED else ""
    if len(error) > 2 * ERROR_CHARACTERS:
        error = f"{error[:ERROR_CHARACTERS]}\n…\n{error[-ERROR_CHARACTERS:]}"
    commits = _COMMITTED.findall(output) if "commit" in text else []
    ending = output[-ENDING_CHARACTERS:] if outcome is Outcome.PASSED and may_hide(text) else ""
    return Command(text[:LONGEST_TEXT], outcome, error, tuple(commits), ending)


def may_hide(command: str) -> bool:
    """Whether a command may end with another's exit code than that of its work."""
    return "|" in command or ";" in command
