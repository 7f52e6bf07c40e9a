"""The one question by which `helix init` offers a writer, with what each would cost."""

import sys

import click

from helix.cli.downloading import offer_writers_model
from helix.cli.learn import unread_digests
from helix.cli.output import errors, notice
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.store.config_file import change_setting, is_set
from helix.store.daemon import ensure_daemon
from helix.store.reading_list import ReadingList
from helix.text.formatting import plural
from pipelines.learn.offers import TERMS, writer_offers


def offer_writer(reader: Reader, may_ask: bool) -> None:
    """Ask which writer to use, if a person is there and has never said. Any answer is kept."""
    config = reader.config
    is_open = may_ask and sys.stdin.isatty() and not is_set(reader.home, "learn.writer")
    if not (config.capture.enabled and (is_open or config.learn.writer != "none")):
        return
    digests = list(unread_digests(reader))
    conversations = {each.conversation for each in digests}
    waiting = (
        f"this project's {plural(len(conversations), 'unread conversation')}, about "
        f"{plural(sum(each.tokens for each in digests), 'token')}"
    )
    if is_open and not _choose(reader, f", starting with {waiting}" if digests else ""):
        return
    if digests:
        ReadingList(reader.view().store).queue(conversations)
        ensure_daemon(reader.home)
        errors.print(f"The writer reads {waiting}, in the background. `helix learn` does so now.")


def _choose(reader: Reader, backlog: str) -> bool:
    """Ask, and save the answer. False if that is none, or nothing could be offered."""
    offers = {each.name: each.cost for each in writer_offers(reader.config) if not each.lack}
    if len(offers) == 1:  # no writer at all is always on offer
        errors.print(
            "\nWith `claude`, mlx-lm or llm.url, a model could learn more: see learn.writer."
        )
        return False
    errors.print(
        f"\nA language model can read each conversation once and write down its lessons{backlog}. "
        f"{TERMS}"
    )
    for name, cost in offers.items():
        errors.print(f"  {name:<9} {cost}")
    choices = click.Choice(list(offers), case_sensitive=False)
    choice = click.prompt("Which writer?", "none", type=choices, err=True)
    change_setting(reader.home, "learn.writer", choice)
    try:
        offer_writers_model(reader.refresh().config.writer, agreed=True)
    except HelixError as error:
        notice(f"{error}; `helix doctor --download` tries again")
    return bool(choice != "none")
