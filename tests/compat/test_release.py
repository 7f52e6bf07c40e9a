"""What Helix 0.2.0 wrote opens whole, and one that still runs loses and damages nothing."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from helix.index.reader import open_reader
from helix.ui.writes import act
from helix.ui.writes.orders import Order
from tests.support.homes import LoneHome
from tests.support.processes import helix, ids_in, run, server
from tests.support.traces import files_holding
from tests.support.transcripts import Chat

SEEDS = int(os.environ.get("HELIX_MIXED_SEEDS", "3"))
ENTRIES = [
    {"text": "gotcha: refunds round down.", "topic": "api", "source": "pay.py:1"},
    {"text": "Größe 用户\n[tags: not metadata]", "topic": "i18n", "confidence": 0.5},
    {"text": "Never push to main.", "topic": "rules", "when": "run:git push", "hold": True},
    {"text": "A mistake.", "topic": "api"},
]


def stored(program, *where):
    """Every live entry, as `--json` gives it. That release names no author, and no lesson."""
    found = program("topics", "recent", "--after", "2000-01-01", "--json", *where)
    return {
        entry["id"]: entry | {"index": 0, "author": "", "lesson": ""}
        for entry in json.loads(found.stdout)["entries"]
    }


@pytest.fixture
def filled(old, project):
    """The project's store, as 0.2.0 writes it, with each kind of entry and of edit."""
    (project / "pay.py").write_text("def refund():\n    return 1\n")
    (project / "NOTES.md").write_text("# Design\n\nOrders are kept in one table, by customer.\n")
    note, odd, rule, mistake = ids_in(old("batch", "--verbose", input=json.dumps(ENTRIES)).stdout)
    old("edit", "append", note, "The provider does too.")
    old("edit", "mute", odd)
    old("edit", "delete", mistake)
    old("store", "Never push to trunk.", "--supersedes", rule, "--when", "run:git push")
    old("feed", "NOTES.md")
    old("feed", "--conversations", Chat(open_reader()).work().path)
    assert len(stored(old)) == 6
    return note


def test_a_home_reads_the_same_before_and_after_its_migration(old, filled):
    expected, export = stored(old), json.loads(old("export").stdout)
    assert stored(helix) == expected
    assert open_reader().view().log.is_format_1  # a search writes nothing
    helix("store", "A first note in the new format.", "--topic", "new")
    assert not open_reader().view().log.is_format_1
    assert {name: entry for name, entry in stored(helix).items() if name in expected} == expected
    assert {topic: json.loads(helix("export").stdout)[topic] for topic in export} == export
    assert "The provider" not in helix("edit", "restore", filled).stdout


@pytest.mark.parametrize("way", ["json", "markdown", "log", "sync"])
def test_its_exports_and_its_sync_folder_open_whole(old, filled, tmp_path, monkeypatch, way):
    expected, path = stored(old), tmp_path / "carried"
    if way == "json":
        path.write_text(old("export").stdout)
    elif way == "markdown":
        old("export", "--markdown", path)
        expected = {name: entry | {"muted": False} for name, entry in expected.items()}
    elif way == "log":
        shutil.copy(open_reader().view().store.log, path)
    else:
        old("sync", path)
        expected = {name: e for name, e in expected.items() if not e["origin"].startswith("feed")}
    monkeypatch.setenv("HELIX_HOME", str(tmp_path / "another"))
    helix("config", "sync.episodes", "true")
    helix("sync" if way == "sync" else "import", path)
    assert stored(helix) == expected


def test_after_the_upgrade_its_own_sync_folder_needs_nothing(old, filled, tmp_path):
    old("sync", folder := tmp_path / "Dropbox")
    files = {path: path.read_bytes() for path in folder.rglob("*.md")}
    helix("config", "sync.episodes", "true")
    assert helix("sync", folder).stdout.count("nothing to do") == 2
    assert {path: path.read_bytes() for path in folder.rglob("*.md")} == files


def test_the_episodes_that_it_sent_unasked_are_withdrawn(old, filled, tmp_path):
    old("sync", folder := tmp_path / "Dropbox")
    old("index")
    old("sync", folder)
    expected = stored(old)
    assert "1 withdrawn" in helix("sync", folder).stdout
    assert files_holding(folder, "invoice") == [] and stored(helix) == expected


