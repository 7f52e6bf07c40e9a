"""Judge whether a prompt holds a lasting instruction: a logistic regression on cues and meaning."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from msgspec import Struct

from helix.index.embedding.model import Vectors
from helix.index.reader import Reader
from helix.inject.evidence import as_query
from helix.text.instructions import FEATURES, features, is_outright, sayings_in

WEIGHTS_FILE = "classifier.json"
PASTED_CHARACTERS = 600  # in a longer prompt, even plain words may be someone else's
CLEAR = 2.0


class Coefficients(Struct, frozen=True):
    """The regression's weights. A score above 0 is an instruction.

    `python -m ops.benchmarks.noticing` fits them.
    """

    cues: dict[str, float]
    model: str
    meaning: list[float]  # of the prompt's vector
    usual_meaning: float  # stands in for that while the model is missing, or is another

    def of_saying(self, saying: str, prompt_length: int) -> float:
        pairs = zip(FEATURES, features(saying, prompt_length), strict=True)
        score = sum(self.cues[name] * value for name, value in pairs) + self.usual_meaning
        is_plain = prompt_length <= PASTED_CHARACTERS and is_outright(saying)
        return max(score, CLEAR) if is_plain else score

    def of_prompt(self, prompt: str, embed: Callable[[str], Vectors | None]) -> tuple[float, str]:
        """A prompt's best score and its sentence. Meaning decides only the close cases."""
        scored = ((self.of_saying(each, len(prompt)), each) for each in sayings_in(prompt))
        score, saying = max(scored, default=(-np.inf, ""))
        if abs(score) < CLEAR and (vector := embed(as_query(prompt))) is not None:
            score += float(vector @ np.array(self.meaning)) - self.usual_meaning
        return score, saying


@cache
def weights() -> Coefficients:
    return msgspec.json.decode(
        files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Coefficients
    )


def lasting_instruction(reader: Reader, prompt: str) -> str:
    """The sentence of a prompt that looks like a lasting instruction, or ""."""
    score, saying = weights().of_prompt(prompt, lambda text: _vector(reader, text))
    return saying if score > 0 else ""


def _vector(reader: Reader, text: str) -> Vectors | None:
    model = reader.embedder.model(wait=False)
    if model is None or reader.config.embedding.model != weights().model:
        return None
    return reader.embedder.embed_query(model, text)
