"""All the jobs together, over time and in trouble."""

from pathlib import Path

from helix import clock as time
from helix.search.context.page import assemble
from helix.search.spiral.insights import open_insights
from helix.search.spiral.levels import level_of
from helix.search.spiral.summaries import summaries
from helix.store.layout import DATABASE
from helix.store.status import job_status
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.spiral import Jobs, stamps

FORGOTTEN = [
    f"The {job} export failed at night because the report server ran out of disk space. "
    f"We cleared the temporary files of the {job} export and ran it again by hand. "
    "The export keeps its temporary files until the report server is restarted. "
    "Nobody was paged, since the disk alert only watches the database volume."
    for job in ("sales", "tax", "stock", "payroll", "refund", "audit")
]


def test_a_year_of_use(reader, call, clock):
    def store(text, **more):
        return call("store", text=text, terse=True, **more).entries[0].entry.id

    def level(entry_id):
        return level_of(reader.refresh().find(entry_id), clock())

    def run_what_is_due():
        assert runner.run_all(JOBS.values(), reader.home.all_stores()) == {}

    runner, place = Runner(reader.home, now=clock), reader.view().store
    weekly = store("Deploys go out from the release branch", topic="deploy")
    lasting = store("architecture: only the ledger writes to the accounts table", topic="ledger")
    forgotten = [store(text, topic="exports") for text in FORGOTTEN]
    originals = {entry.id: entry for entry in reader.view().entries()}
    log = Path(place.log).read_bytes()

    descent = []
    for week in range(52):
        call("read", id=weekly)
        if week % 13 == 0:
            store(f"The price list of quarter {week // 13} came from finance", topic="prices")
        run_what_is_due()
        assert level(weekly) == 1
        descent.append(level(forgotten[0]))
        clock.advance(days=7)
        assert level(weekly) == 2

    assert descent == [1] + [2] * 2 + [3] * 8 + [4] * 26 + [5] * 15
    assert (level(lasting), {level(entry_id) for entry_id in forgotten}) == (3, {5})
    [summary] = summaries(reader.view())
    assert set(summary.originals) == set(forgotten)
    assert summary.render() in assemble(reader, "", 8_000).text

    for expected in (4, 3, 2, 1):
        clock.advance(hours=1)
        assert call("search", query="payroll", mode="or").entries[0].entry.id == forgotten[3]
        run_what_is_due()
        assert level(forgotten[3]) == expected
    assert FORGOTTEN[3] in assemble(reader, "", 8_000).text

    assert {entry_id: reader.view().get(entry_id) for entry_id in originals} == originals
    assert Path(place.log).read_bytes().startswith(log)

    jobs = Jobs(reader)
    jobs()
    before = stamps(place)
    for name in JOBS:
        jobs(name)
        assert stamps(place) == before, f"{name} changed a file"


def test_a_failing_job_backs_off_and_holds_up_no_other(reader, call, clock):
    call("store", text="Refunds round down")
    runner, store, job = Runner(reader.home, now=clock), reader.view().store, JOBS["evolve"]
    Path(store.file(DATABASE)).mkdir()

    failed = runner.run_all(JOBS.values(), [store])
    assert DATABASE in failed[f"evolve on {store.path}"]
    assert job_status(store, "embed").last_error == job_status(store, "reindex").last_error == ""

    waits = []
    for _ in range(5):
        start = clock()
        while not runner.is_due(job, store):
            clock.advance(minutes=1)
        waits.append(clock() - start)
        runner.run(job, store)
    assert waits == [1, 2, 4, 8, 16]

    Path(store.file(DATABASE)).rmdir()
    clock.advance(hours=1)
    runner.run(job, store)
    assert (job_status(store, "evolve").failures, job_status(store, "evolve").last_error) == (0, "")


def test_one_bad_entry_stops_no_other(reader, call, clock):
    texts = [
        "This record is about to be damaged on the disk",
        "?! ... \0\1\2 \u202e",
        "9" * 50_000,
        "word " * 700,
        "word " * 699,
        "The mail timeout is 30 seconds",
        "The mail timeout is 60 seconds",
    ]
    date = time.day(clock() - 400 * time.DAY)
    entries = [{"text": text, "date": date, "links": "nowhere:7"} for text in texts]
    ids = [found.entry.id for found in call("batch", entries=entries).entries]
    call("read", id=ids[0])
    jobs, log = Jobs(reader), Path(reader.view().store.log)
    jobs("reindex")
    with log.open("r+b") as file:
        file.seek(log.read_bytes().index(b"about to be"))
        file.write(b"ABOUT")

    jobs("embed", "anchor", "evolve", "autotag", "relate", "compress", "insights")

    assert open_insights(reader)[0].ids == tuple(ids[-2:])
    assert texts[-1] in assemble(reader, "mail timeout", 8_000).text
