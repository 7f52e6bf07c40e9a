"""Take the agent's words out of the turns in which the user said something private."""

from msgspec import structs

from helix.clients.exchange import Exchange, Message, Plan, Remark, Step
from helix.text.secrets import MASK, has_private_passage


def without_private_replies(exchanges: list[Exchange]) -> list[Exchange]:
    """The exchanges, with no word of the agent's in those that have a private passage.

    The agent may reword a passage in any way, so no masking could make such a reply safe. Plans
    and explanations retell what came before, so later turns keep only their conclusions.
    """
    kept, is_after = [], False
    for exchange in exchanges:
        if is_private(exchange):
            kept.append(_withheld(exchange))
            is_after = True
        else:
            kept.append(_conclusion_alone(exchange) if is_after else exchange)
    return kept


def is_private(exchange: Exchange) -> bool:
    """Whether the user typed a private passage in a turn."""
    return any(has_private_passage(remark.text) for remark in exchange.said)


def _withheld(exchange: Exchange) -> Exchange:
    steps: list[Step] = []
    for step in exchange.steps:
        if isinstance(step, Remark):
            if step.is_typed:
                steps.append(structs.replace(step, question="", command=""))
        elif not isinstance(step, Message | Plan):
            steps.append(step)
    # Edits are work that was done, so such a turn still ends an episode.
    if exchange.conclusion and exchange.edits:
        steps.append(Message(MASK))
    return structs.replace(exchange, steps=steps)


def _conclusion_alone(exchange: Exchange) -> Exchange:
    closing = Message(exchange.conclusion)
    steps = [s for s in exchange.steps if s == closing or not isinstance(s, Message | Plan)]
    return structs.replace(exchange, steps=steps)
