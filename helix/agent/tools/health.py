"""What every tool call first puts right, or warns of. It looks only when a log has changed."""

from weakref import WeakKeyDictionary

from helix.index.memory import Memory
from helix.index.view import View
from helix.text.formatting import plural
from helix.writing.backups import losses, snapshots
from helix.writing.moving import finish_moves

State = tuple[int, int]  # a view's generation, and the length of its log

_moves_checked: WeakKeyDictionary[Memory, list[State]] = WeakKeyDictionary()
_losses: WeakKeyDictionary[View, tuple[State, list[str]]] = WeakKeyDictionary()


def finish_cut_moves(memory: Memory) -> None:
    states = [_state(view) for view in memory.views]
    if _moves_checked.get(memory) != states and finish_moves(memory):
        _moves_checked[memory] = states


def warnings(view: View) -> list[str]:
    found = list(_loss_warnings(view))
    if damage := view.damage():
        found.append(
            f"{view.store.log} has {plural(len(damage), 'damaged record')}; run `helix doctor`"
        )
    return [f"warning: {each}" for each in found]


def _loss_warnings(view: View) -> list[str]:
    """A log that was whole stays so while it only grows."""
    (generation, length), found = _losses.get(view, ((-1, 0), []))
    if generation != view.generation or (found and length != view.tail.end):
        lost = None if view.damage() else next(losses(view, snapshots(view.store)), None)
        _losses[view] = _state(view), (found := ["; ".join(lost)] if lost else [])
    return found


def _state(view: View) -> State:
    return view.generation, view.tail.end
