import contextlib
import json
import os
import pty
import subprocess

import pytest
from click.testing import CliRunner

from helix.cli.app import app
from tests.support.processes import HELIX, helix, ids_in


def invoke(*words, stdin=None):
    return CliRunner().invoke(app, words, input=stdin, prog_name="helix", catch_exceptions=False)


def out(*words, stdin=None):
    result = invoke(*words, stdin=stdin)
    assert result.exit_code == 0, result.output
    return result.stdout


def entries(*words):
    return json.loads(out(*words, "--json"))["entries"]


def on_a_terminal(*words, **environment):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "NO_COLOR": ""} | environment
    with (
        subprocess.Popen([HELIX, *words], stdout=theirs, env=environment),
        open(ours, "rb") as file,
    ):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the terminal was closed
            while chunk := file.read1():
                shown += chunk
    return shown.decode()


def test_words_and_options_are_the_tools_arguments():
    out("store", "Refunds", "round down", "--topic", "pay", "--tags", "a,b", "--tags", "c")
    [entry] = entries("search", "refunds", "round", "--mode", "and", "--limit", "1")
    assert (entry["text"], entry["topic"], entry["tags"]) == ("Refunds round down", "pay", [*"abc"])
    assert entries("search", "--queries", "zebra, refunds", "--mode", "or") == [entry]
    for name in ("pay", "pay:0", "pay[0]", entry["id"], f"#{entry['id']}"):
        assert entries("read", name) == [entry]
    assert entry["id"] in out("brief", "pay")
    assert entry["id"] in out("topics", "entries", "pay", "--match-str", "round")


def test_edit_takes_its_target_and_value_as_words():
    [entry_id] = ids_in(out("store", "one", "--topic", "a"))
    out("edit", "revise", entry_id, "two", "words")
    out("edit", "append", "a:0", stdin="three\n")
    out("edit", "tag", "--id", entry_id, "x", "y")
    out("edit", "rename", "a", "b")
    out("edit", "move", "b", "global")
    out("edit", "delete", entry_id)
    out("edit", "restore", entry_id)
    [entry] = entries("read", "b")
    assert (entry["text"], entry["tags"], entry["scope"]) == ("two words\nthree", [*"xy"], "global")


def test_text_and_json_come_from_stdin(tmp_path):
    folder = ("--dir", str(tmp_path / "kb"))
    assert helix("store", *folder, input="\ufeffone\r\ntwo\n").stdout.startswith("stored in")
    out("batch", *folder, stdin='{"text": "three"}\n\n{"text": "four"}\n')
    out("batch", *folder, stdin='[{"text": "five"}]')
    export = '{"general": [{"ts": 29000000, "body": "%s"}]}'
    out("topics", "import", *folder, stdin=export % "six")
    out("topics", "import", *folder, "--data", export % "seven")
    texts = [entry["text"] for entry in entries("read", "general", *folder)]
    assert texts == ["one\ntwo", "three", "four", "five", "six", "seven"]


def test_a_huge_entry_is_printed_whole():
    [entry_id] = ids_in(out("store", stdin="word\n" * 50_000 + "the end"))
    printed = out("read", "--id", entry_id)
    assert (printed.count("word"), printed[-8:]) == (50_000, "the end\n")


def test_a_terminal_that_lacks_a_letter_gets_a_question_mark():
    out("store", "Größe 日本")
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert helix("read", "general", env=latin, encoding="latin-1").stdout.endswith("Größe ??\n")


def test_notices_go_to_stderr():
    result = invoke("store", "postgres://app:swordfish@db")
    assert (result.stdout.count("\n"), result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("masked before storing: password ×1 (line 1, after ")


def test_a_terminal_gets_tables_and_colour_but_no_escape_from_an_entry():
    out("store", "\x1b]0;title\x07 [bold]fox[/bold] :smile:", "--topic", "a")
    search = on_a_terminal("search", "fox", "--mode", "or")
    for shown in (search, on_a_terminal("read", "a")):
        assert "\x1b[36m" in shown or ";36m" in shown
        assert "\ufffd]0;title\ufffd [bold]fox[/bold] :smile:" in shown
    assert "───" in search
    plain = on_a_terminal("topics", "recent", NO_COLOR="1")
    assert "fox" in plain
    assert "36m" not in plain
    assert "───" in on_a_terminal("topics")
    assert "\x1b" not in out("read", "a")


@pytest.mark.parametrize(
    ("words", "stdin", "code", "cause"),
    [
        (["serach", "x"], None, 2, 'the nearest is "search"'),
        (["--verbose"], None, 2, "--verbose"),
        (["search", "--limt", "3"], None, 2, "--limit"),
        (["search", "--limit"], None, 2, "requires an argument"),
        (["store", "x", "--text", "y"], None, 2, "--text is given as a word too"),
        (["edit", "delete", "a", "ghp_" + "a1" * 18], None, 2, "'[masked]' is one word too many"),
        (["search", "x", "--limit", "many"], None, 1, '"limit" is "many"'),
        (["store"], "", 1, '"text" is missing'),
        (["store"], b"caf\xe9", 1, "not UTF-8"),
        (["batch"], '{"text": ', 1, "an object on each line"),
        (["batch", "missing.json"], None, 1, "missing.json"),
        (["edit"], None, 1, '"action" is missing'),
    ],
)
def test_an_error_is_one_line(words, stdin, code, cause):
    result = invoke(*words, stdin=stdin)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert cause in result.stderr
