"""What every tool call first puts right, or warns of. It looks only when a log has changed."""

import os
from weakref import WeakKeyDictionary

from helix.index.memory import Memory
from helix.index.view import View
from helix.store.log.entry import Entry
from helix.text.formatting import plural
from helix.writing.backups import loss, losses, snapshots
from helix.writing.moving import finish_moves
from helix.writing.revisions import lacks

State = tuple[int, int]  # a view's generation, and the length of its log

_moves_checked: WeakKeyDictionary[Memory, list[State]] = WeakKeyDictionary()
_losses: WeakKeyDictionary[View, tuple[int, list[tuple[str, list[Entry]]]]] = WeakKeyDictionary()


def finish_cut_moves(memory: Memory) -> None:
    states = [_state(view) for view in memory.views]
    if _moves_checked.get(memory) != states and finish_moves(memory):
        _moves_checked[memory] = states


def warnings(view: View) -> list[str]:
    found = loss_warnings(view)
    if damage := view.damage():
        records = plural(len(damage), "damaged record")
        found.append(f"warning: {view.store.log} has {records}; run `helix doctor`")
    return found


def loss_warnings(view: View) -> list[str]:
    """The snapshots are read once. While the log only grows, it can only lack less."""
    if view not in _losses or _losses[view][0] != view.generation:
        found = [] if view.damage() else list(losses(view, snapshots(view.store)))
        _losses[view] = view.generation, found
    for copy, lost in _losses[view][1]:
        lost[:] = (entry for entry in lost if lacks(view, entry))
        if lost and os.path.exists(copy):
            return ["warning: " + "; ".join(loss(view.store, copy, lost))]
    return []


def _state(view: View) -> State:
    return view.generation, view.tail.end
