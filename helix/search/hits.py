"""What passes through the pipeline: shortlists of rows, and then the entries read from them."""

import math

import numpy as np
from msgspec import Struct, field

from helix.index.arrays import Rows, Scores
from helix.index.elsewhere import ProjectName
from helix.index.reader import Found
from helix.index.view import View


class Shortlist(Struct):
    """Candidates from one store. The arrays run parallel to `rows`, which ascend."""

    view: View
    rows: Rows
    relevance: Scores  # 0 is no match, and the best match has about 1
    parts: dict[str, Scores] = {}  # of a query's relevance: keyword, cosine and neighbours
    scores: Scores = field(default_factory=lambda: np.zeros(0))  # once it has been scored
    boosts: dict[str, Scores] = {}  # the factors in them


class Hit(Found, eq=False):
    """An entry that was selected, with each part of its score."""

    score: float = 0.0
    shortlist: Shortlist | None = None  # that it came from, unless another hit brought it along
    slot: int = 0  # its place there
    later_boosts: dict[str, float] = field(default_factory=dict)  # applied after it was read
    newer: str = ""  # the id of a near-identical entry that was written later
    beside: str = ""  # the id of the hit that this related entry came along with
    projects: tuple[ProjectName, ...] = ()  # in a search of everywhere: its own, then its copies'

    @property
    def keyword(self) -> float:
        """BM25, as a share of the query's best."""
        return self._part("keyword") or 0.0

    @property
    def cosine(self) -> float | None:
        return self._part("cosine")

    @property
    def neighbours(self) -> float:
        """The relevance that the entries next to it gave."""
        return self._part("neighbours") or 0.0

    @property
    def boosts(self) -> dict[str, float]:
        factors = self.shortlist.boosts.items() if self.shortlist else ()
        early = {name: float(each[self.slot]) for name, each in factors if each[self.slot] != 1}
        return early | self.later_boosts

    @property
    def is_superseded(self) -> bool:
        return "superseded" in self.later_boosts

    def boost(self, name: str, factor: float) -> None:
        if factor != 1:
            self.later_boosts[name] = factor
            self.score *= factor

    def _part(self, name: str) -> float | None:
        values = self.shortlist.parts.get(name) if self.shortlist else None
        if values is None or math.isnan(values[self.slot]):
            return None
        return float(values[self.slot])
