from pathlib import Path

import pytest

from helix.entry.kinds import Fix
from helix.index import keys
from helix.inject.errorlog import recent_errors
from helix.inject.fixes.signatures import find_error
from helix.store.journal import drop_commands
from helix.store.lock import hold
from tests.support.agent import Agent, run_job, shown

ERROR = (
    'Traceback (most recent call last):\n  File "/srv/shop/test_cart.py", line 3, in <module>\n'
    "KeyError: 'voucher'"
)


def fixes(reader):
    return [found.entry for found in reader.refresh().labelled(keys.kind_label(Fix))]


def red_green(agent, path="cart.py", error=ERROR):
    agent.fail("pytest -q", error)
    agent.edit(path)
    agent.succeed("pytest -q")


def test_a_fix_comes_back_with_its_error_and_at_no_other_time(agent, reader, call):
    red_green(agent)
    [fix] = fixes(reader)
    later = Agent(reader, "two")
    assert later("session", source="startup") == later.read("cart.py") == ""
    assert later("prompt", prompt="pytest failed with KeyError voucher") == ""
    assert not call("search", query="KeyError voucher").entries
    assert later.fail("pytest", "KeyError: 'price'") == ""
    text = later.fail("make test", ERROR.replace("/srv", "/home/ci").replace("3", "41"))
    assert shown(text) == [fix.id] and "edits to cart.py" in text and "remembered fix" in text


def test_a_day_of_red_and_green_leaves_one_entry_with_the_latest_fix(agent, reader):
    for number in range(5):
        red_green(agent, f"cart{number}.py")
    [fix] = fixes(reader)
    assert fix.text.endswith("edits to cart4.py.")


def test_no_fix_is_kept_without_an_edit_and_a_pass_of_the_same_command(agent, reader, project):
    agent.fail("pytest -q", ERROR)
    agent.edit("cart.py")
    agent("error-context", tool_name="Edit", tool_input={"file_path": f"{project}/cart.py"})
    agent.succeed("pytest -q")
    agent.fail("pytest -q", ERROR)
    agent.edit("cart.py")
    agent.succeed("ruff check")
    agent.succeed("pytest -q | tail -1", "1 failed, 3 passed")
    agent.succeed("pytest -q", f"{ERROR}\n1 failed, 3 passed")
    agent.succeed("pytest -q | grep -c nothing", "0")
    Agent(reader, "two").succeed("pytest -q")
    assert fixes(reader) == []


def test_a_failure_that_a_pipe_hid_is_a_failure(agent, reader):
    agent.succeed("pytest -q 2>&1 | tail -20", f"{ERROR}\n1 failed, 3 passed in 0.2s")
    Path("cart.py").touch()
    agent.use("Bash", command="sed -i 's/a/b/' cart.py")
    agent.succeed("pytest -q | tail -3", "ERROR: provoked on purpose\n4 passed in 0.2s")
    [fix] = fixes(reader)
    assert shown(Agent(reader, "two").succeed("pytest || true", ERROR)) == [fix.id]


def test_a_note_on_the_error_comes_with_it(agent, note):
    wanted = note("'database is locked' from sqlite3 means that the dev server is still running")
    assert shown(agent.fail("make", "sqlite3.OperationalError: database is locked")) == [wanted]


def test_nothing_is_stored_from_helixs_own_text(agent, reader, note, call):
    """H4"""
    note("When the build breaks you see\nValueError: bad voucher\n1 failed", source="a.py")
    for echo in (agent.read("a.py"), call("search", query="voucher", detail="full").text):
        assert "ValueError: bad voucher" in echo
        agent.succeed("./show-log | tail", echo)
        agent.edit("b.py")
        agent.succeed("./show-log | tail")
        red_green(agent, error=echo)
    assert fixes(reader) == []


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


def test_a_hook_leaves_a_fix_to_the_job_and_so_needs_no_lock(agent, reader, monkeypatch):
    with hold(reader.view().store.lock), monkeypatch.context() as patch:
        patch.setattr("tests.support.agent.run_job", lambda *_: None)
        red_green(agent)
    assert recent_errors(reader.home) == [] and not Path(reader.view().store.log).exists()
    run_job(reader, "fixes")
    assert len(fixes(reader)) == 1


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


