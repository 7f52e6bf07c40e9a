"""Find the stores that may be a project's, though Helix cannot tell by itself."""

import contextlib
import os
from collections.abc import Iterator

from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.checkpoint import checkpoint_files
from helix.store.clones import written_in
from helix.store.home import PROJECT, Store
from helix.store.ownership import Claim
from helix.store.repository import Checkout, read_repository


def claims_on_others(reader: Reader) -> dict[Store, Claim]:
    """The stores beside its own that may be the project's, and those whose project is gone."""
    if reader.home.explicit or reader.view().store.scope != PROJECT:
        orphans = filter(_is_orphan, _others(reader))
        is_global = not reader.home.explicit
        return {s: Claim.CERTAIN if is_global and is_stray(s) else Claim.NONE for s in orphans}
    ownership = reader.home.ownership(reader.project)
    claims = {store: ownership.claim(store.path) for store in _others(reader)}
    for store in [store for store, claim in claims.items() if claim is Claim.NONE]:
        if not _is_orphan(store):
            del claims[store]
        elif not is_stray(store) and _looks_like(store, reader.project.root):
            claims[store] = Claim.DOUBTFUL
    return claims


def relink_advice(reader: Reader) -> str:
    """A line for a conversation's start. A mere doubt ends with the project's first note."""
    for store, claim in claims_on_others(reader).items():
        if written_in(store, Checkout.of(reader.project)):
            continue  # the `upkeep` job is about to bring this clone's entries
        if claim is not Claim.NONE and not (claim is Claim.DOUBTFUL and reader.view().size):
            return (
                f"Helix has notes of an earlier or other checkout ({store.roots()[0]}) that may be "
                "this project's. Tell the "
                f"user: if they are, `helix doctor --relink {store.name}` brings them here."
            )
    return ""


def is_stray(store: Store) -> bool:
    """Whether an earlier Helix made the store for `/`, where the global store is used now."""
    return store.roots() == ["/"]


def _others(reader: Reader) -> Iterator[Store]:
    own = {reader.home.path, reader.view().store.path}
    stores = (store for store in reader.home.store_folders() if store.path not in own)
    return (s for s in stores if s.roots() and (os.path.exists(s.log) or checkpoint_files(s)))


def _is_orphan(store: Store) -> bool:
    return is_stray(store) or not store.worktrees()


def _looks_like(store: Store, root: str) -> bool:
    """Whether the folder has the lost project's name, or most of the files that it wrote about."""
    if read_repository(store.path).first_commit:  # which this repository does not have
        return False
    view = View(store, fail_fast=True)
    with contextlib.suppress(HelixError):
        view.refresh()
        sources = [path for path in view.listed(keys.FILE) if not os.path.isabs(path)]
        if 2 * sum(os.path.exists(f"{root}/{path}") for path in sources) > len(sources):
            return True
    return os.path.basename(root) in map(os.path.basename, store.roots())
