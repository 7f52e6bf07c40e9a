"""Read a Claude Code transcript as exchanges. Each row goes to the exchange of its parent row."""

from typing import BinaryIO

from helix.clients.claude import calls, rows
from helix.clients.claude.branches import START, Branches
from helix.clients.claude.calls import OpenCall
from helix.clients.claude.rows import ContentBlock, Row, text_of
from helix.clients.claude.tasks import TaskList
from helix.clients.claude.typed import INTERRUPTED, Prompt, prompt_in, without_notices
from helix.clients.exchange import (
    LONGEST_TEXT,
    Exchange,
    Message,
    Pause,
    Plan,
    Remark,
    Speaker,
    Step,
    Transcript,
    keep_private,
)
from helix.clients.lines import Rows, may_be_private, seconds_of
from helix.limits import MIB
from helix.text.hashing import hash_text

NO_LEAF = "00000000-"  # how the id begins that the mark of a rewind names
PLANNING_BYTES = 64 * MIB


def read_transcript(file: BinaryIO) -> Transcript:
    parser = _Parser()
    lines = Rows(file, Row)
    for offset, row in lines:
        parser.take(offset, row)
    found, threads = parser.found, parser.branches.threads()
    for place, exchange in enumerate(parser.exchanges):
        exchange.thread = threads.get(place, 0)
        (found.exchanges if place in threads else found.undone).append(exchange)
    found.lines, found.broken_lines = lines.lines, lines.broken
    found.open_tasks = list(filter(None, parser.tasks.open.values()))
    return found


