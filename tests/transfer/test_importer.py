import json
import os

import pytest

from helix import clock
from helix.entry.ids import id_for
from helix.errors import HelixError
from helix.transfer import bulk
from helix.transfer.imports import plan

NOTES = [
    {"text": "Prices are in cents.", "topic": "Shop / DB", "tags": ["Invariants"]},
    {"text": "Le café ferme à midi.", "source": "src/cafe.py:3", "date": "2019-03-14"},
]


def test_json_lines_keep_their_fields(bring, stored, json_lines):
    assert bring(json_lines(*NOTES)).summary() == "imported 2 entries in 2 topics (JSON Lines)"
    prices, cafe = stored()
    assert (prices.topic, prices.tags) == ("shop/db", ("invariant",))
    assert (cafe.topic, cafe.source, clock.day(cafe.date)) == ("src", "src/cafe.py:3", "2019-03-14")


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: f"\n\n{text}".replace("}\n", "}\r\n \r\n").rstrip(),
        lambda text: text.replace('"text"', '"Text"').replace('"date"', '" DATE"'),
        lambda text: text.replace('["Invariants"]', '"Invariants"'),
        lambda text: text.replace("2019-03-14", "14/03/2019"),
        lambda text: text.replace('"topic"', '"extra": [{"a": 1}], "topic"'),
        lambda text: json.dumps(NOTES),
        lambda text: json.dumps({"notes": NOTES}, indent=2),
        lambda text: "\n".join(json.dumps(note, indent=2) for note in NOTES),
    ],
)
def test_another_form_of_a_file_gives_the_same_entries(
    bring, stored, json_lines, elsewhere, respell
):
    path = json_lines(*NOTES)
    bring(path)
    path.write_text(respell(path.read_text()), encoding="utf-16")
    assert not bring(path, into=elsewhere).problems
    assert stored(of=elsewhere) == stored()


def test_bad_records_are_named_by_line_and_the_rest_imported(bring, stored, json_lines):
    bad = {
        '{"text": "cut': "bad JSON",
        '{"topic": "x"}': '"text" is empty',
        '{"text": {"a": 1}}': '"text" is an object',
        '{"text": "x", "date": "01/02/2024"}': "two ways",
        '{"text": "x", "confidence": "high"}': "from 0 to 1",
        json.dumps({"text": "x", "topic": "t" * 300}): "limit is 255",
        "[" * 100_000: "nested too deeply",
        "7": "expected an object",
    }
    report = bring(path := json_lines(*bad, *NOTES))
    assert len(stored()) == 2
    for line, (problem, cause) in enumerate(zip(report.problems, bad.values(), strict=True), 1):
        assert problem.startswith(f"{path}:{line}: ")
        assert cause in problem


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("some prose", "helix feed"),
        ('{"name": "app"}', '1: no record has a "text"'),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=["empty", "prose", "other JSON", "deep"],
)
def test_a_file_in_no_known_format_is_refused(bring, reader, tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(HelixError, match=cause):
        bring(tmp_path / "file")
    assert not os.path.exists(reader.view().store.log)


def test_a_dry_run_counts_and_writes_nothing(bring, reader, json_lines):
    report = bring(json_lines(*NOTES, NOTES[0]), dry_run=True)
    assert (report.added, report.known, report.topics) == (2, 1, {"shop/db": 1, "src": 1})
    assert not os.path.exists(reader.view().store.path)


def test_a_second_import_undoes_no_edit_rename_or_delete(bring, call, stored, json_lines):
    bring(path := json_lines(*NOTES, {"text": "Carts expire.", "topic": "cart"}))
    call("edit", action="revise", id=stored("Prices").id, text="Prices are in pence.")
    call("edit", action="rename", topic="cart", new_name="basket")
    call("topics", action="compact", log=True)
    call("edit", action="delete", id=stored("café").id)
    before = stored()
    report = bring(path)
    assert (report.added, report.known, report.changed_here) == (0, 1, 2)
    assert stored() == before


def test_a_note_that_was_stored_by_hand_is_not_copied_and_can_be_linked(
    bring, call, stored, json_lines
):
    call("store", text="Prices are in cents.", topic="shop/db")
    new = [{"text": "By name.", "links": "a"}, {"text": "By place.", "links": ["shop/db:0", "x:9"]}]
    report = bring(json_lines(NOTES[0] | {"id": "a"}, *new))
    assert stored("By name").links == stored("By place").links == (f"#{stored('Prices').id}",)
    assert 'broken link "x:9"' in report.notices[0]


def test_notes_whose_ids_collide_are_both_kept(bring, stored, json_lines, monkeypatch):
    def colliding(first, text):
        return "00000000" if first == "t" else id_for(first, text)

    monkeypatch.setattr(plan, "id_for", colliding)
    notes = [{"topic": "t", "text": text} for text in ("one", "two", "three")]
    assert [bring(json_lines(*notes[:count])).added for count in (2, 3, 3)] == [2, 1, 0]
    assert [entry.text for entry in stored()] == ["one", "two", "three"]


def test_secrets_are_masked_and_the_report_says_so(bring, stored, json_lines):
    key = "sk-" + "a1B2c3D4" * 5
    report = bring(json_lines({"text": f"export API_KEY={key}"}, {"text": "x", "date": key}))
    assert key[:20] not in f"{stored()}{report.warnings()}"
    assert "masked" in report.notices[0]


def test_other_writers_get_the_lock_between_chunks(bring, call, stored, json_lines, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK_ENTRIES", 2)
    path = json_lines(*({"text": f"note {number}"} for number in range(4)))
    bring(path, advance=lambda done, total: call("store", text=f"after {done}"))
    texts = [entry.text for entry in stored()]
    assert texts == ["after 0", "note 0", "note 1", "after 2", "note 2", "note 3", "after 4"]


def test_whatever_a_folder_does_not_give_is_counted_with_its_reason(bring, project):
    for name in ("a.md", ".b.md", "c.pdf", ".obsidian/d.md"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text("Some words.")
    (project / "e.json").touch()
    (project / "f.md").write_text("\n")
    (project / "loop").symlink_to(project)
    report = bring(project)
    assert (report.added, report.problems) == (1, [])
    once = ("hidden", "hidden folder", "unknown kind", "link")
    assert report.left_out == dict.fromkeys(once, 1) | {"empty": 2}


@pytest.mark.parametrize(("name", "reason"), [("a.pdf", "unknown kind"), ("a.md", "empty")])
def test_a_folder_that_gives_nothing_is_refused(bring, project, name, reason):
    (project / name).write_text("\n")
    with pytest.raises(HelixError, match=f"left out: {reason} ×1"):
        bring(project)
