"""Which of a transcript's exchanges stand, and in which terminal.

They form a tree. A rewind keeps the rows that it undoes, and a second terminal that has the
conversation open appends its own rows to the same file.
"""

from itertools import count

START = -1  # the place before the first exchange


class Branches:
    """Follows a transcript's exchanges by their places, in the order of their rows."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._undone: set[int] = set()

    def add(self, parent: int) -> int:
        """Add the next exchange, and give its place."""
        self._parents.append(parent)
        self.take_up(parent)
        return len(self._parents) - 1

    def following(self, place: int) -> list[int]:
        """The exchanges that stand, and come after this one in its branch."""
        branch = {place}
        for later in range(place + 1, len(self._parents)):
            if self._parents[later] in branch:
                branch.add(later)
        return sorted(branch - {place} - self._undone)

    def undo(self, places: list[int]) -> None:
        self._undone.update(places)

    def take_up(self, place: int) -> None:
        """Let an exchange that goes on stand again, with those that led to it."""
        while place in self._undone:
            self._undone.remove(place)
            place = self._parents[place]

    def threads(self) -> dict[int, int]:
        """The thread of each exchange that stands. Only its first successor stays in it."""
        threads: dict[int, int] = {}
        open_ends, numbers = {START: 0}, count(1)
        for place, parent in enumerate(self._parents):
            if place not in self._undone:
                thread = open_ends.pop(parent) if parent in open_ends else next(numbers)
                threads[place] = open_ends[place] = thread
        return threads