class _Parser:
    """Builds a transcript's exchanges from its rows, in their order."""

    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.branches = Branches()
        self.found = Transcript()
        self.tasks = TaskList()
        self._place = START  # of the exchange that the row at hand belongs to
        self._place_of: dict[str, int] = {}  # by the ids of rows
        self._passed_over: list[int] = []  # by the last prompt: a rewind's mark may yet follow it
        self._calls: dict[str, OpenCall] = {}  # by id
        self._queue: dict[str, Exchange] = {}  # each text that waits, and where it stands meanwhile
        self._scheduled: set[str] = set()  # the prompts that the agent gave to timers
        self._message_id: str | None = None

    @property
    def _exchange(self) -> Exchange:
        return self.exchanges[self._place]

    def take(self, offset: int, row: Row) -> None:
        if row.is_sidechain:
            self.found.has_user = self.found.has_agent = True
        elif row.type == "last-prompt":
            self._rewound((row.explicit and row.leaf_uuid) or "")
        elif row.uuid not in self._place_of:
            self._place = self._place_of.get(row.parent, self._place)
            self._take_new(offset, row)
        if row.uuid:
            self._place_of.setdefault(row.uuid, self._place)

    def _rewound(self, leaf: str) -> None:
        """Follow a rewind's mark. The client writes one with no leaf just after the next prompt."""
        if leaf.startswith(NO_LEAF) and (self._passed_over or self._is_unanswered()):
            self.branches.undo(self._passed_over)
        elif leaf.startswith(NO_LEAF) or leaf in self._place_of:
            self._place = self._place_of.get(leaf, START)
            self.branches.take_up(self._place)
            self.branches.undo(self.branches.following(self._place))
        else:
            return
        self._passed_over = []

    def _is_unanswered(self) -> bool:
        return self._place != START and not self._exchange.steps

    def _take_new(self, offset: int, row: Row) -> None:
        attached = row.attachment or rows.Attachment()
        if row.type == "user" and row.message:
            self._user(offset, row, row.message)
        elif self._place == START:
            self.found.has_agent |= row.type == "assistant"
        elif row.type == "assistant" and row.message:
            self._agent(row, row.message)
        elif row.type == "queue-operation":
            self._queued(row.operation, text_of(row.content))
        elif attached.type == "queued_command":
            self._unqueue(prompt_in([content := text_of(attached.prompt)[:LONGEST_TEXT]]))
            if attached.is_typed:
                self._queued("enqueue", content)
        elif attached.hook_event == "Stop" or row.subtype in ("stop_hook_summary", "turn_duration"):
            self._exchange.steps.append(Pause())

    def _user(self, offset: int, row: Row, message: rows.Message) -> None:
        texts = [block.text[:LONGEST_TEXT] for block in message.blocks if block.type == "text"]
        results = [block for block in message.blocks if block.type == "tool_result"]
        self.found.has_user |= bool(texts)
        prompt = None if row.is_compact_summary else prompt_in(texts)
        speaker = row.speaker(was_queued=self._unqueue(prompt))
        if prompt and prompt.plan:
            speaker = self._approver(speaker)
        elif speaker is Speaker.CLIENT:
            prompt = None
        if prompt and not results:
            self._begin(offset, row, prompt, speaker)
        elif self._place != START:
            for block in results:
                self._result(row, block)
            if prompt:
                self._add(Remark(prompt.text))
            elif texts:
                self._exchange.steps.append(Pause(any(t.startswith(INTERRUPTED) for t in texts)))
        if prompt and self._place != START:
            keep_private(self._exchange, "\n".join(block.text for block in message.blocks))

    def _approver(self, sender: Speaker) -> Speaker:
        """Who approved a plan that the client or an editor hands over, with no origin of theirs."""
        follows_a_person = self._place != START and self._exchange.speaker is Speaker.PERSON
        return Speaker.PERSON if sender is Speaker.CLIENT or follows_a_person else sender

    def _begin(self, offset: int, row: Row, prompt: Prompt, speaker: Speaker) -> None:
        self._branch_off(row)
        began = seconds_of(row.timestamp)
        exchange = Exchange(
            key=row.uuid or str(hash_text(f"{row.timestamp} {prompt.text}")),
            prompt=prompt.text,
            offset=offset,
            session=row.session_id or "",
            folder=(row.cwd or "").replace("\0", ""),
            branch=row.git_branch or "",
            began=began,
            ended=began,
            speaker=speaker,
            is_command=prompt.is_command,
        )
        # A plan may reword a private passage of the conversation that made it.
        if prompt.plan and not may_be_private(prompt.planned_in, PLANNING_BYTES):
            exchange.steps.append(Plan(prompt.plan))
        self.exchanges.append(exchange)

    def _branch_off(self, row: Row) -> None:
        """Place a new exchange after its parent, which others may follow already.

        A client that marks its rewinds leaves those to another terminal. For an older one, they
        count as undone unless they go on.
        """
        others = self.branches.following(self._place)
        has_concluded = any(self.exchanges[place].conclusion for place in others)
        if not (row.marks_rewinds and has_concluded):
            self.branches.undo(others)
        # A prompt with no parent is the first again, if a rewind's mark follows it.
        self._passed_over = others if row.parent else self.branches.following(START)
        self._place = self.branches.add(self._place)

    def _agent(self, row: Row, message: rows.Message) -> None:
        if message.model == "<synthetic>" or row.is_api_error_message:
            return
        self.branches.take_up(self._place)
        exchange = self._exchange
        exchange.ended = seconds_of(row.timestamp) or exchange.ended
        exchange.branch = row.git_branch or exchange.branch
        if row.cwd and row.cwd != exchange.folder and row.cwd not in exchange.visited:
            exchange.visited.append(row.cwd)
        goes_on = message.id is not None and message.id == self._message_id
        self._message_id = message.id
        for block in message.blocks:
            self.found.has_agent |= block.type in ("text", "tool_use")
            if block.type == "tool_use":
                step = calls.step_of(block)
                self.tasks.take(block)
                self._scheduled.update(calls.scheduled_by(block))
                exchange.steps += [step] if step else []
                self._calls[block.id] = OpenCall(block.name, exchange, step)
            elif block.type == "text" and (text := without_notices(block.text[:LONGEST_TEXT])):
                _say(exchange.steps, text, goes_on)
                goes_on = True

    def _result(self, row: Row, block: ContentBlock) -> None:
        # A call that was not read may have been a question.
        unread = OpenCall(calls.ASKING_TOOL, self._exchange, None)
        call = self._calls.get(block.tool_use_id, unread)
        self._calls[block.tool_use_id] = OpenCall("", call.exchange, None)
        if call.step:
            place = call.exchange.place_of(call.step)
            call.exchange.steps[place] = calls.ended(call.step, block, row.tool_use_result)
        for reply in calls.replies(call, block, row.tool_use_result):
            self._add(reply)

    def _queued(self, operation: str | None, content: str) -> None:
        prompt = prompt_in([content[:LONGEST_TEXT]])
        if operation == "popAll":  # they were taken back, to be edited
            for text in [text for text in self._queue if text in content]:
                self._unqueue(Prompt(text))
        elif prompt and operation == "enqueue":
            self._unqueue(prompt)
            self._queue[prompt.text] = self._exchange
            # What comes while the agent rests gets a row of its own, which says who sent it.
            is_at_rest = self._exchange.steps[-1:] == [Pause()]
            is_command = prompt.is_command or prompt.text.startswith("/")
            if not (is_at_rest or is_command or content in self._scheduled):
                self._add(Remark(prompt.text))
            keep_private(self._exchange, content)

    def _unqueue(self, prompt: Prompt | None) -> bool:
        """Take back what was queued, now that a row says who sent it and where it belongs."""
        if not (prompt and (exchange := self._queue.pop(prompt.text, None))):
            return False
        exchange.steps[:] = (step for step in exchange.steps if step != Remark(prompt.text))
        return True

    def _add(self, step: Step) -> None:
        if step not in self._exchange.steps:
            self._exchange.steps.append(step)


def _say(steps: list[Step], text: str, goes_on: bool) -> None:
    """Add a message. One that comes in several blocks is joined."""
    if goes_on and steps and isinstance(last := steps[-1], Message):
        steps[-1] = Message(f"{last.text}\n\n{text}"[:LONGEST_TEXT])
    else:
        steps.append(Message(text))