def test_what_it_forgot_and_got_back_by_sync_is_erased(old, user_home, tmp_path):
    chat, folder = Chat(open_reader()).work(), tmp_path / "Dropbox"
    other = {"env": os.environ | {"HELIX_HOME": str(tmp_path / "other")}}
    chat.work("Prices lack tax in Austria", "Austria had no rate.", "tax.py")
    old("forget", chat.session)
    old("feed", "--conversations", chat.path, **other)
    old("sync", folder, **other), old("sync", folder)
    assert stored(old)
    helix("sync", folder), helix("sync", folder, **other)
    for place in (folder, user_home / ".helix-kb", tmp_path / "other"):
        assert files_holding(place, "invoice", "Austria") == []


def test_its_shared_files_open_and_are_not_taken_for_changed(old, filled, project, tmp_path):
    [rule] = ids_in(old("store", "Use bun.", "--when", "run:npm", "--hold", "--terse").stdout)
    old("share", filled, rule, "--yes")
    old("edit", "revise", rule, "Use bun, as I do.")
    expected = stored(old)
    (project / ".helix/README.md").write_text("Our notes.\n")
    os.remove(Path(open_reader().view().store.path, "team.json"))
    helix("rules")
    assert stored(helix) == expected

    teammate = {"env": os.environ | {"HELIX_HOME": str(tmp_path / "teammate")}}
    [taken] = json.loads(helix("rules", "--json", **teammate).stdout)["rules"]
    assert (taken["id"], taken["text"], taken["hold"]) == (rule, "Use bun.", True)
    assert "The provider does too." in helix("read", filled, **teammate).stdout


def test_it_reads_the_files_that_this_release_shares(old, tmp_path):
    [rule] = ids_in(helix("store", "Use bun.", "--when", "run:npm", "--hold", "--terse").stdout)
    helix("share", rule, "--yes")
    listed = old("rules", "--json", env=os.environ | {"HELIX_HOME": str(tmp_path / "teammate")})
    assert [(r["text"], r["hold"]) for r in json.loads(listed.stdout)["rules"]] == [
        ("Use bun.", True)
    ]


def test_a_server_that_is_still_open_refuses_the_new_log_and_leaves_it_alone(release, old):
    with server(program=release / "old-helix") as session:
        session("store", text="Stored before the upgrade.")
        assert "before the upgrade" in helix("search", "upgrade").stdout
        session("store", text="Stored beside a new reader.")
        helix("store", "Stored by the new release.")
        log = Path(open_reader().view().store.log)
        migrated = log.read_bytes()
        for tool, arguments in (
            ("store", {"text": "Stored too late."}),
            ("topics", {"action": "compact", "log": True}),
            ("topics", {"action": "reindex"}),
        ):
            assert "from a newer Helix; upgrade" in session.refusal(tool, **arguments)
    old("doctor", "--relink", "none", check=False)
    run(release / "old-helix-bg", "one-shot", check=False)
    assert log.read_bytes() == migrated
    assert sorted(entry["text"] for entry in stored(helix).values()) == [
        "Stored before the upgrade.",
        "Stored beside a new reader.",
        "Stored by the new release.",
    ]


