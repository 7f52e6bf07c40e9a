"""Build exchanges from a rollout's rows.

What the user typed is taken from its events. Its messages in the user's role hold notices too.
"""

import re

from helix.clients.answers import remark_of
from helix.clients.codex.calls import Calls
from helix.clients.codex.rollouts import origin_of
from helix.clients.codex.rows import Item, Payload, Row, Session, text_of
from helix.clients.codex.speakers import TURN_STARTS, Speakers
from helix.clients.codex.typed import GO_AHEAD, Prompt, agents_words, plan_in, prompt_in
from helix.clients.exchange import (
    LONGEST_TEXT,
    Exchange,
    Message,
    Pause,
    Plan,
    Remark,
    Speaker,
    Transcript,
    keep_private,
    title_of,
)
from helix.clients.lines import seconds_of
from helix.text.hashing import hash_text

_TURN_ENDS = ("task_complete", "turn_complete", "turn_aborted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_ACCEPTS = re.compile(
    r"(?:(?:yes|ok|okay|lgtm|approved|looks good|please|go ahead|proceed|do it"
    r"|implement(?: it| th(?:e|is) plan)?)\b[\s,.!]*)+",
    re.IGNORECASE,
)


class Parser:
    """Takes a conversation's rows in their order, from one rollout or from several."""

    def __init__(self) -> None:
        self.found = Transcript()
        self._calls = Calls()
        self._proposal: tuple[Exchange, str] | None = None  # a plan that waits for the user
        self.begin_rollout(Session(""))

    def begin_rollout(self, session: Session) -> None:
        self._session = session
        self._speakers = Speakers(session)
        self._folder = session.cwd  # a rollout can be resumed in another
        self._is_in_turn = False  # one that has its prompt
        self._last_said = Prompt()

    def take(self, offset: int, row: Row) -> None:
        own_from = self._session.subagent_history_start_ordinal or 0
        if row.ordinal is not None and row.ordinal < own_from:
            return
        if row.type == "turn_context":
            self._folder = row.payload.cwd or self._folder
        elif row.type == "event_msg":
            self._event(offset, row, row.payload)
        elif row.type == "response_item":
            self._response(offset, row, row.payload)

    def _event(self, offset: int, row: Row, event: Payload) -> None:
        exchanges = self.found.exchanges
        if event.type == "user_message":
            self._said(offset, row, text_of(event.message))
        elif event.type in TURN_STARTS:
            self._is_in_turn, self._last_said = False, Prompt()
            self._speakers.begin_turn(event.turn_attribution)
        elif event.type in _TURN_ENDS:
            self._is_in_turn, self._last_said = False, Prompt()
            if exchanges:
                exchanges[-1].steps.append(Pause(event.type == "turn_aborted"))
        elif event.type == "thread_rolled_back" and event.num_turns > 0:
            self.found.undone += exchanges[-event.num_turns :]
            del exchanges[-event.num_turns :]
        else:
            self._completed(offset, row, event.item or event)

    def _completed(self, offset: int, row: Row, item: Item) -> None:
        exchanges = self.found.exchanges
        if item.type == "UserMessage":
            self._said(offset, row, text_of(item.content), item.id or "")
        elif exchanges and item.type in ("CommandExecution", "exec_command_end"):
            self._calls.command_ended(exchanges[-1], item)
        elif exchanges and item.type in ("FileChange", "patch_apply_end"):
            self._calls.patch_ended(exchanges[-1], item)

    def _response(self, offset: int, row: Row, item: Payload) -> None:
        if item.type.endswith("_output") and item.call_id:
            self._calls.take_output(item)
        elif item.type.endswith("_output"):  # no call asked for it, as with a timer's text
            self._woken(offset, row, text_of(item.output))
        elif item.type == "agent_message":  # from another agent
            self._woken(offset, row, text_of(item.content))
        elif item.role == "assistant" or item.type in _CALLS:
            self._woken(offset, row, "")
            self.found.has_agent = True
            if self.found.exchanges:
                self._agent(self.found.exchanges[-1], row, item)

    def _agent(self, exchange: Exchange, row: Row, item: Payload) -> None:
        exchange.ended = seconds_of(row.timestamp) or exchange.ended
        if item.type in _CALLS:
            self._calls.begin(exchange, item)
        elif text := agents_words(message := text_of(item.content)):
            exchange.steps.append(Message(text, is_commentary=item.phase == "commentary"))
            if plan := plan_in(message):
                self._proposal = exchange, plan

    def _woken(self, offset: int, row: Row, text: str) -> None:
        """Begin the exchange of a timer's or a model's turn, which needs no message of a user's."""
        speaker = prompt_in(text).speaker or self._speakers.current
        if not self._is_in_turn and not speaker.is_user:
            self.found.has_user = True
            self._begin(offset, row, text[:LONGEST_TEXT], speaker)

    def _said(self, offset: int, row: Row, message: str, key: str = "") -> None:
        self.found.has_user = True
        prompt, exchanges = prompt_in(message), self.found.exchanges
        if prompt.text and prompt == self._last_said:  # some versions write both kinds of event
            return
        self._last_said = prompt
        speaker = prompt.speaker or self._speakers.current
        if self._is_in_turn and speaker is Speaker.CLIENT and not prompt.speaker:
            speaker = Speaker.PERSON  # who breaks into a timer's turn
        is_at_work = self._is_in_turn and exchanges and not exchanges[-1].conclusion
        if prompt.text and is_at_work and exchanges[-1].is_users:
            if speaker.is_user:
                exchanges[-1].steps.append(Remark(prompt.text))
        elif prompt.text:
            self._approve(prompt, self._begin(offset, row, prompt.text, speaker, key))
        if exchanges and speaker.is_user:
            answered = (each for each in prompt.answers if each.answer)
            offered = self._calls.offered
            exchanges[-1].steps += (remark_of(a.answer, a.question, offered) for a in answered)
            keep_private(exchanges[-1], message)

    def _begin(self, offset: int, row: Row, text: str, speaker: Speaker, key: str = "") -> Exchange:
        session, began = self._session, seconds_of(row.timestamp)
        exchange = Exchange(
            key=key or str(hash_text(f"{row.timestamp} {text}")),
            prompt=text,
            offset=offset,
            session=session.id,
            folder=self._folder.replace("\0", ""),
            branch=(session.git and session.git.branch) or "",
            origin=origin_of(session) if self._folder == session.cwd else None,
            began=began,
            ended=began,
            speaker=speaker,
        )
        self.found.exchanges.append(exchange)
        self._is_in_turn = True
        return exchange

    def _approve(self, prompt: Prompt, exchange: Exchange) -> None:
        """Add a plan that this prompt accepts to the exchange that proposed it."""
        if not exchange.is_users:
            return
        if self._proposal:
            planning, plan = self._proposal
            is_reply = any(each is planning for each in self.found.exchanges[-2:])
            if prompt.text == GO_AHEAD or (is_reply and _ACCEPTS.fullmatch(prompt.text[:100])):
                planning.steps.append(Plan(prompt.plan or plan))
                self._proposal = None
        elif prompt.plan:  # from another conversation, so its title stands for the request
            exchange.prompt, exchange.is_command = title_of(prompt.plan), True
            exchange.steps.append(Plan(prompt.plan))
