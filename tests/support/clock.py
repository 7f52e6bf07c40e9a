from helix import clock


class FakeClock:
    """Stands still at the time it was made, until it is moved."""

    def __init__(self):
        self.minutes = clock.now()

    def __call__(self):
        return self.minutes

    def advance(self, days=0, hours=0, minutes=0):
        self.minutes += int(days * clock.DAY + hours * clock.HOUR + minutes)
