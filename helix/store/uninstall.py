"""`python -m helix.store.uninstall`: remove all that Helix can rebuild, for `ops/install`."""

import contextlib
import os
from pathlib import Path

from helix.store import layout
from helix.store.home import Home


def remove_derived_files(home: Home) -> None:
    for store in home.store_folders():
        derived = layout.files_in(store.path, lambda file: not file.kept)
        for path in {*derived, *layout.drafts_in(store.path)}:
            os.unlink(path)
            for folder in Path(path).relative_to(store.path).parents[:-1]:
                with contextlib.suppress(OSError):  # it is not empty yet
                    os.rmdir(store.path / folder)


if __name__ == "__main__":
    remove_derived_files(Home())
