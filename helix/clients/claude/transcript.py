"""Read a Claude Code transcript as exchanges. Tool results and the client's notices stay behind."""

import re
from typing import BinaryIO

from msgspec import Raw, Struct

from helix.clients.claude.branches import START, Branches
from helix.clients.claude.rows import ContentBlock, Message, Row, text_of
from helix.clients.exchange import (
    LONGEST_TEXT,
    NULL,
    WRITTEN_CHARACTERS,
    Edit,
    Exchange,
    Rows,
    Transcript,
    commits_in,
    decoded,
    edit_of,
    seconds_of,
    with_question,
)
from helix.text.hashing import hash_text
from helix.text.secrets.private import private_passages

EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
ASKING_TOOL = "AskUserQuestion"
BEFORE_THE_START = "00000000-"  # how the id begins that a rewind to the first prompt names
INTERRUPTED = "[Request interrupted"
_BOOKKEEPING = re.compile(r"TodoWrite|Task(?:Create|Update|List)|mcp__\w*helix__\w+")
# A reply to a hook or a notice replaces the conclusion only if it says as much, or this much.
SUBSTANTIAL_CHARACTERS = 400
_ANNOUNCES = re.compile(r"\b(?:let me(?! know)|let's|I'll|I will|going to)\b|[^.!?)`*]\Z", re.I)

