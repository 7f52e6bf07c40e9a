"""Which of a transcript's exchanges stand. They form a tree, since a rewind keeps the old rows."""

START = -1  # the place before the first exchange


class Branches:
    """Follows a transcript's exchanges by their places, in the order of their rows."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._undone: set[int] = set()
        self._current = START

    def add(self) -> None:
        """Add the next exchange, which goes on from the current one."""
        self._parents.append(self._current)
        self._current = len(self._parents) - 1

    def go_back_to(self, place: int) -> None:
        """Go on from this exchange. What followed it is undone, and what led to it stands again.

        So a branch that another terminal takes up again is not lost.
        """
        if place == self._current:
            return
        following = {place}
        for later in range(place + 1, len(self._parents)):
            if self._parents[later] in following:
                following.add(later)
        self._undone |= following - {place}
        self._current = place
        while place != START:
            self._undone.discard(place)
            place = self._parents[place]

    def is_undone(self, place: int) -> bool:
        return place in self._undone
