"""What a rewind does to the episodes that were captured before it."""

from pathlib import Path

from helix.store import inbox
from tests.support.agent import run_job
from tests.support.transcripts import ENDING, REQUEST, entries_in, episodes_in

TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.", "tax.py")
KEY = ("No, use a unique key", "Each invoice now has a unique key in the outbox.")


def captured_by_job(chat):
    inbox.point_to(chat.reader.view().store, chat.path, chat.session)
    chat.reader.home.bind(chat.reader.view().store, chat.reader.project)
    run_job(chat.reader, "capture")
    return [episode.conclusion for episode in episodes_in(chat.reader)]


def test_work_that_was_undone_is_retracted_and_the_ending_before_it_stands_again(chat):
    first = chat.work().last
    assert captured_by_job(chat.work(*KEY).work(*TAX)) == [KEY[1], TAX[1]]
    assert captured_by_job(chat.rewind(first)) == [ENDING]


def test_a_new_prompt_alone_shows_a_rewind(chat):
    first = chat.work().last
    captured_by_job(chat.work(*TAX))
    chat.last = first
    assert captured_by_job(chat.work(*KEY)) == [KEY[1]]


def test_so_does_one_whose_parent_is_a_row_of_a_hook(chat):
    first = chat.work().last
    captured_by_job(chat.work(*TAX))
    chat.last = first
    assert captured_by_job(chat.row("system", subtype="informational").work(*KEY)) == [KEY[1]]


def test_a_rewind_to_the_first_prompt_retracts_all(chat):
    assert captured_by_job(chat.work()) == [ENDING]
    assert captured_by_job(chat.rewind()) == []
    assert captured_by_job(chat.work(*TAX)) == [TAX[1]]


def test_work_that_is_left_with_no_ending_comes_back_when_it_gets_one(chat):
    asked = chat.user(REQUEST).agent("Which worker?").last
    assert captured_by_job(chat.work("the mail one")) == [ENDING]
    assert captured_by_job(chat.rewind(asked)) == []
    assert captured_by_job(chat.work(*KEY)) == [KEY[1]]


def test_a_branch_that_is_taken_up_again_is_not_lost(chat):
    first = chat.work().last
    other = chat.work(*TAX).last
    captured_by_job(chat.rewind(first))
    chat.last = other
    assert TAX[1] in captured_by_job(chat.user("thanks").agent("Welcome."))


def test_what_the_user_rewrote_stays(chat, reader, call):
    chat.work().feed()
    call("edit", action="revise", id=entries_in(reader)[0].id, text="Mine")
    chat.rewind().feed()
    assert [entry.text for entry in entries_in(reader)] == ["Mine"]


def test_an_older_copy_of_a_rewound_transcript_undoes_nothing(chat):
    older = Path(chat.work(*TAX).rewind().work().path).read_text()
    chat.work(*KEY).feed()
    Path(chat.path).write_text(older)
    assert [episode.conclusion for episode in chat.episodes()] == [KEY[1]]


def test_nor_does_an_older_copy_unmask_what_was_later_called_a_password(chat):
    older = Path(chat.work(f"{REQUEST} Log in with heronsgreendoor.").path).read_text()
    chat.work(f"{TAX[0]}. My password is heronsgreendoor", *TAX[1:]).feed()
    Path(chat.path).write_text(older)
    assert not any("heron" in episode.request for episode in chat.episodes())
