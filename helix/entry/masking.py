"""Mask the secrets in what is about to be written, and say where."""

import re
from collections import Counter
from collections.abc import Sequence

from helix.entry import codec
from helix.entry.entry import BOOKKEEPING, Entry
from helix.text.secrets import MASK, mask_secrets, well_formed
from helix.text.secrets.detectors import Secret
from helix.text.secrets.private import private_passages
from helix.text.secrets.scanner import with_masks

NAMED_PLACES = 5
LEAD_CHARACTERS = 24


class Masking:
    """The masking of one command. If it is not `enabled`, text is only made well-formed.

    Nobody reviews `captured` text, so it also loses what only may be a secret.
    """

    def __init__(self, enabled: bool = True, *, captured: bool = False) -> None:
        self.enabled = enabled
        self.captured = captured
        self.kinds: Counter[str] = Counter()
        self._places: list[str] = []

    def text(
        self, text: str, place: str = "", *, keep_lines: bool = False, known: Sequence[Secret] = ()
    ) -> str:
        """Mask a text, which `place` names in the notice.

        With `keep_lines`, no line changes its number. `known` are secrets that the caller found
        in a well-formed text with no private passage.
        """
        return self._text(text, place, captured=self.captured, keep_lines=keep_lines, known=known)

    def entry(self, entry: Entry, place: str = "") -> Entry:
        """The entry with its text, and every field that a person or a file has worded, masked.

        One with an id was stored before, perhaps when a tag that is never closed hid nothing. It
        keeps what follows such a tag, which nobody would be told that it lost.
        """
        text = self._text(entry.text, place, captured=self.captured, unclosed=not entry.id)
        entry = entry.changed(text=text)
        fields = codec.to_fields(entry)
        masked = {
            name: self._value(value, f"the metadata of {place or 'the entry'}")
            for name, value in fields.items()
            if name != "text" and name not in BOOKKEEPING
        }
        return entry if fields | masked == fields else codec.from_fields(fields | masked)

    def notices(self, what: str = "masked before storing") -> list[str]:
        if not self.kinds:
            return []
        kinds = ", ".join(f"{kind} ×{count}" for kind, count in self.kinds.items())
        places = self._places[:NAMED_PLACES]
        places += ["and more"] if self.kinds.total() > NAMED_PLACES else []
        return [f"{what}: {kinds} ({'; '.join(places)}). In a terminal, --no-mask keeps the text"]

    def _text(
        self,
        text: str,
        place: str,
        *,
        captured: bool = False,
        keep_lines: bool = False,
        unclosed: bool = True,
        known: Sequence[Secret] = (),
    ) -> str:
        text = well_formed(text)
        if not (text and self.enabled):
            return text
        # The passages go first, since a secret's mask might take one of their tags with it.
        passages = private_passages(text, unclosed=unclosed)
        public = with_masks(text, passages, keep_lines=keep_lines)
        result, kinds = mask_secrets(public, keep_lines=keep_lines, captured=captured, known=known)
        kinds += [passage.kind for passage in passages]
        self.kinds.update(kinds)
        if kinds and len(self._places) < NAMED_PLACES:
            self._places += _places(text, result, place)
        return result

    def _value(self, value: object, place: str) -> object:
        """A field's value with every text in it masked. Fields hold ids, so never as captured."""
        if isinstance(value, dict):
            return {self._text(key, place): self._value(item, place) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return type(value)(self._value(item, place) for item in value)
        return self._text(value, place) if isinstance(value, str) else value


def _places(before: str, masked: str, place: str) -> list[str]:
    """The line of each new mask, and what leads up to it there, which is no secret."""
    places: list[str] = []
    for mask in re.finditer(re.escape(MASK), masked):
        lead = masked[max(0, mask.start() - LEAD_CHARACTERS) : mask.start()].rpartition("\n")[2]
        if lead and lead + MASK in before:
            continue
        line = masked.count("\n", 0, mask.start()) + 1
        after = f'after "{lead.strip()}"' if lead.strip() else ""
        places.append(", ".join(filter(None, (place, f"line {line:,}", after))))
        if len(places) == NAMED_PLACES:
            break
    return places
