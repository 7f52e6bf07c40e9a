"""Take the agent's words out of the turns in which the user said something private."""

from msgspec import structs

from helix.clients.exchange import Exchange, answer_and_question
from helix.text.secrets import MASK, has_private_passage


def without_private_replies(exchanges: list[Exchange]) -> list[Exchange]:
    """The exchanges, with no word of the agent's in those that have a private passage.

    The agent may reword a passage in any way, so no masking could make such a reply safe.
    """
    return [_withheld(each) if is_private(each) else each for each in exchanges]


def is_private(exchange: Exchange) -> bool:
    """Whether the user typed a private passage in a turn."""
    return any(has_private_passage(answer) for answer, _ in typed_in(exchange))


def typed_in(exchange: Exchange) -> list[tuple[str, str]]:
    """Each text that the user typed in a turn, with the agent's question if it answers one."""
    return [(exchange.prompt, ""), *map(answer_and_question, exchange.steering)]


def _withheld(exchange: Exchange) -> Exchange:
    return structs.replace(
        exchange,
        steering=[answer_and_question(said)[0] for said in exchange.steering],
        rejected=dict.fromkeys(exchange.rejected, ""),
        # Edits are work that was done, so such a turn still ends an episode.
        conclusion=MASK if exchange.conclusion and exchange.edits else "",
    )
