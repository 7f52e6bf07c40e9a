from tests.support.processes import helix
from tests.support.repository import notes_in

TEXT = "For staging:\nthe admin password: hunter2x"


def test_the_reply_says_where_it_masked_and_repeats_no_secret(call):
    [notice] = call("batch", entries=[{"text": "plain"}, {"text": TEXT}]).notices
    assert '(entries[1], line 2, after "the admin password:")' in notice
    assert "hunter2x" not in notice


def test_a_person_can_keep_a_text_and_later_edits_mask_only_what_they_add(call, project):
    assert helix("store", TEXT, "--topic", "a", "--terse", "--no-mask").stderr == ""
    call("edit", action="append", topic="a", text="the db password: swordfish9")
    call("edit", action="rename", topic="a", new_name="b")
    assert notes_in(project) == [f"{TEXT}\nthe db password: [masked]"]

    masked = helix("export")
    assert "hunter2x" not in masked.stdout and "masked in the export" in masked.stderr
    assert "hunter2x" in helix("export", "--no-mask").stdout
    assert "1 already stored" in call("topics", action="import", json=masked.stdout).text
