"""What the page asks, and the one way in which a list is answered: a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct

from helix.store.journal import KEPT_DAYS

Json = dict[str, Any]
Item = TypeVar("Item")

PAGE_SIZE = 25


class Question(Struct, frozen=True):
    project: str = ""  # the path of its store; by default, where `helix ui` was started
    id: str = ""
    query: str = ""
    scope: str = ""
    page: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    days: Annotated[int, Meta(ge=1, le=KEPT_DAYS)] = 7
    before: float | None = None  # in seconds since 1970


def paged(
    items: Sequence[Item], question: Question, show: Callable[[Item], Json], total: int = 0
) -> Json:
    """One page of a list. `total` is the list's length, if `items` end with that page."""
    total = total or len(items)
    pages = max(1, -(-total // PAGE_SIZE))
    page = min(question.page, pages)  # the list may have shrunk
    shown = items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return {"items": list(map(show, shown)), "total": total, "page": page, "pages": pages}
