import contextlib
import json
import re
import shutil
import sqlite3
import time

import pytest

from helix import clock
from helix.errors import HelixError
from tests.support.keys import ARMOURED_KEYS, KEY_LINES


def by_id(entries):
    return {entry.id: entry for entry in entries}


@pytest.fixture
def tokyo(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("sample", "count"),
    [
        ("original/data.log", 27),
        ("original/export.json", 27),
        ("original", 27),
        ("other-tools/server-memory.jsonl", 8),
        ("other-tools/mcp-memory-service-export.json", 7),
        ("other-tools/basic-memory", 7),
    ],
)
def test_each_sample_imports_whole_and_twice_adds_nothing(bring, stored, samples, sample, count):
    first = bring(samples / sample)
    entries = stored()
    second = bring(samples / sample)
    assert (first.added, len(entries), first.warnings()) == (count, count, [])
    assert (second.added, second.known, stored()) == (0, count, entries)


def test_the_originals_log_and_export_agree_and_keep_local_time(
    bring, stored, samples, elsewhere, tokyo
):
    bring(samples / "original/data.log")
    bring(samples / "original/export.json", into=elsewhere)
    assert by_id(stored()) == by_id(stored(of=elsewhere))
    assert clock.stamp(stored("Access tokens").date) == "2026-12-25 02:23Z"


@pytest.mark.parametrize("sample", ["data.log", "export.json"])
def test_positional_links_keep_their_targets_in_a_store_in_use(
    bring, call, stored, samples, sample
):
    call("store", text="This one was here first.", topic="shop/db")
    bring(samples / "original" / sample)
    targets = (stored("add a required column"), stored("Every money column"))
    assert stored("CONCURRENTLY").links == tuple(f"#{entry.id}" for entry in targets)


def test_an_export_that_was_cut_is_refused_with_its_line(bring, stored, samples, tmp_path):
    lines = (samples / "original/export.json").read_text().splitlines()
    (tmp_path / "cut.json").write_text("\n".join(lines[:10])[:-20])
    with pytest.raises(HelixError, match=r"cut.json:10: bad JSON .*unterminated string"):
        bring(tmp_path / "cut.json")
    assert not stored()


def test_a_bad_record_in_a_list_is_named_and_the_rest_imported(bring, stored, tmp_path):
    notes = [{"text": "One."}, "two", {"text": "Three.", "date": "02/01/2024"}, {"text": "Four."}]
    (tmp_path / "all.json").write_text(json.dumps({"notes": notes}, indent=2))
    second, third = bring(tmp_path / "all.json").problems
    assert 'all.json:1, record 2 of "notes": expected an object' in second
    assert 'all.json:1, record 3 of "notes": "date" is "02/01/2024"' in third
    assert [entry.text for entry in stored()] == ["One.", "Four."]


def test_a_snapshot_gives_its_live_entries_and_reports_damage(
    bring, call, reader, stored, elsewhere, tmp_path
):
    for text in ("first", "second", "third", "fourth"):
        call("store", text=text)
    call("edit", action="revise", id=stored("first").id, text="revised")
    call("edit", action="delete", id=stored("second").id)
    snapshot = tmp_path / "2026-12-25.log"
    shutil.copy(reader.view().store.log, snapshot)
    snapshot.write_bytes(snapshot.read_bytes().replace(b"third", b"thIrd"))
    [problem] = bring(snapshot, into=elsewhere).problems
    assert "damaged" in problem
    assert stored(of=elsewhere) == [stored("revised"), stored("fourth")]


def test_a_snapshot_brings_back_an_entry_damaged_since(bring, call, reader, stored, tmp_path):
    call("store", text="first")
    call("store", text="second " * 200)
    before = stored()
    shutil.copy(reader.view().store.log, tmp_path / "snapshot")
    with open(reader.view().store.log, "r+b") as log:
        log.seek(log.read().index(b"first"))
        log.write(b"F")
    assert bring(tmp_path / "snapshot").added == 1
    assert by_id(stored()) == by_id(before)


def test_the_memory_servers_relations_become_links(bring, stored, samples, json_lines):
    bring(samples / "other-tools/server-memory.jsonl")
    assert stored("we dropped Redis").supersedes == (stored("we use Redis").id,)
    entities = [{"name": name, "entityType": "service", "observations": []} for name in "AB"]
    relation = {"from": "A", "to": "B", "relationType": "depends_on", "proof": [{"line": 3}]}
    bring(json_lines(relation, *entities))
    ends = (stored("A (service)"), stored("B (service)"))
    assert stored("A depends on B").links == tuple(f"#{entry.id}" for entry in ends)


def entity(*observations, **fields):
    return {"name": "db", "entityType": "storage", "observations": observations, **fields}


