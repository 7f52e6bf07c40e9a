from pathlib import Path

import msgspec
import pytest

from helix.index.derived import ANCHORS, Place
from helix.search.spiral.summaries import SUMMARIES, summaries, summary_of
from helix.search.spiral.uses import record_uses
from helix.store import files
from helix.store.status import job_status
from pipelines.compress import job as compress
from pipelines.compress.job import Advice, HeadlineRequest
from pipelines.jobs import JOBS
from pipelines.runtime import budget, runner
from tests.support.chat import chat_server, completion, use_model
from tests.support.old_notes import FONTS, LONER, RETRIES, store_old

HEADLINE = "Handling retried payment webhooks"


@pytest.fixture
def run(reader, clock):
    """Run the jobs up to compress, and give the summaries."""
    jobs, store = runner.Runner(reader.home, clock), reader.view().store

    def run():
        for name in ("embed", "evolve", "compress"):
            jobs.run(JOBS[name], store, force=True)
            assert not job_status(store, name).last_error
        return summaries(reader.refresh().view())

    return run


def files_with(reader, text):
    paths = filter(Path.is_file, Path(reader.home.path).rglob("*"))
    return [path.name for path in paths if text.encode() in path.read_bytes()]


def test_related_old_entries_share_one_summary_in_their_own_sentences(call, reader, run):
    ids = store_old(call, (*RETRIES, *FONTS, LONER))
    assert {summary.originals for summary in run()} == {ids[:4], ids[4:6]}
    summary = summary_of(reader.view(), ids[2])
    assert len(summary.text) <= len("".join(RETRIES)) / 4
    lines = summary.text.splitlines()
    assert [line for line in lines if line[0] == "-"] == [f"- {t.split('. ')[0]}." for t in RETRIES]
    assert all(line[2:] in " ".join(RETRIES) for line in lines)
    assert summary.render().startswith(f"shop · summary of 4 entries: #{ids[0]} #{ids[1]}")
    assert summary_of(reader.view(), ids[6]) is None
    assert [entry.text for entry in reader.view().entries()] == [*RETRIES, *FONTS, LONER]


def test_entries_are_summarised_only_once_they_reach_l5(call, clock, run):
    call("batch", entries=[{"text": text, "topic": "shop"} for text in RETRIES])
    assert run() == []
    clock.advance(days=300)
    assert len(run()) == 1


def test_entry_that_climbs_back_leaves_its_summary(call, reader, clock, run):
    ids = store_old(call, RETRIES)
    run()
    record_uses([reader.find(ids[0])], clock())
    assert [summary.originals for summary in run()] == [ids[1:]]
    record_uses(map(reader.find, ids), clock())
    assert run() == []


def test_superseded_stale_and_doubtful_entries_stay_out(call, reader, run):
    ids = store_old(call, RETRIES, source="pay.py")
    store_old(call, ["Payment webhooks may be retried for three days."], confidence=0.4)
    call("store", text="Webhooks are no longer retried.", topic="shop", supersedes=ids[0])
    place = Place(reader.find(ids[1]).entry.anchor, "pay.py", "its code changed")
    ANCHORS.publish(reader.view().store, {ids[1]: place})
    assert [summary.originals for summary in run()] == [ids[2:]]


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "delete"},
        {"action": "revise", "text": "Payment webhooks are retried nine times."},
        {"action": "rename", "topic": "shop", "new_name": "billing"},
    ],
)
def test_readers_ignore_a_summary_as_soon_as_an_original_changes(call, reader, run, edit):
    ids = store_old(call, RETRIES)
    assert run()
    call("edit", **({} if "topic" in edit else {"id": ids[0]}), **edit)
    assert summary_of(reader.refresh().view(), ids[1]) is None
    assert summaries(reader.view()) == []
    assert len(run()) == 1


def test_second_run_writes_nothing_and_a_lost_table_is_rebuilt(call, reader, run):
    store_old(call, RETRIES)
    first, table = run(), Path(reader.view().store.file(SUMMARIES.name))
    written = table.stat().st_mtime_ns
    assert run() == first
    assert table.stat().st_mtime_ns == written
    table.write_bytes(table.read_bytes()[:-9])
    assert run() == first


