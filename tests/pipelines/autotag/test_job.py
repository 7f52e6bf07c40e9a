import random
from pathlib import Path

import pytest

from helix.index.derived import TAGS
from helix.store.status import job_status
from helix.text.categories import category_of
from pipelines.autotag import job as autotag
from pipelines.autotag.job import TagAnswer, TagQuestion
from pipelines.jobs import JOBS
from pipelines.runtime import runner
from tests.support.chat import chat_server, use_model
from tests.support.old_notes import FONTS, LONER, RETRIES
from tests.support.processes import ids_in

WEBHOOK = "A payment webhook that is retried has the same signature as its first delivery."
UNDECIDED = "The nightly export wrote batch 100."


@pytest.fixture
def run(reader, clock):
    """Run the jobs up to auto-tag, and give the derived tags of each text that has some."""
    jobs, view = runner.Runner(reader.home, clock), reader.view()

    def run():
        for name in ("embed", "autotag"):
            jobs.run(JOBS[name], view.store, force=True)
            assert not job_status(view.store, name).last_error
        view.refresh()
        return {entry.text: tags for entry in view.entries() if (tags := view.derived.tags(entry))}

    return run


@pytest.fixture
def store(call):
    def store(*texts, **more):
        entries = [{"text": text, "topic": "shop", **more} for text in texts]
        return [found.entry.id for found in call("batch", entries=entries).entries]

    return store


def test_untagged_entry_gets_the_tags_and_category_of_those_like_it(call, store, run):
    store(*RETRIES, tags="payment, gotcha")
    store(*FONTS, tags="pdf")
    [webhook, _] = store(WEBHOOK, LONER)
    assert run() == {WEBHOOK: ["gotcha", "payment"]}
    reply = call("search", query="signature", tag="payment").text
    assert ids_in(reply)[0] == webhook
    assert "derived tags: gotcha, payment" in reply


def test_users_own_tags_win_at_once_and_the_log_is_untouched(call, reader, store, run):
    store(*RETRIES, tags="payment")
    [webhook] = store(WEBHOOK)
    log = Path(reader.view().store.log).read_bytes()
    assert run()
    assert Path(reader.view().store.log).read_bytes() == log
    call("edit", action="tag", id=webhook, tags="crypto")
    assert reader.refresh().find(webhook).derived_tags == []
    assert run() == {}
    assert reader.view().derived.table(TAGS).labelled("payment") == []


def test_derived_tags_follow_their_examples_and_their_text(call, store, run):
    [webhook] = store(WEBHOOK)
    assert run() == {}
    examples = store(*RETRIES, tags="payment")
    assert run() == {WEBHOOK: ["payment"]}
    for example in examples:
        call("edit", action="tag", id=example, tags="billing", remove="payment")
    assert run() == {WEBHOOK: ["billing"]}
    call("edit", action="revise", id=webhook, text=LONER)
    assert run() == {}


def test_only_entries_near_a_new_example_are_voted_on_again(store, run, monkeypatch):
    store(*FONTS, tags="pdf")
    store(WEBHOOK, LONER)
    run()
    judged = []
    monkeypatch.setattr(autotag, "category_of", lambda text, _: judged.append(text))
    store(RETRIES[1], tags="payment")
    run()
    assert judged == [WEBHOOK]


def test_step_by_step_gives_what_one_run_from_nothing_gives(call, reader, store, run):
    draw, ids = random.Random(5), []
    sentences = [part for text in (*RETRIES, *FONTS) for part in text.split(". ")]
    for _ in range(12):
        for _ in range(4):
            text = ". ".join(draw.sample(sentences, 2))
            tags = draw.choice(("", "pdf" if "font" in text else "payment"))
            ids += store(text, tags=tags, source=draw.choice(("a.py", "b.py", "")), force=True)
        call("edit", action="delete", id=ids.pop(draw.randrange(len(ids))))
        stepwise = run()
    Path(reader.view().store.file(TAGS.name)).unlink()
    assert len(stepwise) > 5
    assert run() == stepwise