class OldMachine:
    """A home of 0.2.0, edited through one open server."""

    def __init__(self, session, old, path):
        self._session, self._old, self.path = session, old, path

    def __call__(self, tool, **arguments):
        return self._session(tool, **arguments)

    def entries(self):
        return LoneHome(self.path).entries()

    def sync(self, folder):
        self._old("sync", folder, "--dir", self.path)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_machine_on_the_same_sync_folder_loses_and_revives_nothing(release, old, tmp_path, seed):
    rng, folder, wanted = random.Random(seed), tmp_path / "Dropbox", set()
    with server(tmp_path / "old", program=release / "old-helix") as session:
        behind = OldMachine(session, old, tmp_path / "old")
        for number in range(4):
            behind("store", text=f"Text {number}", when="run:npm", hold=True, terse=True)
            wanted.add(f"Text {number}")
        behind("edit", action="tag", id=behind.entries()[0].id, tags=["early"])
        behind.sync(folder)
        old("sync", folder, "--dir", tmp_path / "new")  # so it is upgraded with a past
        machines = [behind, LoneHome(tmp_path / "new")]
        for step in range(40):
            machine = rng.choice(machines)
            action = rng.choice(["revise", "revise", "tag", "tag", "mute", "delete", "sync"])
            if action == "sync" or len(entries := machine.entries()) < 2:
                machine.sync(folder)
                continue
            entry, text = rng.choice(entries), f"Edit {step}"
            more = {"revise": {"text": text}, "tag": {"tags": [f"t{step}"]}}.get(action, {})
            machine("edit", action=action, id=entry.id, **more)
            if action in ("revise", "delete"):
                wanted = wanted - {entry.text} | ({text} if more else set())
        for machine in machines * 3:
            machine.sync(folder)
    states = [[(e.id, e.text, e.tags, e.when, e.muted) for e in m.entries()] for m in machines]
    assert states[0] == states[1]
    assert {text for _, text, *_ in states[0]} == wanted


@pytest.mark.parametrize("tagger", ["before", "after"])
def test_a_tag_on_a_shared_entry_that_it_took_in_survives_a_change_of_the_file(
    old, project, tmp_path, tagger
):
    author = {"env": os.environ | {"HELIX_HOME": str(tmp_path / "author")}}
    [note] = ids_in(old("store", "The port is 80.", "--terse", **author).stdout)
    old("share", note, "--yes", **author)
    old("rules")
    (old if tagger == "before" else helix)("edit", "tag", note, "mine")
    [file] = project.glob(".helix/*.md")
    file.write_text(file.read_text().replace("is 80", "is 81"))
    helix("rules")
    assert [(e.text, e.tags) for e in open_reader().view().entries()] == [
        ("The port is 81.", ("mine",))
    ]


@pytest.mark.parametrize("way", ["keep", "delete"])
def test_a_conflict_copy_that_it_made_of_a_rule_holds_once_it_is_kept(old, tmp_path, way):
    ours, folder, behind = LoneHome(tmp_path / "new"), tmp_path / "Dropbox", tmp_path / "old"
    rule = ours.store("Never push.", when="run:git push", hold=True)
    ours.sync(folder)
    old("sync", folder, "--dir", behind)
    ours.edit("revise", rule, text="Our wording.")
    old("edit", "revise", rule, "Their wording.", "--dir", behind)
    ours.sync(folder)
    old("sync", folder, "--dir", behind)
    ours.sync(folder)
    [copy] = [entry.id for entry in ours.entries() if entry.id != rule]
    if way == "keep":
        act(ours.writer.refresh(), Order("keep", id=copy, other=rule))
    else:
        ours.edit("delete", rule)
    assert ours.view.get(copy).hold


def test_a_note_that_only_names_the_private_tag_stays_whole(old, tmp_path):
    text = "Wrap hidden fields in <private> and list them. Deploys need the VPN."
    old("store", text)
    helix("sync", folder := tmp_path / "Dropbox")
    helix("topics", "compact", "--log", "--mask")
    assert text in helix("export").stdout and files_holding(folder, "VPN")


@pytest.mark.parametrize(("reworded_by", "author"), [("me", "user"), ("a teammate", "repository")])
def test_a_rule_that_it_shared_is_the_word_of_whoever_last_worded_it(
    old, project, reworded_by, author
):
    [rule] = ids_in(old("store", "Use bun.", "--when", "run:npm", "--hold", "--terse").stdout)
    old("share", rule, "--yes")
    if reworded_by == "me":
        old("edit", "revise", rule, "Use deno.")
        old("share", rule, "--yes")
    else:
        [file] = project.glob(".helix/*.md")
        file.write_text(file.read_text().replace("bun", "deno"))
        old("rules")
    for _ in range(2):
        [listed] = json.loads(helix("rules", "--json").stdout)["rules"]
        assert (listed["text"], listed["author"]) == ("Use deno.", author)
        helix("topics", "compact", "--log")
