"""What the doctor would report, as far as it can tell without running a model or a trial."""

import threading
import time

from helix.doctor import models
from helix.doctor.checks import CHECKS, Check, run_check
from helix.doctor.diagnosis import Diagnosis
from helix.index.reader import Reader
from helix.ui.questions import Json

SLOW = ("logs", "repositories", "derived files")  # they read every store
SLOW_SECONDS = 300
RECHECK_SECONDS = 30  # while they have something to say
_NOT_RUN = ("embedding model", "language model", "trial run")


def shown_diagnosis(diagnosis: Diagnosis) -> Json:
    return {"state": diagnosis.state, "message": diagnosis.message, "fix": diagnosis.fix}


class Problems:
    """Runs the checks with a reader of its own, beside the page's questions."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._lock = threading.Lock()
        self._slow: list[Json] = []
        self._slow_at = -float("inf")

    def current(self) -> list[Json]:
        quick = [check for name, check in CHECKS.items() if name not in SLOW + _NOT_RUN]
        with self._lock:
            pause = RECHECK_SECONDS if self._slow else SLOW_SECONDS
            if time.monotonic() > self._slow_at + pause:
                self._slow = self._run([CHECKS[name] for name in SLOW])
                self._slow_at = time.monotonic()
            return self._slow + self._run([*quick, models.check_models_in_use])

    def _run(self, checks: list[Check]) -> list[Json]:
        found = (
            each
            for check in checks
            for each in run_check(check, self._reader.refresh(), repair=False)
        )
        return [shown_diagnosis(each) for each in found if each.state != "ok"]
