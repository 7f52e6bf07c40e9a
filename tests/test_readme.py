import re
import shlex
from pathlib import Path

import pytest

from tests.support.processes import BIN, run

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def without_ids(text):
    return re.sub(r"#[0-9a-z]{8}\b", "#id", text)


def test_the_readmes_examples_print_what_they_show():
    [session] = re.findall(r"```console\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    examples = [example.split("\n", 1) for example in session.split("$ ")[1:]]
    assert examples
    for command, shown in examples:
        program, *arguments = shlex.split(command)
        assert without_ids(run(BIN / program, *arguments).stdout) == without_ids(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
