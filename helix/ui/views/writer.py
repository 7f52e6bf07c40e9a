"""The writer: which one is chosen, how it has done, what it has cost, and the others on offer."""

from msgspec import structs

from helix import clock
from helix.doctor.writer import check_writer
from helix.index.reader import Reader
from helix.inject.costs import writers_bill
from helix.store.reading_list import ReadingList
from helix.store.writer_state import writer_state
from helix.ui.problems import shown_diagnosis
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question
from pipelines.learn.offers import TERMS, USUAL_TOKENS, writer_offers
from pipelines.learn.trial_cases import CASES
from pipelines.learn.unread import unread_talks

BILLED_DAYS = 30


def writer(reader: Reader, _: Question) -> Json:
    config, store = reader.config, reader.view().store
    trial = writer_state(reader.home).trial_of(config)
    verdicts = dict.fromkeys(trial.right, "right") | dict.fromkeys(trial.wrong, "wrong")
    progress = ReadingList(store)
    unread = {talk.conversation for talk in unread_talks(reader, progress)}
    unqueued = sum(not progress.is_queued(name) for name in unread)
    since = reader.now() - (BILLED_DAYS - 1) * clock.DAY
    return {
        "settings": structs.asdict(config.learn),
        "state": list(map(shown_diagnosis, check_writer(reader))),
        "has_passed": trial.has_passed,
        "cases": [{"name": each.name, "verdict": verdicts.get(each.name, "")} for each in CASES],
        "billed_days": BILLED_DAYS,
        "bill": writers_bill(reader, since, store if project_of(reader) else None).line,
        "queued": len(unread) - unqueued,
        "unqueued": unqueued,
        "unqueued_tokens": unqueued * USUAL_TOKENS,
        "offers": writer_offers(config),
        "terms": TERMS,
    }