# The client's own tags have a hyphen or an underscore, unlike the HTML that people paste.
_TAG = r"[a-z]+(?:[-_][a-z]+)+"
_SENT = r"(?:task|agent|teammate|bash|cross-session)-(?:notification|message)"
_BESIDE = (
    rf"system-reminder|ide_\w+|local-command-\w+|bash-(?:input|std\w+)|[a-z-]{{1,40}}-hook|{_SENT}"
)
_OPENING_BLOCK = re.compile(rf"\s*<({_TAG})[ >].*?</\1>", re.DOTALL)
_INNER_BLOCK = re.compile(rf"(?<!`)<({_BESIDE})[ >].*?(?:</\1>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_PLAN = re.compile(r"Implement the following plan:\s*(?:#+ *(?:Plan: *)?(.*))?")
_NOTICE = re.compile(
    r"\[Request interrupted|This session is being continued|Caveat: The messages below"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error)|Base directory for this skill"
    r"|Unknown (?:skill|slash command)|Continue from where you left off|Tool loaded\."
    rf"|\s*<{_SENT}[ >]"
)
_ATTACHED = re.compile(r"\[(?:Image|Pasted text)(?: #\d+|: )[^\]\n]{0,300}\]")
_REJECTION = re.compile(r"(?:The user doesn't want|Permission).*?the user said:(.*)", re.DOTALL)
_AFTER_REJECTION = "\nNote: The user's next message"


class _Typed(Struct, frozen=True):
    text: str
    is_command: bool = False


class _EditInput(Struct):
    file_path: str = ""
    notebook_path: str = ""
    old_string: str = ""
    new_string: str = ""


class _Command(Struct):
    command: str = ""


class _Place(Struct):
    file_path: str = ""
    path: str = ""
    command: str = ""


class _Answers(Struct):
    answers: dict[str, str] = {}


class _Call(Struct, frozen=True):
    """A tool call, as far as its result needs it."""

    name: str
    input: Raw = NULL
    edit: Edit | None = None
    may_commit: bool = False


def read_transcript(file: BinaryIO) -> Transcript:
    parser = _Parser()
    rows = Rows(file, Row)
    for offset, row in rows:
        parser.take(offset, row)
    found = parser.found
    for place, exchange in enumerate(parser.exchanges):
        (found.undone if parser.branches.is_undone(place) else found.exchanges).append(exchange)
    found.lines, found.broken_lines = rows.lines, rows.broken
    return found


class _Parser:
    """Builds a transcript's exchanges from its rows, in their order."""

    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.branches = Branches()
        self.found = Transcript()
        self._place_of: dict[str, int] = {}  # each row's exchange
        self._calls: dict[str, _Call] = {}  # by id
        self._message_id: str | None = None
        self._concluded = ""  # before a hook or a notice made the agent go on
        self._said_before = ""  # before calls that only keep the books

    def take(self, offset: int, row: Row) -> None:
        if row.is_sidechain:
            self.found.has_user = self.found.has_agent = True
        elif row.type == "last-prompt":
            self._rewound(row)
        elif row.uuid not in self._place_of:
            self._take_new(offset, row)
        if row.uuid:
            # A row that is no turn, such as a hook's, may be the first after a rewind.
            is_turn = row.type in ("user", "assistant")
            parent = None if is_turn else self._place_of.get(row.parent_uuid or "")
            self._place_of.setdefault(
                row.uuid, len(self.exchanges) - 1 if parent is None else parent
            )

    def _rewound(self, row: Row) -> None:
        leaf = (row.explicit and row.leaf_uuid) or ""
        if leaf.startswith(BEFORE_THE_START):
            self.branches.go_back_to(START)
        elif leaf in self._place_of:
            self.branches.go_back_to(self._place_of[leaf])

    def _take_new(self, offset: int, row: Row) -> None:
        if row.type == "user" and row.message:
            self._user(offset, row, row.message)
        elif not self.exchanges:
            self.found.has_agent |= row.type == "assistant"
        elif row.type == "assistant" and row.message:
            self._agent(row, row.message)
        elif row.type == "queue-operation":
            self._queued(row.operation, text_of(row.content))
        elif (attached := row.attachment) and attached.type == "queued_command":
            if attached.command_mode in (None, "prompt"):
                self._queued("enqueue", text_of(attached.prompt))
        elif (attached and attached.hook_event == "Stop") or row.subtype == "stop_hook_summary":
            self._concluded = self.exchanges[-1].conclusion

    def _user(self, offset: int, row: Row, message: Message) -> None:
        texts = [block.text[:LONGEST_TEXT] for block in message.blocks if block.type == "text"]
        results = [block for block in message.blocks if block.type == "tool_result"]
        self.found.has_user |= bool(texts)
        typed = None if row.is_meta or row.is_compact_summary else _typed_in(texts)
        if typed and not results:
            self._begin(offset, row, typed)
        elif self.exchanges:
            for block in results:
                self._result(row, block)
            self._steer(typed.text if typed else "")
            is_interrupted = any(text.startswith(INTERRUPTED) for text in texts)
            if is_interrupted and _ANNOUNCES.search(self.exchanges[-1].conclusion[-200:]):
                self.exchanges[-1].conclusion = self._concluded
            elif texts:
                self._concluded = self.exchanges[-1].conclusion
        if typed:
            self._keep_private("\n".join(block.text for block in message.blocks))

    def _keep_private(self, whole: str) -> None:
        """Keep the private passages of what was left out of a message, which the agent has read."""
        for passage in private_passages(whole, unclosed=False) if self.exchanges else ():
            exchange, words = self.exchanges[-1], whole[passage.start : passage.end]
            if not any(words in said for said in (exchange.prompt, *exchange.steering)):
                exchange.steering.append(words)

    def _begin(self, offset: int, row: Row, typed: _Typed) -> None:
        if (parent := self._place_of.get(row.parent_uuid or "")) is not None:
            self.branches.go_back_to(parent)
        self.branches.add()
        if self.exchanges and typed.text in (queued := self.exchanges[-1].steering):
            queued.remove(typed.text)
        self.found.is_headless = (row.entrypoint or "").startswith("sdk")
        began = seconds_of(row.timestamp)
        exchange = Exchange(
            key=row.uuid or str(hash_text(f"{row.timestamp} {typed.text}")),
            prompt=typed.text,
            offset=offset,
            session=row.session_id or "",
            folder=(row.cwd or "").replace("\0", ""),
            branch=row.git_branch or "",
            began=began,
            ended=began,
            is_command=typed.is_command,
        )
        self.exchanges.append(exchange)
        self._concluded = self._said_before = ""
        self._message_id = None

    def _agent(self, row: Row, message: Message) -> None:
        if message.model == "<synthetic>" or row.is_api_error_message:
            return
        exchange = self.exchanges[-1]
        exchange.ended = seconds_of(row.timestamp) or exchange.ended
        exchange.branch = row.git_branch or exchange.branch
        if row.cwd and row.cwd != exchange.folder and row.cwd not in exchange.paths:
            exchange.paths.append(row.cwd)
        for place, block in enumerate(message.blocks):
            self.found.has_agent |= block.type in ("text", "tool_use")
            if block.type == "tool_use":
                self._call(block)
            elif block.type == "text" and (text := _without_notices(block.text[:LONGEST_TEXT])):
                goes_on = self._message_id is not None and (place or self._message_id == message.id)
                self._say(f"{exchange.conclusion}\n\n{text}" if goes_on else text, message.id or "")

    def _say(self, text: str, message_id: str) -> None:
        before = self._said_before or self._concluded
        if len(text) >= min(len(before), SUBSTANTIAL_CHARACTERS):
            self.exchanges[-1].conclusion = text[:LONGEST_TEXT]
            self._message_id = message_id
        else:
            self.exchanges[-1].conclusion = before

    def _call(self, block: ContentBlock) -> None:
        exchange = self.exchanges[-1]
        exchange.tool_calls += 1
        keeps_books = _BOOKKEEPING.fullmatch(block.name)
        self._said_before = (exchange.conclusion or self._said_before) if keeps_books else ""
        edit = None
        if block.name in EDITING_TOOLS:
            self._concluded = ""
            given = decoded(block.input, _EditInput) or _EditInput()
            if path := given.file_path or given.notebook_path:
                edit = edit_of(path, given.old_string, given.new_string)
                exchange.edits.append(edit)
        elif place := decoded(block.input, _Place):
            exchange.paths += filter(None, (place.file_path, place.path))
            exchange.commands += filter(None, [place.command])
        exchange.conclusion = self._concluded
        self._message_id = None
        may_commit = block.name == "Bash" and b"commit" in bytes(block.input)
        self._calls[block.id] = _Call(block.name, block.input, edit, may_commit)

    def _result(self, row: Row, block: ContentBlock) -> None:
        exchange = self.exchanges[-1]
        # A call that was not read may have been a question. Only the first result counts.
        call = self._calls.get(block.tool_use_id, _Call(ASKING_TOOL))
        self._calls[block.tool_use_id] = _Call(call.name)
        opening = bytes(memoryview(block.content)[:200])
        was_refused = b"The user doesn" in opening
        if was_refused or b"Permission" in opening:
            self._rejected(_rejection_in(text_of(block.content)[:LONGEST_TEXT]), call)
        if call.edit and (block.is_error or was_refused) and call.edit in exchange.edits:
            exchange.edits.remove(call.edit)
        elif call.may_commit:
            exchange.commits += commits_in(text_of(block.content))
        elif call.name == ASKING_TOOL and (given := decoded(row.tool_use_result, _Answers)):
            for question, answer in given.answers.items():
                self._steer(with_question(answer, question)[:LONGEST_TEXT])

    def _rejected(self, reason: str, call: _Call) -> None:
        if reason:
            self._steer(reason)
            given = decoded(call.input, _Command) or _Command()
            self.exchanges[-1].rejected[reason] = given.command[:WRITTEN_CHARACTERS]

    def _queued(self, operation: str | None, content: str) -> None:
        if (typed := _typed_in([content[:LONGEST_TEXT]])) and not typed.text.startswith("/"):
            if operation == "enqueue":
                self._steer(typed.text)
            elif operation == "popAll":  # it was taken back, to be edited
                steering = self.exchanges[-1].steering
                steering[:] = (said for said in steering if said not in content)
        elif typed and operation == "enqueue":
            self._keep_private(content)

    def _steer(self, said: str) -> None:
        if said and said not in (steering := self.exchanges[-1].steering):
            steering.append(said)


def _typed_in(parts: list[str]) -> _Typed | None:
    """The user's words among a message's text blocks, or None if there are none."""
    whole = "\n".join(parts).strip()
    if whole.startswith("<command-") and (name := _COMMAND.search(whole)):
        arguments = _ARGUMENTS.search(whole)
        return _Typed(f"/{name[1]} {arguments[1] if arguments else ''}".strip(), is_command=True)
    if plan := _PLAN.match(whole):  # the agent wrote it, and its title stands for the request
        return _Typed((plan[1] or "The plan").strip(), is_command=True)
    text = "\n".join(filter(None, map(_own_words, parts)))
    return _Typed(text) if text else None


def _rejection_in(tool_result: str) -> str:
    """The reason that the user gave for refusing a tool call."""
    found = _REJECTION.match(tool_result)
    return _own_words(found[1].partition(_AFTER_REJECTION)[0]) if found else ""


def _without_notices(text: str) -> str:
    return _INNER_BLOCK.sub("", text).strip() if "<" in text else text.strip()


def _own_words(text: str) -> str:
    if _NOTICE.match(text):
        return ""
    start = 0
    while block := _OPENING_BLOCK.match(text, start):
        start = block.end()
    text = _without_notices(text[start:])
    return "" if _NOTICE.match(text) else _ATTACHED.sub("", text).strip()
