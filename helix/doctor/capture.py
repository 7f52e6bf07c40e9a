"""Whether conversations are captured, and which were left out."""

from collections import Counter
from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.index import keys
from helix.index.reader import Reader
from helix.store.home import GLOBAL
from helix.store.inbox import HEADLESS, Health, capture_health
from helix.text.formatting import plural
from helix.transfer.omissions import counted


def check_capture(reader: Reader) -> Iterator[Diagnosis]:
    troubles = (capture_health(store).problem for store in reader.home.store_folders())
    view = reader.refresh().view()
    health = capture_health(view.store)
    if trouble := next(filter(None, troubles), ""):
        yield problem(trouble, "upgrade Helix, then run `helix feed --conversations` there")
    elif not reader.config.capture.enabled:
        yield ok("conversations are not captured here")
    elif view.store.scope == GLOBAL:
        yield ok("conversations are captured in projects; run the doctor in one to check that")
    else:
        count = plural(len(view.rows(keys.EPISODES)), "episode")
        broken = health.broken_lines
        skipped = f"; {plural(broken, 'broken line')} skipped" if broken else ""
        yield ok(f"conversations are captured; this project has {count}{skipped}")
    if health.left_out:
        yield _left_out(health)


def _left_out(health: Health) -> Diagnosis:
    reasons = Counter(reason for each in health.left_out.values() for reason in each)
    count = plural(len(health.left_out), "conversation")
    message = f"{count} left out here, wholly or in part: {counted(reasons)}"
    if HEADLESS not in reasons:
        return ok(message)
    return remark(
        message,
        "if those that scripts began are wanted, run `helix config capture.headless true`, "
        "and then `helix feed --conversations`",
    )