@pytest.mark.parametrize(
    "observation",
    [
        {"content": "In cents.", "timestamp": "2025-03-14T09:26:53Z"},
        {"text": "In cents.", "createdAt": 1741944413000},
        {"Observation": "In cents.", "added_at": 1741944413},
        {"value": "In cents.", "time": "Fri, 14 Mar 2025 09:26:53 GMT"},
        {"content": "In cents.", "metadata": {"created_at": "2025-03-14 10:26+01:00"}},
        {"content": "In cents.", "updatedAt": "2025-03-14T09:26:53Z"},
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        json.dumps,
        lambda record: json.dumps(record, indent=2),
        lambda record: json.dumps({"entities": [record], "relations": []}),
        lambda record: f"{json.dumps(record)}\n{json.dumps(entity('Plain.'))}\n",
    ],
    ids=["one line", "indented", "graph", "lines"],
)
def test_an_observation_may_be_an_object_with_a_time(bring, stored, project, observation, layout):
    (path := project / "memory.jsonl").write_text(layout(entity(observation)))
    report = bring(path)
    assert (report.problems, report.fields_not_kept) == ([], {})
    entry = stored("cents")
    assert (entry.topic, entry.text) == ("storage/db", "In cents.")
    assert clock.stamp(entry.date) == "2025-03-14 09:26Z"
    assert bring(path).added == 0


def test_each_observation_has_its_own_fields_and_its_own_faults(bring, stored, json_lines):
    record = entity(
        "Plain.",
        {"text": "Undated.", "tags": ["money"], "status": "archived", "strength": 3},
        {"text": "Doubtful.", "timestamp": "02/01/2024"},
        {"timestamp": "2024-01-02"},
        {"text": "Dated.", "timestamp": "2024-01-02"},
        createdAt="2020-03-14",
    )
    report = bring(json_lines(record))
    assert [(entry.text, clock.day(entry.date), entry.tags) for entry in stored()] == [
        ("Plain.", "2020-03-14", ()),
        ("Undated.\nStatus: archived", "2020-03-14", ("money",)),
        ("Dated.", "2024-01-02", ()),
    ]
    doubtful, empty = report.problems
    assert re.search("notes.jsonl:1: observation 3: .*two ways", doubtful)
    assert 'observation 4: it has no "text"' in empty
    assert report.fields_not_kept == {"strength": 1}


def test_the_memory_service_keeps_dates_and_tags(bring, stored, samples):
    bring(samples / "other-tools/mcp-memory-service-export.json")
    entry = stored("two things")
    assert (entry.tags, clock.stamp(entry.date)) == (("gotcha", "result"), "2026-12-25 11:37Z")


def test_basic_memory_keeps_folders_tags_and_wiki_links(bring, stored, samples):
    bring(samples / "other-tools/basic-memory")
    entry = stored("two things")
    assert (entry.topic, entry.tags) == ("api", ("gotcha", "result"))
    assert entry.links == (f"#{stored('WAL journal').id}",)


def test_a_bad_markdown_file_does_not_stop_the_others(bring, stored, project):
    (project / "a.md").write_text("---\ntags: " + "[" * 5_000 + "\n---\ndeep")
    (project / "b.md").write_text("---\ntitle: x\ndate: 01/02/2024\n---\nambiguous")
    (project / "c.md").write_text("---\nTitle: Fix: use pnpm\nCreated: 2 Jan 2020\n---\nAlways.")
    (project / "d.md").touch()
    deep, ambiguous = bring(project).problems
    assert re.search("a.md:1: the front matter .*(nested too deeply|nesting depth)", deep)
    assert 'b.md:1: "date" is "01/02/2024"' in ambiguous
    [entry] = stored()
    assert (entry.text, clock.day(entry.date)) == ("Fix: use pnpm\nAlways.", "2020-01-02")


def test_claude_codes_memory_gives_facts_and_sections_but_not_its_index(bring, stored, project):
    (project / "MEMORY.md").write_text(
        "# Memory\n- [Packages](packages.md) — pnpm\n\n## Build\n- Run make twice.\n"
    )
    (project / "packages.md").write_text(
        "---\nname: packages\ndescription: Use pnpm\nmetadata:\n  type: feedback\n---\n"
        "npm breaks the lock file. See [[debugging]].\n"
    )
    (project / "debugging.md").write_text("# Logs\nSet DEBUG=1.\n\n# Ports\nPort 81 is taken.\n")
    assert bring(project).formats == ["Claude Code memory"]
    assert [(entry.topic, entry.text) for entry in stored()] == [
        ("memory", "Memory › Build:\n- Run make twice."),
        ("memory/debugging", "Logs:\nSet DEBUG=1."),
        ("memory/debugging", "Ports:\nPort 81 is taken."),
        ("memory/feedback", "Use pnpm\nnpm breaks the lock file. See [[debugging]]."),
    ]
    assert stored("pnpm").links == (f"#{stored('DEBUG').id}",)