def fix_by_writing(agent, line, path="cart.py", then=""):
    Path(path).write_text("def total(cart):\n    return cart['voucher']\n")
    agent.fail("pytest -q", ERROR)
    agent.edit(path, "return cart['voucher']", line)
    Path(path).write_text(f"{then}def total(cart):\n    {line}\n")
    agent.succeed("pytest -q")
    return fixes(agent.reader)[0].text


def test_a_fix_quotes_the_line_that_the_last_edit_wrote(agent):
    line = "return cart.get('voucher')"
    assert fix_by_writing(agent, line).endswith(f"cart.py.\nThe last edit wrote: `{line}`")
    assert fix_by_writing(agent, line, then="import os\n").endswith("edits to cart.py.")
    assert fix_by_writing(agent, "pin = 1234", "secrets.py").endswith("edits to secrets.py.")


def test_a_secret_that_an_edit_wrote_reaches_no_file(agent, reader):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    assert "wrote: `return login(" in fix_by_writing(agent, f"return login('{secret}')")
    files = [path for path in Path(reader.home.path).rglob("*") if path.is_file()]
    assert not any(secret.encode() in path.read_bytes() for path in files)


def test_a_new_fix_keeps_what_somebody_wrote_into_the_old_one(agent, reader, call):
    fix_by_writing(agent, "return 0")
    [fix] = fixes(reader)
    call("edit", action="append", id=fix.id, text="Root cause: old carts.")
    red_green(agent, "order.py")
    assert fixes(reader)[0].text.endswith(
        "'\nIt passed after edits to order.py.\nRoot cause: old carts."
    )
    call("edit", action="revise", id=fix.id, text="Migrate the old carts.")
    red_green(agent)
    assert [fix.text for fix in fixes(reader)] == ["Migrate the old carts."]


MISSING = "ModuleNotFoundError: No module named 'requests'"


@pytest.mark.parametrize(
    ("steps", "passing", "cure"),
    [
        (["pip install requests"], "pytest", "after running `pip install requests`."),
        (["uv sync"], "pytest", "after running `uv sync`."),
        ([], "uv add requests && pytest", "after running `uv add requests`."),
        (["pip install requests", "edit"], "pytest", "after running `pip install requests`."),
        (["npm ci", "comment"], "pytest", "after running `npm ci`."),
        (["python try.py", "git status", "edit"], "pytest -x -v", "after edits to utils.py."),
        (["edit"], "pytest --forked", "after edits to utils.py, run as `pytest --forked`."),
        ([], "pytest --forked", "when run as `pytest --forked`."),
        (["prose"], "pytest --forked", "when run as `pytest --forked`."),
        (["uv sync", "edit"], "pytest", None),
        (["uv sync", "rm -r build"], "pytest", None),
        (["comment"], "pytest", None),
        ([], "pytest -v", None),
        (["edit"], "pytest -k add", None),
        (["edit"], "pytest --deselect=a.py", None),
        (["edit"], "pytest other.py", None),
    ],
)
def test_a_fix_names_only_what_can_have_caused_the_pass(agent, reader, steps, passing, cure):
    """T9, T10"""
    agent.fail("pytest", MISSING)
    edits = {"edit": ("a = 1", "a = 2"), "comment": ("a = 1  # one", "# The first\na = 1")}
    edits["prose"] = ("Old words", "New words")
    for step in steps:
        path = "README.md" if step == "prose" else "utils.py"
        agent.edit(path, *edits[step]) if step in edits else agent.succeed(step, "")
    agent.succeed(passing)
    cures = [fix.text.partition("It passed ")[2] for fix in fixes(reader)]
    assert cures == ([cure] if cure else [])


def test_a_null_in_another_file_is_another_error():
    message = "TypeError: Cannot read properties of null (reading 'length')"
    outputs = (f"{message}\n    at main (/app/{name}.js:2:15)" for name in "ab")
    assert len({find_error(each, known_to_fail=True).signature for each in outputs}) == 2
