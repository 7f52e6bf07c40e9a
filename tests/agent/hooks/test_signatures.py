"""Each file in `outputs` holds what a real tool printed for a small program of ours."""

import tomllib
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Fix
from helix.inject.failures.signatures import find_error
from helix.text.hashing import hash_text
from helix.writer.writer import Writer
from tests.support.agent import Agent, shown
from tests.support.transcripts import Chat, lessons_in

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


VERDICTS = [
    'error: script "test" exited with code 1',
    "make: *** [Makefile:3: test] Error 1",
    " ELIFECYCLE  Command failed with exit code 1.",
    "npm ERR! code 1\nnpm ERR! path /srv/shop\nnpm ERR! command failed\nnpm ERR! command sh -c ci",
    "error: could not compile `app` due to 1 previous error",
    "ERROR  run failed: command exited (1)",
    "FAIL",
    "FAIL\texample.com/shop\t0.01s",
    "Found 1 error.",
    "BUILD FAILED in 3s",
    "error Command failed with exit code 1.\ninfo Visit https://yarnpkg.com/cli for documentation.",
    "[lint] ERROR task failed",
    "error: Recipe `test` failed on line 3 with exit code 1",
    "ninja: build stopped: subcommand failed.",
    "Error: Command failed: node check.js",
    "ERROR: the nightly pipeline has failed",
    "[ERROR] COMPILATION ERROR :",
    "10:11:12 build failed",
    "Abgebrochen, siehe oben",
]
CAUSES = [
    ("the schema is older than the client", "two routes share one name"),
    ("What went wrong:\n> No route to the mirror", "What went wrong:\n> Two modules clash"),
    ("totals differ\n3 != 4", "totals differ\n5 != 6"),
    ("check failed (the schema is old)", "check failed (two routes clash)"),
    ("Loading the theme gave nothing", "Parsing gave up at the second brace"),
    ("fixtures are missing\nsee the handbook", "the seed is missing\nsee the handbook"),
    ("die Datenbank schläft\nsee the handbook", "der Port ist belegt\nsee the handbook"),
]


def signature(output):
    return find_error(output, known_to_fail=True).signature


def store_fix(reader, signature):
    with Writer(reader).changing(reader.view()) as change:
        return change.add(Entry("fixes", "The cure", 0, kind=Fix(signature=signature))).id


@pytest.mark.parametrize("verdict", VERDICTS)
def test_two_failures_that_end_in_one_verdict_do_not_share_a_fix(agent, reader, verdict):
    first, second = (f"$ node check.js\n{cause}\n{verdict}" for cause in CAUSES[0])
    Chat(reader).stumble("bun run test", first, "bun install", "bun run test").feed()
    [fix] = lessons_in(reader)
    assert agent.fail("bun run test", second) == ""
    assert shown(agent.fail("bun run test", first)) == [fix.id]


@pytest.mark.parametrize("verdict", VERDICTS)
@pytest.mark.parametrize(("one", "other"), CAUSES)
def test_causes_in_any_wording_tell_failures_apart(verdict, one, other):
    assert signature(f"{one}\n{verdict}") != signature(f"{other}\n{verdict}")


@pytest.mark.parametrize("verdict", VERDICTS)
def test_progress_and_tallies_do_not_make_a_failure_another(verdict):
    cause = CAUSES[0][0]
    before = f"Compiling cart\n✓ adds tax (3ms)\n{cause}\n3 passed\n{verdict}"
    after = f"Compiling mail\nnpm warn old lockfile\n{cause}\n4 passed\n{verdict}"
    assert signature(before) == signature(after)


def test_a_verdict_alone_names_no_error():
    assert find_error(f"$ node check.js\n{VERDICTS[0]}", known_to_fail=True) is None


def test_an_error_is_the_same_below_a_wrappers_verdict():
    assert signature(f"{VERDICTS[0]}\nKeyError: 'vat'") == signature("KeyError: 'vat'")


@pytest.mark.parametrize(
    "line",
    [
        "error: failed to open the ledger",
        "fatal: Authentication failed",
        "ERROR: relation orders does not exist",
        "the ledger is asleep",
    ],
)
def test_a_fix_that_an_earlier_release_stored_under_a_real_error_line_still_comes(
    agent, reader, line
):
    fix = store_fix(reader, f"{hash_text(line):016x}")
    assert shown(agent.fail("make", f"ledger 2.1\n{line}")) == [fix]


def test_a_fix_that_an_earlier_release_stored_under_a_verdict_stays_silent(agent, reader):
    store_fix(reader, f"{hash_text('npm ERR! code 1'):016x}")
    assert agent.fail("npm test", "two routes share one name\nnpm ERR! code 1") == ""
