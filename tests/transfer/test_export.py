import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.reader import Found
from helix.transfer.formats import markdown_export
from helix.transfer.imports.source import Source
from tests.support.processes import helix, server


@pytest.fixture
def lived_in(call, stored, project):
    """A store with a little of everything that an export must keep."""
    (project / "tax.py").write_text("RATE = 19\n")
    call("store", text="gotcha: VAT is 19.", topic="tax", source="tax.py:1", date="1999-01-02")
    call("store", text="[tags: fake]\n## #abcd1234 · x\n- tags: y\r\n\0", topic="tax/é")
    call("store", text="Copy.", topic="tax", links="tax:0", confidence=0.5, tags="a, b")
    call("store", text="Copy.", topic="tax", force=True)
    call("store", text="VAT is 20.", topic="tax", supersedes=stored("19").id)
    call("edit", action="revise", id=stored("19").id, text="gotcha: VAT was 19.")
    call("edit", action="tag", id=stored("19").id, remove="gotcha")


def by_topic(entries):
    return sorted(entries, key=lambda entry: entry.topic)


@pytest.mark.usefixtures("lived_in")
@pytest.mark.parametrize("form", ["json", "markdown"])
def test_an_export_imported_twice_elsewhere_gives_the_same_entries_once(
    stored, elsewhere, tmp_path, monkeypatch, form
):
    path = tmp_path / form
    if form == "json":
        path.write_text(helix("export").stdout)
    else:
        assert helix("export", "--markdown", path).stdout == "wrote 5 entries to 2 files\n"
    monkeypatch.setenv("TZ", "JST-9")
    reports = [helix("import", path, "--dir", elsewhere.home.path, "--json") for _ in range(2)]
    assert [json.loads(report.stdout)["added"] for report in reports] == [5, 0]
    assert "5/5" in reports[0].stderr
    assert by_topic(stored(of=elsewhere)) == by_topic(stored())


@pytest.mark.usefixtures("lived_in")
def test_the_topics_tool_exports_and_imports(call, stored, elsewhere, samples):
    export = call("topics", action="export").text
    first = json.loads(export)["tax"][0]
    assert (set(first), first["level"]) == ({"ts", "body", "id", "level", "uses", "fields"}, 5)
    assert "fields" not in json.loads(export)["tax"][1]  # its body holds all of it
    with server(elsewhere.home.path) as other:
        assert other("topics", action="import", json=other("topics", action="export"))
        assert other("topics", action="import", json=export).startswith("imported 5 entries")
        assert other("topics", action="export") == export
        original = (samples / "original/export.json").read_text()
        assert other("topics", action="import", json=original).startswith("imported 27 entries")
        assert "bad JSON" in other.refusal("topics", action="import", json="{oops")


def test_an_export_covers_the_project_unless_a_scope_is_given(call):
    call("store", text="here", topic="ours")
    call("store", text="everywhere", topic="shared", scope="global")
    scopes = ({}, {"scope": "global"})
    exports = [json.loads(call("topics", action="export", **scope).text) for scope in scopes]
    assert list(map(list, exports)) == [["ours"], ["shared"]]


def test_an_export_too_long_for_a_reply_points_to_the_command(call):
    call("store", text="word " * 10_000)
    assert "helix export" in call("topics", action="export").text


def test_the_command_imports_into_a_scope_and_fails_for_a_bad_record(reader, json_lines):
    done = helix("import", json_lines({"text": "good"}, "bad"), "--scope", "global", check=False)
    assert done.returncode == 1
    assert "notes.jsonl:2: bad JSON" in done.stderr
    assert [view.arrays.count for view in reader.refresh().views] == [0, 1]


def test_a_markdown_export_names_its_files_alike_in_every_locale(call, project):
    call("store", text="Prices include tax.", topic="日本")
    only_ascii = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    helix("export", "--markdown", project / "notes", env=os.environ | only_ascii)
    assert "Prices include tax." in (project / "notes/日本.md").read_text("utf-8")


def test_a_markdown_export_overwrites_no_file_of_the_users(reader, project):
    (project / "notes.md").write_text("mine")
    topics = {"notes": [Found(reader.view(), 0, Entry("notes", "x", 0, "abcd1234"))]}
    with pytest.raises(HelixError, match="is in the way"):
        markdown_export.write(topics, str(project), 0)
    assert (project / "notes.md").read_text() == "mine"


AWKWARD = ["\n", "\r", " ", "#", "## #abcd1234", "- tags: x", "&#10;", "&", "---", "```", "\0", "é"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(AWKWARD)).map("".join), st.sampled_from(["a/b", "../x", "é" * 127]))
def test_any_text_and_topic_survive_markdown(text, topic):
    entry = Entry(topic, f"{text}.".lstrip("\n"), 0, "abcd1234")
    with tempfile.TemporaryDirectory() as folder:
        markdown_export.write({topic: [Found(None, 0, entry)]}, folder, 0)
        [path] = Path(folder).rglob("*.md")
        [note] = markdown_export.read(Source(str(path), 0))
    assert note.entry.changed(text=note.entry.text.rstrip()) == entry