def database(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_claude_mem_gives_this_projects_observations_and_summaries(bring, stored, tmp_path):
    path = database(
        tmp_path / "claude-mem.db",
        """PRAGMA journal_mode = WAL;
        CREATE TABLE observations (id, project, text, type, title, facts, narrative, concepts,
            files_read, files_modified, created_at_epoch);
        INSERT INTO observations VALUES
            (1, 'shop', NULL, 'bugfix', 'Rounding', '["Use cents"]', 'Floats drift.', '["gotcha"]',
                '["a.py"]', '["src/tax.py"]', 1741944413000),
            (2, 'blog', 'Not ours', 'change', NULL, NULL, NULL, NULL, NULL, NULL, 1741944413000);
        CREATE TABLE session_summaries (id, project, request, learned, created_at_epoch);
        INSERT INTO session_summaries VALUES (1, 'shop', 'Fix tax', 'VAT varies', 1741944413000);
        """,
    )
    assert "left out 1 note of other projects" in bring(path).notices[0]
    fix, summary = stored()
    assert fix.text == "Rounding\nFloats drift.\n- Use cents"
    assert (fix.tags, fix.source) == (("bugfix", "gotcha"), "src/tax.py")
    assert clock.stamp(fix.date) == "2025-03-14 09:26Z"
    assert summary.text == "Fix tax\nLearned: VAT varies"
    assert bring(path).added == 0


def test_claude_mems_first_schema_is_read_and_another_database_refused(bring, stored, tmp_path):
    script = """CREATE TABLE observations (id, project, text, type, created_at);
        INSERT INTO observations VALUES (1, 'blog', 'Old', 'decision', '2025-03-14T09:26:53Z');"""
    bring(database(tmp_path / "old.db", script), project="blog")
    assert stored("Old").topic == "blog/decision"
    with pytest.raises(HelixError, match="no table observations"):
        bring(database(tmp_path / "other.db", "CREATE TABLE orders (id)"))


@pytest.mark.parametrize(
    "more", [{"tags": []}, {"links": [], "tags": ["a"]}, {"files": [{"a": 1}]}]
)
@pytest.mark.parametrize("indent", [None, 2])
def test_one_json_note_is_one_entry_whatever_lists_it_holds(bring, stored, tmp_path, more, indent):
    (tmp_path / "note.json").write_text(json.dumps({"text": "In cents", **more}, indent=indent))
    assert bring(tmp_path / "note.json").added == 1
    assert stored("In cents").text == "In cents"


PROJECTS = """CREATE TABLE observations (id, project, merged_into_project, text, type, concepts);
    INSERT INTO observations VALUES
        (1, 'blog', NULL, 'Drafts expire', 'change', NULL),
        (2, 'blog/tree', NULL, 'Al is leaving', 'sensitive', NULL),
        (3, 'blog', NULL, 'Pay is <private>low</private>', 'change', NULL),
        (4, 'blog', NULL, 'Bo is ill', 'change', '["private"]'),
        (5, 'tree', 'blog', 'Feeds are cached', 'change', NULL),
        (6, 'wiki', NULL, 'Pages are kept', 'change', NULL);"""


def test_claude_mem_without_this_project_is_refused_with_its_projects(bring, stored, tmp_path):
    with pytest.raises(HelixError, match=r"--project NAME: blog \(4\), tree \(1\), wiki \(1\)"):
        bring(database(tmp_path / "claude-mem.db", PROJECTS))
    assert not stored()


def test_claude_mem_gives_the_chosen_project_without_its_private_rows(bring, stored, tmp_path):
    report = bring(database(tmp_path / "claude-mem.db", PROJECTS), project="Blog")
    assert {entry.text for entry in stored()} == {"Drafts expire", "Feeds are cached"}
    assert report.left_out == {"marked sensitive or private": 3, "of another project": 1}


def test_a_project_cannot_be_chosen_from_a_file_that_has_none(bring, json_lines):
    with pytest.raises(HelixError, match="leave out --project"):
        bring(json_lines({"text": "x"}), project="blog")


@pytest.mark.parametrize(
    "bracket", ["00:00:11", "x", " x", "  ", "2026-03-14", "Mar 14", "14 Mar", "^1", "^why", "12"]
)
def test_only_words_in_brackets_are_a_category(bring, stored, project, bracket):
    text = f"- [{bracket}] Al joined\n- [tech debt] Old\n- [i18n] New\n```\n- [code] x\n```"
    (project / "call.md").write_text(text)
    bring(project)
    assert [(entry.text, entry.tags) for entry in stored()] == [(text, ("tech-debt", "i18n"))]


@pytest.mark.parametrize("key", ARMOURED_KEYS, ids=["PGP", "PEM"])
def test_a_file_is_masked_before_it_is_split(bring, stored, project, key):
    (project / "MEMORY.md").write_text(f"# Deploy\n\n{key}\n\n# Build\nRun make.\n")
    report = bring(project)
    assert not any(line in str(stored()) for line in KEY_LINES)
    assert "MEMORY.md, line 3" in report.notices[0]
