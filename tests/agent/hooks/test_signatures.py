"""Each file in `outputs` holds what a real tool printed for a small program of ours."""

import tomllib
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Fix
from helix.inject.failures.signatures import find_error
from helix.writer.writer import Writer
from tests.support.agent import Agent, shown

OUTPUTS = sorted((Path(__file__).parent / "outputs").glob("*.toml"))


def remember(reader, output, lines):
    """Store a fix for the error in the last lines of some output."""
    error = find_error("\n".join(output.splitlines()[-lines:]), known_to_fail=True)
    with Writer(reader).changing(reader.view()) as change:
        change.add(Entry("fixes", "The cure", 0, kind=Fix(signature=error.signature)))


def plain(agent, tool, which):
    return agent.fail(tool["command"], tool[which])


def piped(agent, tool, which, count=40):
    output = "\n".join(tool[which].splitlines()[-count:])
    return agent.succeed(f"{tool['command']} 2>&1 | tail -{count}", output)


@pytest.mark.parametrize("path", OUTPUTS, ids=lambda path: path.stem)
@pytest.mark.parametrize("lines", [10_000, 40], ids=["whole", "piped"])
def test_a_fix_comes_for_its_own_error_and_for_no_other(agent, reader, path, lines):
    tool = tomllib.loads(path.read_text())
    remember(reader, tool["first"], lines)
    for number, meeting in enumerate((plain, piped)):
        later = Agent(reader, f"later {number}")
        assert meeting(later, tool, "other") == piped(later, tool, "passing") == ""
        assert len(shown(meeting(later, tool, "again"))) == 1


@pytest.mark.parametrize("name", ["jest", "vitest", "pytest"])
@pytest.mark.parametrize(("first", "second"), [(20, 20), (20, 99), (99, 20)])
def test_a_failure_is_known_by_what_tail_leaves_of_it(agent, reader, name, first, second):
    tool = tomllib.loads(OUTPUTS[0].with_stem(name).read_text())
    remember(reader, tool["first"], first)
    later = Agent(reader, "two")
    assert piped(later, tool, "other", second) == ""
    assert len(shown(piped(later, tool, "again", second))) == 1
