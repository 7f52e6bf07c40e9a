import re
import shlex
from pathlib import Path

import pytest

from tests.support.agent import Agent
from tests.support.processes import BIN, ids_in, run
from tests.support.transcripts import Chat

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[0].read_text(), re.DOTALL)


def test_the_readmes_lesson_is_learned_and_told_as_it_shows(reader):
    for _ in range(2):
        error = "ModuleNotFoundError: No module named 'shop'"
        Chat(reader).stumble("pytest -q", error, "uv run pytest -q").feed()
    [told] = blocks("text")
    assert told.strip() in Agent(reader.refresh())("session", source="startup")

    ids = {}  # the README's, each with the one that this run has in its place
    examples = [
        each.split("\n", 1) for block in blocks("console") for each in block.split("$ ")[1:]
    ]
    assert examples
    for command, shown in examples:
        program, *arguments = (ids.get(word, word) for word in shlex.split(command))
        printed = run(BIN / program, *arguments).stdout
        ids.update(zip(ids_in(shown), ids_in(printed), strict=True))
        assert printed == re.sub(r"(?<=#)\w{8}", lambda found: ids[found[0]], shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
