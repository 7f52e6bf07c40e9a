"""Every threshold on a cosine. They are on the one scale onto which each model is calibrated."""

import math

from helix.index.arrays import Scores
from helix.text.comparison import Closeness

# Search
CHANCE = 0.17  # what unrelated texts reach in a store of one entry
CHANCE_PER_DECADE = 0.04  # and how that rises with each tenfold growth
LEAST_BEST = 0.4  # scaling by a lower best cosine would make noise look strong
# The gate
SPREAD = 0.17  # how fast the best of many unrelated entries comes nearer
SMALL_STORE = 30
# Two episodes
REVISITED = 0.5  # a later one returns to an earlier one's matter, if it says so
SAME_MATTER = 0.7  # and even if it does not
# Two entries
CONTINUED = 0.3  # one continues the other, if they were stored together
GROUPED = 0.45  # the mean between two groups that get one summary
NEIGHBOUR = 0.65  # they are related
SIMILAR = 0.72  # the newer may be correcting the older
LINKED = 0.75  # they deserve a link, if their topics differ
PARAPHRASE = 0.9
NEAR_IDENTICAL = 0.93
# Auto-tagging
VOTER = 0.4  # a tagged entry has a say
MIN_SUPPORT = (0.5, 0.6, 0.7, 0.8)  # a tag's best voter, as they get sparser
# Web enrichment
PASSAGE = 0.4  # it bears on a note


def floor(entries: int) -> float:
    """Below this, meaning alone makes no match in a store of so many entries."""
    return CHANCE + CHANCE_PER_DECADE * math.log10(max(1, entries))


def normalised(cosines: Scores, entries: int) -> Scores:
    """Cosines on a scale that stores of all sizes share: 0 by chance, 1 for a paraphrase.

    The best of n unrelated texts comes nearer with the root of log n.
    """
    rise = math.sqrt(math.log(max(entries, SMALL_STORE))) - math.sqrt(math.log(SMALL_STORE))
    return (cosines - CHANCE - SPREAD * rise) / (PARAPHRASE - CHANCE)


def closeness(cosine: float) -> Closeness:
    return Closeness((cosine >= PARAPHRASE) + (cosine >= NEAR_IDENTICAL))
