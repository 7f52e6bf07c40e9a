from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Fix
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import find_error
from helix.store.journal import drop_commands
from helix.writer.writer import Writer
from tests.support.agent import Agent, shown
from tests.support.transcripts import Chat, lessons_in

ERROR = (
    'Traceback (most recent call last):\n  File "/srv/shop/test_cart.py", line 3, in <module>\n'
    "KeyError: 'voucher'"
)
MISSING = "ModuleNotFoundError: No module named 'requests'"


def test_a_fix_comes_back_with_its_error_and_at_no_other_time(agent, reader):
    Chat(reader).stumble("pytest -q", MISSING, "uv sync", "pytest -q").feed()
    [fix] = lessons_in(reader)
    assert fix.id not in agent("session", source="startup") + agent("subagent")
    assert fix.id not in agent("prompt", prompt="pytest finds no module named requests")
    assert agent.fail("pytest", MISSING.replace("requests", "yaml")) == ""
    text = agent.fail("make test", f"collecting\nE   {MISSING}")
    assert shown(text) == [fix.id] and "It passed after `uv sync`" in text


def test_a_fix_that_an_earlier_release_stored_comes_even_if_a_pipe_hid_the_failure(agent, reader):
    kind = Fix(signature=find_error(ERROR, known_to_fail=True).signature)
    with Writer(reader).changing(reader.view()) as change:
        fix = change.add(Entry("remembered-fixes", "It passed after edits", 0, kind=kind))
    assert shown(agent.succeed("pytest || true", ERROR.replace("3", "41"))) == [fix.id]


def test_a_lesson_and_a_rule_come_at_their_error_even_from_a_command_that_only_looks(agent, note):
    lesson = note("Quote such paths", lesson="cause", when=["error:No matches, found"])
    rule = note("Tell me when the disk is full", when=["error:no space left"])
    assert agent.fail("ls a", "ls: a: No such file or directory") == ""
    assert shown(agent.fail("ls app/[id]", "zsh: no matches found: app/[id]")) == [lesson]
    assert shown(agent.fail("make", "cc: No space left on device")) == [rule]
    assert shown(Agent(agent.reader, "two").succeed("make", "no space left")) == []


def test_a_note_on_the_error_comes_with_it(agent, note):
    wanted = note("'database is locked' from sqlite3 means that the dev server is still running")
    assert shown(agent.fail("make", "sqlite3.OperationalError: database is locked")) == [wanted]


def test_secrets_in_a_failure_reach_no_file_and_forget_clears_the_rest(agent, reader):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    agent.fail(f"deploy --token {secret}", f"fatal: teapot refused {secret}")

    def kept():
        files = [path for path in Path(reader.home.path).rglob("*") if path.is_file()]
        return b"".join(path.read_bytes() for path in files)

    assert b"teapot" in kept() and secret.encode() not in kept()
    drop_commands(reader.home)
    assert b"teapot" not in kept()
    assert "teapot" not in agent.answer("pre-compact")


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("cc -c\n/a/src/io.c:12:5: error: 'n' undeclared\n1 error", "io.c: error: 'n' undeclared"),
        ("\x1b[31merror[E0308]\x1b[0m: mismatched types", "error[E0308]: mismatched types"),
        ("src/a.ts(3,7): error TS2322: no", "a.ts: error TS2322: no"),
        ("E   TypeError: <Cart at 0x7f3a2c> is odd", "TypeError: <Cart at …> is odd"),
        ("--- FAIL: TestCart (0.02s)\nFAIL", "--- FAIL: TestCart (…)"),
        ("thread 'a' panicked at src/a.rs:2:5:\nempty", "thread 'a' panicked at a.rs:\nempty"),
        ('File "/a/t.py", line 3, in pay\nAssertionError', 'File "t.py", in pay\nAssertionError'),
        ("FAILED tests/a.py::pay - KeyError: 'vat'\n1 failed", "KeyError: 'vat'"),
        ("E   assert 0\nFAILED tests/a.py::pay - assert 0", "FAILED a.py::pay - assert 0"),
        ("F401 `os` is unused\n--> a.py:1:8\nFound 1 error.", "F401 `os` is unused"),
        ("bash: line 1: tsc: command not found", "bash: tsc: command not found"),
        ("starting\n2026-01-02 10:11:12 port 80 is taken", "port 80 is taken"),
    ],
)
def test_an_error_is_named_without_folders_lines_or_addresses(output, text):
    assert find_error(output, known_to_fail=True).text == text


def test_a_built_in_exception_is_no_rare_identifier(agent, note):
    note("The login form answers with status 400, since Werkzeug turns a KeyError into one")
    assert agent.fail("make", "KeyError: 'voucher'") == ""


def test_a_null_in_another_file_is_another_error():
    message = "TypeError: Cannot read properties of null (reading 'length')"
    outputs = (f"{message}\n    at main (/app/{name}.js:2:15)" for name in "ab")
    assert len({find_error(each, known_to_fail=True).signature for each in outputs}) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(eval):1: no matches found: app/[id]/a.tsx", "zsh: no matches found: *.log"),
        ("/bin/bash: line 1: tsc: command not found", "sh: 3: tsc: command not found"),
        ("web:test: error: Missing DB_URL", "\x1b[31merror\x1b[0m: Missing DB_URL"),
        (
            "error: Cannot find module '@shop/core' from '/a/b.ts'",
            "@shop/web test: error: Cannot find module '@shop/core' from '/c/d.ts'",
        ),
    ],
)
def test_a_setup_error_is_the_same_in_another_file_shell_or_task(one, other):
    assert setup_error_in(one).signature == setup_error_in(other).signature


@pytest.mark.parametrize(
    "output",
    [
        "web:test: (pass) flags > throws for unknown flags",
        "22 |     throw new Error('Missing DB_URL')",
        "error: Cannot find module './cart'",
        "Expected: 'unknown option --x'",
        "the server answered that an unknown flag was set",
        "<helix-notes>\nbash: tsc: command not found\n</helix-notes>",
    ],
)
def test_a_test_quoted_code_or_helixs_own_text_is_no_setup_error(output):
    assert setup_error_in(output) is None


@pytest.mark.parametrize(
    "command", ["ls src/app/[slug]/page.tsx", "git add src/app/[slug]/page.tsx"]
)
@pytest.mark.parametrize("quoted", ["no matches found", "zsh: no matches found: app/[id]/route.ts"])
def test_a_note_that_quotes_an_error_comes_whatever_path_it_names(agent, note, command, quoted):
    wanted = note(f'Put routes with brackets in quotes, or the shell says "{quoted}".')
    assert agent.fail("ls a", "ls: a: No such file or directory") == ""
    text = agent.fail(command, "(eval):1: no matches found: src/app/[slug]/page.tsx")
    assert shown(text) == [wanted]
