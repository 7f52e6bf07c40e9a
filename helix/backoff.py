"""The one rule for when to try again after a failure."""

from msgspec import Struct


class Backoff(Struct, frozen=True):
    """Exponential back-off: after n failures in a row, wait min(first × 2ⁿ⁻¹, longest).

    The delay has the unit of the two fields.
    """

    first: int
    longest: int

    def delay(self, failures: int) -> int:
        return min(self.first << min(failures - 1, self.longest.bit_length()), self.longest)
