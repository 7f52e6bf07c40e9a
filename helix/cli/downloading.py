"""Ask before a language model is downloaded, since it is large and Helix works without it."""

import sys

import click

from helix.cli.output import errors, notice
from helix.doctor.models import lacks_model_for_notes
from helix.errors import HelixError
from helix.index import hub
from helix.index.language_models import awaits_download
from helix.index.reader import Reader
from helix.store.config import ModelChoice
from helix.store.config_file import change_setting


def offer_language_models(reader: Reader, agreed: bool) -> None:
    """With no terminal to ask at, the answer is no, unless it was `agreed` beforehand."""
    try:
        offer_writers_model(reader.config.writer, agreed)
        settings = reader.config.llm
        if not (lacks_model_for_notes(settings) and (agreed or sys.stdin.isatty())):
            return
        purpose = "It only adds headlines to old notes' summaries, and some tags."
        if not _download(settings.model, purpose, agreed) and settings.backend == "auto":
            change_setting(reader.home, "llm.backend", "none", None)
            errors.print("`helix config llm.backend auto` has the doctor ask again.")
    except HelixError as error:  # the checks that follow say what to do
        notice(str(error))


def offer_writers_model(writer: ModelChoice, agreed: bool) -> None:
    if awaits_download(writer) and (agreed or sys.stdin.isatty()):
        _download(writer.model, "It turns conversations into lessons.", agreed)


def _download(model: str, purpose: str, agreed: bool) -> bool:
    errors.print(f"The language model {model} is {hub.language_model_bytes(model) / 1e6:,.0f} MB.")
    if is_wanted := agreed or click.confirm(f"{purpose} Download it?", default=False, err=True):
        hub.download_language_model(model)
    return is_wanted
