"""Every threshold on a cosine, as one profile for each embedding model.

Cosines of different models do not compare. To support another model, measure it with
`ops/bench ranking silence autotag`, and add its profile here.
"""

import math
import os

from msgspec import Struct

from helix.index.arrays import Scores
from helix.text.comparison import Closeness

SMALL_STORE = 30


class Thresholds(Struct, frozen=True):
    """A profile. The defaults are those of the default model."""

    # Search
    chance: float = 0.17  # what unrelated texts reach in a store of one entry
    chance_per_decade: float = 0.04  # and how that rises with each tenfold growth
    least_best: float = 0.4  # scaling by a lower best cosine would make noise look strong
    # The gate
    spread: float = 0.17  # how fast the best of many unrelated entries comes nearer
    # Two episodes
    revisited: float = 0.5  # a later one returns to an earlier one's matter, if it says so
    same_matter: float = 0.7  # and even if it does not
    # Two entries
    continued: float = 0.3  # one continues the other, if they were stored together
    grouped: float = 0.45  # the mean between two groups that get one summary
    neighbour: float = 0.65  # they are related
    similar: float = 0.72  # the newer may be correcting the older
    linked: float = 0.75  # they deserve a link, if their topics differ
    paraphrase: float = 0.9
    near_identical: float = 0.93
    # Auto-tagging
    voter: float = 0.4  # a tagged entry has a say
    min_support: tuple[float, ...] = (0.5, 0.6, 0.7, 0.8)  # a tag's best voter, as they get sparser
    # Web enrichment
    passage: float = 0.4  # it bears on a note

    def floor(self, entries: int) -> float:
        """Below this, meaning alone makes no match in a store of so many entries."""
        return self.chance + self.chance_per_decade * math.log10(max(1, entries))

    def normalised(self, cosines: Scores, entries: int) -> Scores:
        """Cosines on a scale that all models and stores share: 0 by chance, 1 for a paraphrase.

        The best of n unrelated texts comes nearer with the root of log n.
        """
        rise = math.sqrt(math.log(max(entries, SMALL_STORE))) - math.sqrt(math.log(SMALL_STORE))
        return (cosines - self.chance - self.spread * rise) / (self.paraphrase - self.chance)

    def closeness(self, cosine: float) -> Closeness:
        return Closeness((cosine >= self.paraphrase) + (cosine >= self.near_identical))


PROFILES = {"all-minilm-l6-v2": Thresholds()}


def profile_of(model: str) -> Thresholds | None:
    """By the last part of a hub name or of a folder's path."""
    return PROFILES.get(os.path.basename(model.rstrip("/")).rpartition("--")[2].lower())


def thresholds_for(model: str) -> Thresholds:
    """A model that was never measured borrows the default model's, and the doctor says so."""
    return profile_of(model) or Thresholds()
