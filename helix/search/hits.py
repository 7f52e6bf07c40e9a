"""A search's answer."""

from msgspec import Struct

from helix.index.arrays import Mask
from helix.index.view import View
from helix.log.entry import Entry
from helix.memory import Found


class Hit(Found):
    """An entry that was found, with each part of its score."""

    __slots__ = ("beside", "boosts", "cosine", "keyword", "neighbours", "newer", "score")

    def __init__(self, view: View, row: int, entry: Entry, score: float = 0.0) -> None:
        super().__init__(view, row, entry)
        self.score = score  # relevance, times every boost
        self.keyword = 0.0  # BM25, as a share of the query's best
        self.cosine: float | None = None  # raw
        self.neighbours = 0.0
        self.boosts: dict[str, float] = {}
        self.newer = ""  # the id of a near-identical entry that was written later
        self.beside = ""  # the id of the hit that this related entry came along with

    def boost(self, name: str, factor: float) -> None:
        if factor != 1:
            self.boosts[name] = factor
            self.score *= factor


class Results(Struct):
    hits: list[Hit]
    matches: list[tuple[View, Mask]] = []  # every matching row; filled in if they are counted
    keyword_weight: float = 1.0
    notice: str = ""  # what the reader should know about this search, such as "keyword only"
