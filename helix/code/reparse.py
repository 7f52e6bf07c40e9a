"""Parse a changed file again without the parts that the change cannot have touched.

Most of a file is lists: of statements, of a class's members, of a literal's items. Of each
unchanged stretch of a list, the parser is given only the first item and the last. If it reads those
two as it did before, and finds no error anywhere, then the items between them stand as they were.

tree-sitter can reuse an old tree instead, but a tree takes some 40 times the memory of its text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from tree_sitter import Node, Range

from helix.code.syntax import Grammar

LARGE_NODE_BYTES = 2_000  # a smaller node is parsed whole, and the lists in it are not recorded

# Their lexers remember an open `#if` or here-document from one item to the next.
_STATEFUL = ("c_sharp", "bash")
_INDENT = re.compile(rb"[ \t]*")


class Item(Struct, frozen=True, gc=False):
    """A node that starts a line, as a member of a list."""

    offset: int  # of its line
    ancestors: tuple[str, ...]  # their types, from the root
    type: str
    is_first: bool


class Gap(Struct, frozen=True):
    """Whole lines that are not parsed again, by their offsets in the earlier source."""

    before: Item
    start: int
    after: Item  # its line ends the gap
    shift: int  # how far the change has moved these lines


class Reparse(Struct, frozen=True):
    """A tree that lacks the gaps, which are in order."""

    root: Node
    gaps: list[Gap]
    items: list[Item]  # of the whole source

    def moved(self, offset: int) -> int | None:
        """Where an offset of the earlier source is now, or None if that text was parsed again."""
        return _moved(self.gaps, offset)


def parse(grammar: Grammar, source: bytes, earlier: bytes, items: list[Item]) -> Reparse:
    """Parse `source`, given an earlier version and its items. With no items, all is parsed."""
    if items and (gaps := _gaps(items, earlier, source)):
        root, found = _parse_around(gaps, grammar, source)
        if _reads_as_before(gaps, found):
            for item in items:
                if (offset := _moved(gaps, item.offset)) is not None:
                    found.append(Item(offset, item.ancestors, item.type, item.is_first))
            return Reparse(root, gaps, sorted(found, key=lambda item: item.offset))
    root, found = _parse_around([], grammar, source)
    return Reparse(root, [], found)


def _parse_around(gaps: list[Gap], grammar: Grammar, source: bytes) -> tuple[Node, list[Item]]:
    """A tree and its items, or no items if the reading of one part may depend on a distant one."""
    root, looked_to_the_end = grammar.parse_ranges(source, _ranges_around(gaps, source))
    # Recovery from an error can reach anywhere, and so can an opening `/*` that nothing closes.
    items = [] if root.has_error or grammar.name in _STATEFUL else _items_of(root, source)
    return root, items if items and items[-1].offset < looked_to_the_end else []


def _items_of(root: Node, source: bytes) -> list[Item]:
    items = []
    pending: list[tuple[Node, tuple[str, ...]]] = [(root, (root.type,))]
    while pending:
        parent, ancestors = pending.pop()
        is_first = True
        for node, field in _children(parent):
            start = node.start_byte
            line = start - node.start_point[1]
            indent = _INDENT.match(source, line)
            if field:  # a part such as a function's body is in no list, and must be in no gap
                is_first = True
            elif indent and indent.end() == start:
                items.append(Item(line, ancestors, node.type, is_first))
                is_first = False
            if node.end_byte - start > LARGE_NODE_BYTES:
                pending.append((node, (*ancestors, node.type)))
    return sorted(items, key=lambda item: item.offset)


def _children(parent: Node) -> Iterator[tuple[Node, str | None]]:
    """A node's children with their fields, without punctuation and comments."""
    cursor = parent.walk()
    has_child = cursor.goto_first_child()
    while has_child:
        if (node := cursor.node) and node.is_named and not node.is_extra:
            yield node, cursor.field_name
        has_child = cursor.goto_next_sibling()


def _gaps(items: list[Item], earlier: bytes, source: bytes) -> list[Gap]:
    """The inner items of each unchanged stretch, in order. No gap lies within another."""
    start, end = _changed_span(earlier, source)
    gaps = []
    for members in _lists(items):
        # The last item that starts before the change may hold it, or be continued by it.
        above = [item for item in members if item.offset < start][:-1]
        below = [item for item in members if item.offset > end]
        for stretch, shift in ((above, 0), (below, len(source) - len(earlier))):
            if len(stretch) > 2:
                gaps.append(Gap(stretch[0], stretch[1].offset, stretch[-1], shift))
    outermost: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: gap.start):
        if not outermost or gap.start >= outermost[-1].after.offset:
            outermost.append(gap)
    return outermost


def _lists(items: list[Item]) -> list[list[Item]]:
    lists: list[list[Item]] = []
    open_at_depth: dict[int, list[Item]] = {}
    for item in items:
        depth = len(item.ancestors)
        if item.is_first:
            open_at_depth[depth] = []
            lists.append(open_at_depth[depth])
        open_at_depth[depth].append(item)
    return lists


def _changed_span(earlier: bytes, source: bytes) -> tuple[int, int]:
    """The offsets in `earlier` between which it differs from `source`."""
    start = _common_length(earlier, source)
    return start, len(earlier) - _common_length(earlier[start:][::-1], source[start:][::-1])


def _common_length(one: bytes, other: bytes) -> int:
    length = min(len(one), len(other))
    differs = np.frombuffer(one, np.uint8, length) != np.frombuffer(other, np.uint8, length)
    return int(differs.argmax()) if differs.any() else length


def _ranges_around(gaps: list[Gap], source: bytes) -> list[Range]:
    def point(offset: int) -> tuple[int, int]:
        return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1

    starts = [0, *(gap.after.offset + gap.shift for gap in gaps)]
    # The last range goes past the end, so that the lexer has to ask where that is.
    ends = [*(gap.start + gap.shift for gap in gaps), len(source) + 1]
    return [Range(point(a), point(b), a, b) for a, b in zip(starts, ends, strict=True)]


def _reads_as_before(gaps: list[Gap], found: list[Item]) -> bool:
    """Whether the items on the two sides of each gap are what they were, and still in one list."""
    places = {(item.offset, item.ancestors, item.type): item for item in found}
    for gap in gaps:
        before, after = (
            places.get((item.offset + gap.shift, item.ancestors, item.type))
            for item in (gap.before, gap.after)
        )
        if before is None or after is None or after.is_first:
            return False
    return True


def _moved(gaps: list[Gap], offset: int) -> int | None:
    place = bisect_right(gaps, offset, key=lambda gap: gap.start)
    if place and offset < gaps[place - 1].after.offset:
        return offset + gaps[place - 1].shift
    return None
