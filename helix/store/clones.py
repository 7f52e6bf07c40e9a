"""Which clone wrote which entries of a store that several share, so that they can part again.

Each clone but the store's first has a file of ids. The caller holds the store's lock to change one.
"""

import os
from collections.abc import Iterable

from helix.store import files
from helix.store.home import PROJECT, Home, Store
from helix.store.layout import CLONES, PROJECTS, matching
from helix.store.project import Project
from helix.store.repository import Checkout, read_repository
from helix.text.hashing import hash_text


def record_clone(store: Store, project: Project, ids: Iterable[str]) -> None:
    """Record that these new entries are about to be written in this checkout."""
    if not (project.is_repository and os.path.isdir(store.file(CLONES))):
        return
    here = Checkout.of(project)
    is_later_clone = any(map(here.is_same, read_repository(store.path).checkouts[1:]))
    # With a line break first, so that an append that was torn spoils no later id.
    if is_later_clone and (lines := "".join(f"\n{each}" for each in ids)):
        path = _file(store, here)
        is_new = not os.path.exists(path)
        files.append(path, lines.encode(), durable=True)
        if is_new:
            files.sync_folder(store.file(CLONES))


def written_in(store: Store, checkout: Checkout) -> list[str]:
    listed = files.read_or_empty(_file(store, checkout)).decode(errors="replace")
    return list(dict.fromkeys(listed.split()))


def drop_clone(store: Store, checkout: Checkout) -> None:
    files.remove(_file(store, checkout))


def unsettled(store: Store) -> list[Checkout]:
    """The clones that have left the store or come back to it, and whose entries have not."""
    if not os.path.isdir(store.file(CLONES)):
        return []
    record = read_repository(store.path)
    found = []
    for checkout in record.checkouts:
        if checkout.is_alive:
            has_left = record.has_left(checkout)
            has_entries = os.path.exists(_file(store, checkout))
            if has_left != checkout.parted or (has_left and has_entries):
                found.append(checkout)
    return found


def unsettled_stores(home: Home) -> list[Store]:
    shared = matching(home.file(PROJECTS), f"*/{CLONES}")
    stores = (Store(os.path.dirname(path), PROJECT) for path in shared)
    return list(filter(unsettled, stores))


def _file(store: Store, checkout: Checkout) -> str:
    return store.file(f"{CLONES}/{hash_text(checkout.birth or checkout.identity):016x}")
