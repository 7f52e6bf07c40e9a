"""The writers that a user can choose, with what each costs. `helix init` and the page ask."""

from importlib.util import find_spec

from msgspec import Struct

from helix.index.language_models import what_lacks
from helix.store.config import MLX_WRITER, Config, ModelChoice

MLX_WRITER_SIZE = "4.6 GB"
TRIAL_TOKENS = 10_000
USUAL_TOKENS = 5_000  # for a conversation; `docs/measurements.md` has the measurement
TERMS = (
    f"It first takes a trial of about {TRIAL_TOKENS:,} tokens. It gets what was said and the "
    "commands that failed, without code blocks and with secrets masked; "
    "`helix learn --dry-run` shows that."
)


class Offer(Struct, frozen=True):
    name: str  # the value of `learn.writer`
    cost: str
    lack: str = ""  # why this machine cannot run it


def writer_offers(config: Config) -> list[Offer]:
    tokens = (
        f"about {USUAL_TOKENS:,} tokens a conversation, and at most "
        f"{config.learn.daily_tokens:,} a day"
    )
    named = config.learn.model if config.learn.writer in ("none", "mlx") else ""
    local = named or f"{MLX_WRITER}, a download of {MLX_WRITER_SIZE}"
    host = config.llm.url.partition("://")[2].partition("/")[0].rpartition("@")[2]  # no password
    served = config.learn.model or config.llm.model
    return [
        Offer(
            "claude",
            f"your own Claude Code and its quota: {tokens}",
            what_lacks(ModelChoice("claude")),
        ),
        Offer(
            "mlx",
            f"on this machine, with no quota: {local}",
            "" if find_spec("mlx_lm") else what_lacks(ModelChoice("mlx")),  # it may be downloaded
        ),
        Offer(
            "endpoint",
            f"{served} at {host or 'a server of yours'}: {tokens}",
            "" if config.llm.url else "first run `helix config llm.url ADDRESS`",
        ),
        Offer("none", "no model; Helix then learns only from repeats, and from the agent"),
    ]
