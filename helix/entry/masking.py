"""Mask the secrets in what is about to be written, and say where."""

import re
from collections import Counter

from helix.entry import codec
from helix.entry.entry import Entry
from helix.text.secrets import MASK, mask_secrets, well_formed

NAMED_PLACES = 5
LEAD_CHARACTERS = 24
PRIVATE = re.compile(r"<private>((?:(?!<private>).)*?)</private>", re.DOTALL | re.IGNORECASE)


class Masking:
    """The masking of one command. If it is not `enabled`, text is only made well-formed."""

    def __init__(self, enabled: bool = True) -> None:
        self.enabled = enabled
        self.kinds: Counter[str] = Counter()
        self._places: list[str] = []

    def text(self, text: str, place: str = "", *, keep_lines: bool = False) -> str:
        """`place` names the text in the notice. With `keep_lines`, no line changes its number."""
        text = well_formed(text)
        if not (text and self.enabled):
            return text
        masked, kinds = mask_secrets(text, keep_lines=keep_lines)
        if "</" in masked:
            masked, count = PRIVATE.subn(
                lambda span: MASK + "\n" * span[0].count("\n") * keep_lines, masked
            )
            kinds += ["private text"] * count
        self.kinds.update(kinds)
        if kinds and len(self._places) < NAMED_PLACES:
            self._places += _places(text, masked, place)
        return masked

    def entry(self, entry: Entry, place: str = "") -> Entry:
        """The entry with its text, and every field that a person or a file has worded, masked."""

        def field(text: str) -> str:
            return self.text(text, f"the metadata of {place or 'the entry'}")

        masked = entry.changed(
            text=self.text(entry.text, place),
            topic=field(entry.topic),
            source=field(entry.source),
            tags=tuple(map(field, entry.tags)),
            links=tuple(map(field, entry.links)),
        )
        if (origin := field(entry.origin)) != entry.origin:
            masked = codec.from_fields(codec.to_fields(masked) | {"origin": origin})
        return masked.with_moments(tuple(map(field, entry.when)), entry.hold)

    def notices(self, what: str = "masked before storing") -> list[str]:
        if not self.kinds:
            return []
        kinds = ", ".join(f"{kind} ×{count}" for kind, count in self.kinds.items())
        places = self._places[:NAMED_PLACES]
        places += ["and more"] if self.kinds.total() > NAMED_PLACES else []
        return [f"{what}: {kinds} ({'; '.join(places)}). In a terminal, --no-mask keeps the text"]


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