def test_damaged_table_is_replaced_even_with_nothing_to_summarise(call, reader, run):
    call("store", text=LONER)
    files.replace(reader.view().store.file(SUMMARIES.name), [b"junk"])
    assert run() == []
    assert reader.view().derived.table(SUMMARIES).sound


def test_run_that_is_out_of_time_still_gets_on(call, reader, run, monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", 0)
    store_old(call, (*RETRIES, *FONTS))
    assert [len(run()) for _ in range(3)] == [1, 2, 2]
    assert job_status(reader.view().store, "compress").backlog == 0


def test_group_that_cannot_be_summarised_does_not_stop_the_others(call, run, monkeypatch):
    def fussy(entries):
        assert entries[0].text in FONTS
        return summarise(entries)

    summarise = compress.summarise
    monkeypatch.setattr(compress, "summarise", fussy)
    ids = store_old(call, (*RETRIES, *FONTS))
    assert [summary.originals for summary in run()] == [ids[4:]]


@pytest.mark.parametrize("form", ['Title: "{}."', "<title>{}</title>"])
def test_model_writes_a_marked_headline(call, reader, clock, run, form):
    def answer(_):
        return form.format(HEADLINE)

    store_old(call, RETRIES)
    with chat_server(answer) as server:
        use_model(reader.home, url=server.url)
        [summary] = run()
        assert f"\n  model-written: {HEADLINE}\n" in summary.render()
        assert len(summary.headline + summary.text) <= len("".join(RETRIES)) / 4
        clock.advance(days=1)
        store_old(call, [LONER])
        assert run() == [summary]
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "Payment webhooks are retried 7 times",
        "Payment webhook retries in billing/hooks.py",
        "Payment webhooks can arrive out of order",
        completion("Payment webhooks are retried when the", "length"),
    ],
)
def test_invented_copied_or_unfinished_headline_is_dropped(call, reader, run, answer):
    store_old(call, RETRIES)
    with chat_server(lambda _: answer) as server:
        use_model(reader.home, url=server.url, model="small")
        [summary] = run()
    assert (summary.read_by, summary.headline) == ("small", "")


def test_model_is_not_asked_when_nothing_is_old(call, reader, run):
    call("batch", entries=[{"text": text, "topic": "shop"} for text in RETRIES])
    with chat_server(lambda _: HEADLINE) as server:
        use_model(reader.home, url=server.url)
        run()
    assert server.requests == []


def test_model_time_is_capped_and_followed_by_a_rest(call, reader, clock, run, monkeypatch):
    def read():
        return sum(bool(summary.read_by) for summary in run())

    monkeypatch.setattr(budget, "SECONDS_PER_RUN", 1e-6)
    store_old(call, (*RETRIES, *FONTS))
    with chat_server(lambda _: HEADLINE) as server:
        use_model(reader.home, url=server.url)
        assert read() == 1
        assert job_status(reader.view().store, "compress").backlog == 0
        clock.advance(minutes=59)
        assert read() == 1
        clock.advance(minutes=1)
        assert read() == 2


def test_failing_model_costs_only_the_headline_until_the_settings_change(call, reader, run):
    store_old(call, RETRIES)
    with chat_server(lambda _: (500, b"out of memory")) as broken:
        use_model(reader.home, url=broken.url)
        assert [summary.headline for summary in run() + run()] == ["", ""]
        assert len(broken.requests) == 1
        with chat_server(lambda _: HEADLINE) as sound:
            use_model(reader.home, url=sound.url)
            assert run()[0].headline == HEADLINE


def test_text_erased_while_the_model_works_is_in_no_file_afterwards(call, reader, run):
    def erase_first(_):
        if reader.refresh().find(ids[0]):
            call("edit", action="delete", id=ids[0])
            call("topics", action="compact", log=True, apply=True)
        return HEADLINE

    ids = store_old(call, RETRIES)
    run()
    assert "summaries.bin" in files_with(reader, "retried five times")
    with chat_server(erase_first) as server:
        use_model(reader.home, url=server.url)
        assert run() == []
    assert files_with(reader, "retried five times") == []
    assert [summary.originals for summary in run()] == [ids[1:]]


def test_remote_advice_must_be_the_right_models():
    draft = HeadlineRequest("small", ("a", "b"), ["One.", "Two."])
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(draft), type=HeadlineRequest) == draft
    assert compress.fits(draft, Advice("small", "Anything"))
    assert not compress.fits(draft, Advice("other", ""))
