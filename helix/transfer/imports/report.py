"""What an import did, in numbers and in words."""

from collections import Counter

from msgspec import Struct, field

from helix.entry.merge import Merged
from helix.text.formatting import plural
from helix.transfer.bulk import LISTED_PROBLEMS, skipped
from helix.transfer.omissions import omission_lines


class Imported(Struct):
    dry_run: bool
    formats: list[str] = []
    added: int = 0
    known: int = 0
    revised: int = 0  # stored already, in an earlier revision
    deleted: int = 0  # as the imported log had
    changed_here: int = 0  # edited or deleted in this store, whose version stands
    deleted_here: int = 0  # of those
    beside: list[str] = []  # edited on both sides: the other text is now a conflict copy
    topics: dict[str, int] = {}  # of the added entries
    left_out: Counter[str] = field(default_factory=Counter)  # files and records, by reason
    fields_not_kept: Counter[str] = field(default_factory=Counter)  # by name
    problems: list[str] = []
    notices: list[str] = []

    def count_taken(self, merged: Merged, is_new: bool) -> None:
        topic = merged.entry.topic
        if merged.conflict_copies:
            self.beside.append(f"#{merged.entry.id}")
        if is_new or merged.conflict_copies:
            self.added += 1
            self.topics[topic] = self.topics.get(topic, 0) + 1
        else:
            self.revised += 1

    def summary(self) -> str:
        verb = "would import" if self.dry_run else "imported"
        parts = [f"{verb} {plural(self.added, 'entry')}"]
        if self.added:
            parts[0] += f" in {plural(len(self.topics), 'topic')} ({', '.join(self.formats)})"
        counts = {
            "revised": self.revised,
            "deleted, as they were there": self.deleted,
            "already stored": self.known,
            "edited or deleted here, and left so": self.changed_here,
            "skipped": len(self.problems),
        }
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        return "\n".join(("; ".join(parts), *omission_lines(self.left_out, self.fields_not_kept)))

    def warnings(self) -> list[str]:
        lines = skipped(self.problems) + self.notices
        if self.beside:
            ids = " ".join(self.beside[:LISTED_PROBLEMS])
            lines.append(f"edited on both sides, and now there twice, linked: {ids}")
        if self.deleted_here:
            lines.append(
                f"--revive would bring back {plural(self.deleted_here, 'entry')} deleted here"
            )
        return lines