def test_one_tag_in_a_large_store_does_not_spread_to_all_that_is_vaguely_like_it(store, run):
    store(*RETRIES, tags="webhook")
    vague = "The deploy webhook times out after a minute."
    store(vague)
    assert vague in run()
    store(*(f"Shelf {number} holds spare cables." for number in range(240)))
    assert vague not in run()


def test_second_run_writes_nothing_and_a_lost_table_is_rebuilt(reader, store, run):
    store(*RETRIES, tags="payment")
    store(WEBHOOK)
    first = run()
    files = [Path(reader.view().store.file(TAGS.name))]
    written = [path.stat().st_mtime_ns for path in files]
    assert run() == first
    assert [path.stat().st_mtime_ns for path in files] == written
    files[0].unlink()
    assert run() == first


def test_run_that_is_out_of_time_still_gets_on(store, run, monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", 0)
    store(*RETRIES[:2], tags="payment")
    store(*RETRIES[2:])
    assert [len(run()) for _ in range(3)] == [1, 2, 2]


@pytest.mark.parametrize(
    ("text", "voted", "category"),
    [
        ("We chose Postgres for its row locks.", "", "decision"),
        ("An order's total must never be negative.", "", "invariant"),
        ("To reset the database, run make fresh.", "", "how-to"),
        ("The cache made checkout 3x faster.", "", "performance"),
        ("Beware: we chose a lock that is not reentrant.", "", ""),
        ("The button is blue.", "", ""),
        ("We chose Postgres.", "architecture", "architecture"),
        ("gotcha: we chose Postgres.", "architecture", "gotcha"),
    ],
)
def test_category_comes_from_the_opening_then_the_vote_then_clear_wording(text, voted, category):
    assert category_of(text, voted) == category


def store_open_votes(store, pairs):
    """Entries so alike that the vote is split, whose tag only a reader of one word can tell."""
    for parity in ("odd", "even"):
        texts = [f"The nightly export, {parity} shard, wrote batch {n}." for n in range(pairs)]
        for number, text in enumerate(texts):
            store(text, tags=("red", "blue", "green")[number % 3])
    store(UNDECIDED)


def colour(question, shift):
    number = int(question.partition("batch ")[2].partition(".")[0])
    return f"**{('Red', 'Blue', 'Green')[(number + shift) % 3]}**."


@pytest.mark.parametrize(("shift", "tags"), [(0, {UNDECIDED: ["blue"]}), (1, {})])
def test_model_decides_open_votes_only_if_it_is_right_on_known_ones(
    reader, clock, store, run, shift, tags
):
    store_open_votes(store, 24)
    assert run() == {}
    with chat_server(lambda question: colour(question, shift)) as server:
        use_model(reader.home, url=server.url)
        assert run() == tags
        asked = len(server.requests)
        assert (asked == autotag.TRIALS + 1) if tags else (0 < asked < autotag.TRIALS)
        clock.advance(days=1)
        assert run() == tags
        assert len(server.requests) == asked


def test_model_is_not_asked_where_it_cannot_be_measured(reader, store, run):
    store_open_votes(store, 6)
    with chat_server(lambda question: colour(question, 0)) as server:
        use_model(reader.home, url=server.url)
        assert run() == {}
    assert server.requests == []


def test_remote_answer_must_be_the_right_models_and_one_of_the_options():
    question = TagQuestion("small", "abcd1234", "A note.", ("pdf", "payment"))
    assert autotag.fits(question, TagAnswer("small", "pdf"))
    assert autotag.fits(question, TagAnswer("small", ""))
    assert not autotag.fits(question, TagAnswer("other", "pdf"))
    assert not autotag.fits(question, TagAnswer("small", "invented"))


def test_a_tag_that_tells_an_entrys_state_does_not_spread(store, run):
    store(*RETRIES, tags=["payment", "sync-conflict", "rejected"])
    store(WEBHOOK)
    assert run()[WEBHOOK] == ["payment"]
