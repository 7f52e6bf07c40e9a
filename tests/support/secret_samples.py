"""Made-up secrets in real layouts, and near misses in the manner of real code. Model-written.

The texts are in `tests/samples/masking/`, with a line of `%%` between two. There, `«…»` marks a
secret, `‹a24›` stands for 24 random characters and `‹esc›` for the escape of a colour code. Keys
are thus put together at run time, so that no scanner takes them for real.
"""

import random
import re
import string
from pathlib import Path

from msgspec import Struct

from helix.text.secrets import MASK

FOLDER = Path(__file__).parents[1] / "samples/masking"
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
}
SPLIT_SEED = 20


class Sample(Struct, frozen=True):
    marked: str

    @property
    def text(self) -> str:
        return re.sub("[«»]", "", self.marked)

    @property
    def masked(self) -> str:
        return re.sub("«[^»]*»", MASK, self.marked)

    def is_hidden_in(self, masked: str) -> bool:
        """Whether every character that is left can be found, in order, outside the secrets."""
        outside = iter(re.sub("«[^»]*»", "", self.marked))
        return all(character in outside for character in masked.replace(MASK, ""))


def read_samples(name: str) -> list[Sample]:
    chance = random.Random(name)

    def noise(slot: re.Match[str]) -> str:
        return "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    written = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").replace("‹esc›", "\x1b")
    return [Sample(text) for text in re.sub(r"‹(\w)(\d+)›", noise, written)[:-1].split("\n%%\n")]


def split(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Two thirds to work with, and the third that was set aside while the rules were written."""
    shuffled = random.Random(SPLIT_SEED).sample(samples, len(samples))
    third = -(-len(samples) // 3)
    return shuffled[third:], shuffled[:third]
