"""Put into words what a feed or an import left out: files, records or commits, and fields."""

from collections import Counter
from collections.abc import Mapping

from helix.text.formatting import printable

EMPTY = "empty"
UNKNOWN_KIND = "unknown kind"
LISTED_COUNTS = 12


def counted(counts: Mapping[str, int]) -> str:
    """The counts in words, such as `hidden ×3, empty ×1`, the commonest first."""
    listed = Counter(counts).most_common(LISTED_COUNTS)
    parts = [f"{name} ×{count:,}" for name, count in listed]
    if rest := len(counts) - len(listed):
        parts.append(f"and {rest:,} more")
    return printable(", ".join(parts))


def omission_lines(left_out: Mapping[str, int], fields_not_kept: Mapping[str, int]) -> list[str]:
    """A line for each of the two that has anything to count."""
    tallies = {"left out": left_out, "fields not kept": fields_not_kept}
    return [f"  {label}: {counted(counts)}" for label, counts in tallies.items() if counts]
