"""What a rewind does to the episodes that were captured before it."""

from pathlib import Path

import pytest

from helix.store import inbox
from pipelines.capture import work
from tests.support.agent import run_job
from tests.support.transcripts import ENDING, REQUEST, Chat, entries_in, episodes_in

TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.", "tax.py")
KEY = ("No, use a unique key", "Each invoice now has a unique key in the outbox.")
EXPORT = ("Customers want their reports as spreadsheets", "Reports export as CSV now.", "csv.py")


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


MARKING = {"turnPosition": {"promptIndex": 1}}  # what a client that marks its rewinds writes


@pytest.mark.parametrize("is_first", [False, True])
def test_the_mark_that_follows_a_rewinds_next_prompt_undoes_only_what_was_left(reader, is_first):
    chat = Chat(reader, **MARKING)
    first = chat.work().last
    captured_by_job(chat.work(*TAX))
    chat.last = None if is_first else first
    chat.user(EXPORT[0]).mark_rewind().edit(EXPORT[2]).agent(EXPORT[1])
    assert captured_by_job(chat) == ([EXPORT[1]] if is_first else [ENDING, EXPORT[1]])


def test_each_of_two_terminals_keeps_its_own_conclusion(chat):
    other = chat.work().terminal()
    chat.user(TAX[0])
    other.user(EXPORT[0]).edit(EXPORT[2])
    chat.edit(TAX[2])
    captured_by_job(other.agent(EXPORT[1]))
    captured_by_job(chat.agent(TAX[1]))
    told = {(e.request, e.conclusion, *e.edited) for e in episodes_in(chat.reader)}
    assert told == {(REQUEST, ENDING, "mail/worker.py"), TAX, EXPORT}


def test_a_second_terminal_is_no_rewind(reader):
    chat = Chat(reader, **MARKING)
    other = chat.work().terminal()
    captured_by_job(chat.work(*TAX))
    assert captured_by_job(other.work(*EXPORT)) == [ENDING, TAX[1], EXPORT[1]]


def test_nor_does_its_short_reply_go_to_the_work_of_the_first(reader):
    chat = Chat(reader, **MARKING)
    other = chat.work().terminal()
    chat.work(*TAX)
    assert TAX[1] in captured_by_job(other.work(*KEY))


@pytest.fixture
def cut_as_one(chat, monkeypatch):
    """Two pieces of work in one episode, as 0.4.0 stored them."""
    chat.work().seconds += 300
    with monkeypatch.context() as patch:
        patch.setattr(work, "_is_finished", lambda _: False)
        assert len(chat.work("yes, go on", EXPORT[1]).episodes()) == 1
    return chat


def test_an_episode_that_is_now_cut_in_two_gets_its_first_conclusion_back(cut_as_one):
    assert {episode.conclusion for episode in cut_as_one.episodes()} == {ENDING, EXPORT[1]}


@pytest.mark.parametrize("change", [{"action": "delete"}, {"action": "revise", "text": "Mine"}])
def test_but_no_part_comes_back_of_one_that_the_user_ended(cut_as_one, reader, call, change):
    call("edit", id=entries_in(reader)[0].id, **change)
    before = entries_in(reader)
    cut_as_one.feed()
    assert entries_in(reader) == before
