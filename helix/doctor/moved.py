"""Find the stores of repositories that have moved, and link one to its new place."""

import os
import shutil
from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, remark
from helix.doctor.logs import keep_copy
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.view import View
from helix.store import files
from helix.store.home import PROJECT, Store
from helix.store.layout import JOB_FILES, LOG, ROOTS
from helix.text.formatting import plural
from helix.writing.change import changing, locked


def check_projects(memory: Memory) -> Iterator[Diagnosis]:
    orphans = _orphans(memory)
    if not orphans:
        yield ok("every store's project is in its place")
    for name, store in orphans.items():
        gone, command = store.roots()[0], f"`helix doctor --relink {name}`"
        if _looks_like(store, memory.project.root):
            yield remark(f"{gone} seems to have moved here, without its entries", command)
        else:
            yield remark(
                f"{gone} is gone, and its entries are still in {store.path}",
                f"if it moved, run {command} in its new place",
            )


def relink(memory: Memory, name: str) -> str:
    """Give the current project the entries of a store whose own project is gone."""
    orphans, target = _orphans(memory), memory.view()
    if memory.home.explicit or target.store.scope != PROJECT:
        raise HelixError("cannot relink here; run it inside the project, without --dir")
    if (store := orphans.get(os.path.basename(name.rstrip("/")))) is None:
        known = ", ".join(orphans) or "there is none"
        raise HelixError(f'cannot relink "{name}"; name a store whose project is gone: {known}')
    old = View(store)
    with locked(memory, old):
        count = old.arrays.count
        with changing(memory, target) as change:
            if is_new := not target.log.size:
                target.store.remember_root(memory.project)
                _move_files(store, target.store)
            else:
                for entry in old.entries():
                    if not target.history(entry.id):
                        change.add(entry)
        if not is_new:
            keep_copy(target.store, store.log)
        shutil.rmtree(store.path, ignore_errors=True)
    return f"relinked {plural(count, 'entry')} to {memory.project.root}"


def _orphans(memory: Memory) -> dict[str, Store]:
    return {
        os.path.basename(store.path): store
        for store in memory.home.all_stores()
        if store.path not in (memory.home.path, memory.view().store.path)
        and store.roots()
        and not any(map(os.path.isdir, store.roots()))
    }


def _looks_like(store: Store, root: str) -> bool:
    """Whether the folder has the lost project's name, or most of the files that it wrote about."""
    view = View(store)
    view.refresh()
    sources = [path for path in view.listed(keys.FILE) if not os.path.isabs(path)]
    present = sum(os.path.exists(f"{root}/{path}") for path in sources)
    return 2 * present > len(sources) or os.path.basename(root) in map(
        os.path.basename, store.roots()
    )


def _move_files(old: Store, new: Store) -> None:
    names = set(os.listdir(old.path)) - {os.path.basename(old.lock), ROOTS, JOB_FILES, LOG}
    # The log goes last, so that a relink that is cut short can be run again.
    for name in (*names, LOG):
        shutil.rmtree(new.file(name), ignore_errors=True)
        os.replace(old.file(name), new.file(name))
    files.sync_folder(new.path)
