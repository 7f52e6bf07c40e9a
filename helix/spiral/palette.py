"""Each level's name, colour and share of the assembled context."""

from msgspec import Struct

from helix.spiral import levels


class Level(Struct, frozen=True):
    number: int
    name: str
    colour: str  # as CSS and rich both read it
    share: int  # percent of the context. L6's is a bonus, which the others make room for.

    @property
    def label(self) -> str:
        return f"L{self.number}"

    @property
    def title(self) -> str:
        return f"{self.label} {self.name}"


LEVELS = (
    Level(levels.FOCUS, "Focus", "#06b6d4", 30),  # cyan
    Level(levels.ACTIVE, "Active", "#22c55e", 25),  # green
    Level(levels.REFERENCE, "Reference", "#3b82f6", 20),  # blue
    Level(levels.ARCHIVE, "Archive", "#8b5cf6", 15),  # violet
    Level(levels.DEEPEST, "Deep Archive", "#8b929e", 10),  # gray
    Level(levels.WEB, "Web", "#f97316", 10),  # orange
)
