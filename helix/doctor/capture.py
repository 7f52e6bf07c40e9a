"""Whether conversations can still be read. Their format is each client's to change."""

from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, problem
from helix.index import keys
from helix.index.reader import Reader
from helix.store.inbox import capture_health
from helix.text.formatting import plural


def check_capture(reader: Reader) -> Iterator[Diagnosis]:
    troubles = (capture_health(store).problem for store in reader.home.store_folders())
    if trouble := next(filter(None, troubles), ""):
        yield problem(trouble, "upgrade Helix, then run `helix feed --conversations` there")
    elif not reader.config.capture.enabled:
        yield ok("conversations are not captured here")
    else:
        view = reader.refresh().view()
        count = plural(len(view.rows(keys.EPISODES)), "episode")
        broken = capture_health(view.store).broken_lines
        skipped = f"; {plural(broken, 'broken line')} skipped" if broken else ""
        yield ok(f"conversations are captured; this project has {count}{skipped}")
