"""Ask before the language model is downloaded, since it is large and Helix works without it."""

import sys

import click

from helix.cli.config_file import change_setting
from helix.cli.output import errors, notice
from helix.doctor.models import awaits_download
from helix.errors import HelixError
from helix.index import hub
from helix.index.reader import Reader


def offer_language_model(reader: Reader, agreed: bool) -> None:
    """With no terminal to ask at, the answer is no, unless it was `agreed` beforehand."""
    try:
        settings = reader.config.llm
        if not (awaits_download(settings) and (agreed or sys.stdin.isatty())):
            return
        size = f"{hub.language_model_bytes(settings.model) / 1e6:,.0f} MB"
        errors.print(f"The language model {settings.model} is {size}.")
        question = "It only adds headlines to old notes' summaries, and some tags. Download it?"
        if agreed or click.confirm(question, default=False, err=True):
            hub.download_language_model(settings.model)
        elif settings.backend == "auto":
            change_setting(reader.home, "llm.backend", "none", None)
            errors.print("`helix config llm.backend auto` has the doctor ask again.")
    except HelixError as error:  # the checks that follow say what to do
        notice(str(error))
