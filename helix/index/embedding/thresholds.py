"""Every threshold on a cosine, as one profile for each embedding model.

Cosines of different models do not compare. To support another model, measure it with
`ops/bench ranking silence autotag`, and add its profile here.
"""

import math
import os

from msgspec import Struct

from helix.text.comparison import Closeness


class Thresholds(Struct, frozen=True):
    # Search
    chance: float  # what unrelated texts reach in a store of one entry
    chance_per_decade: float  # and how that rises with each tenfold growth
    least_best: float  # scaling by a lower best cosine would make noise look strong
    # The hooks' gate on a prompt or an error
    likely: float  # enough when the note has many of the words too
    clear: float  # enough alone, for a note stored on purpose
    sure: float  # a fed entry then needs only as many words as a likely note
    supporting_gap: float  # how far below the best a second note may be
    # Two entries
    grouped: float  # the mean between two groups that get one summary
    neighbour: float  # they are related
    similar: float  # the newer may be correcting the older
    linked: float  # they deserve a link, if their topics differ
    paraphrase: float
    near_identical: float
    # Auto-tagging
    voter: float  # a tagged entry has a say
    backings: tuple[float, ...]  # the one close voter that a tag needs, as examples get sparser
    # Web enrichment
    passage: float  # it bears on a note

    def floor(self, entries: int) -> float:
        """Below this, meaning alone makes no match in a store of so many entries."""
        return self.chance + self.chance_per_decade * math.log10(max(1, entries))

    def closeness(self, cosine: float) -> Closeness:
        return Closeness((cosine >= self.paraphrase) + (cosine >= self.near_identical))


MINILM = Thresholds(
    chance=0.17,
    chance_per_decade=0.04,
    least_best=0.4,
    likely=0.45,
    clear=0.55,
    sure=0.65,
    supporting_gap=0.12,
    grouped=0.45,
    neighbour=0.65,
    similar=0.72,
    linked=0.75,
    paraphrase=0.9,
    near_identical=0.93,
    voter=0.4,
    backings=(0.5, 0.6, 0.7, 0.8),
    passage=0.4,
)
PROFILES = {"all-minilm-l6-v2": MINILM}


def profile_of(model: str) -> Thresholds | None:
    """By the last part of a hub name or of a folder's path."""
    return PROFILES.get(os.path.basename(model.rstrip("/")).rpartition("--")[2].lower())


def thresholds_for(model: str) -> Thresholds:
    """A model that was never measured borrows the default model's, and the doctor says so."""
    return profile_of(model) or MINILM
