import pytest

from helix import clock

NOTE = "---\ntitle: queue\n{}---\nWe use Redis.\n"
MATTER = "description: The broker\nstatus: deprecated\nowner: Al\ntype: decision\n"


@pytest.mark.parametrize(
    "record",
    [
        {"text": "In cents.", "updatedAt": "2020-03-14", "keywords": "money"},
        {"content": "In cents.", "metadata": {"timestamp": "14 Mar 2020", "tags": ["money"]}},
        {"name": "db", "observations": ["In cents."], "createdAt": "2020-03-14", "tags": "money"},
    ],
)
def test_dates_and_tags_are_kept_under_any_usual_name(bring, stored, json_lines, record):
    assert not bring(json_lines(record)).fields_not_kept
    [entry] = stored()
    assert (clock.day(entry.date), entry.tags) == ("2020-03-14", ("money",))


def test_fields_that_are_not_kept_are_counted_by_name(bring, json_lines):
    report = bring(
        json_lines(
            {"text": "a", "owner": "Al", "updated": "soon", "empty": [], "metadata": {"port": 0}},
            {"text": "b", "owner": "Bo", "date": "2020-03-14", "updated_at": "2021-01-01"},
            {"text": "c", "date": "2020-03-14", "updated_at": "14 Mar 2020"},
        )
    )
    assert (report.added, report.problems) == (3, [])
    assert report.summary().endswith(
        "\n  fields not kept: owner ×2, updated ×1, metadata.port ×1, updated_at ×1"
    )


def test_a_notes_title_description_and_status_are_kept_once(bring, stored, project):
    (project / "queue.md").write_text(NOTE.format(MATTER))
    assert bring(project).fields_not_kept == {"owner": 1}
    assert bring(project).added == 0
    [entry] = stored()
    assert entry.text == "We use Redis.\nTitle: queue\nDescription: The broker\nStatus: deprecated"
    assert entry.tags == ("decision",)


@pytest.mark.parametrize("edit", [{}, {"action": "revise", "text": "Mine."}, {"action": "delete"}])
@pytest.mark.parametrize(
    ("first", "not_kept"),
    [
        ("We use Redis.\n", ["title", "description", "status", "owner"]),
        (f"---\n{MATTER}---\nWe use Redis.\n", ["title", "owner"]),
    ],
)
def test_a_note_that_came_with_fewer_details_does_not_come_again(
    bring, call, stored, project, edit, first, not_kept
):
    (project / "queue.md").write_text(first)
    bring(project)
    if edit:
        call("edit", id=stored("Redis").id, **edit)
    (project / "queue.md").write_text(NOTE.format(MATTER))
    report = bring(project)
    assert report.added == 0
    assert report.fields_not_kept == dict.fromkeys(not_kept, 1)


def test_a_facts_name_is_kept_if_it_says_something(bring, stored, project):
    (project / "db.md").write_text("---\nname: No mocks\ndescription: Use Postgres\n---\nAlways.\n")
    bring(project)
    assert stored("Always").text == "Use Postgres\nAlways.\nTitle: No mocks"
