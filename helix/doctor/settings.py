"""The home folder and `config.toml`."""

import os
import shutil
import stat
from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.limits import MIB
from helix.store.layout import CONFIG

LEAST_FREE_BYTES = 4 * MIB


def check_home(reader: Reader) -> Iterator[Diagnosis]:
    path = reader.home.path
    if not os.path.lexists(path):
        yield ok(f"{path} will be made by the first write")
    elif not (os.path.isdir(path) and os.access(path, os.R_OK | os.W_OK | os.X_OK)):
        yield problem(f"cannot write to {path}", "make it a writable folder, or set HELIX_HOME")
    elif shutil.disk_usage(path).free < LEAST_FREE_BYTES:
        yield problem(f"the disk of {path} is full", "free some space; writes then work again")
    elif os.stat(path).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield remark(f"other users can look into {path}", f"chmod 700 {path}")
    else:
        yield ok(path)


def check_config(reader: Reader) -> Iterator[Diagnosis]:
    path = reader.home.file(CONFIG)
    try:
        disabled = reader.config.hooks.disabled
    except HelixError as error:
        yield problem(str(error), "correct that setting, or delete the file to use the defaults")
    else:
        yield ok(path if os.path.exists(path) else "the defaults")
        if disabled:
            undo = "helix config --unset hooks.disabled, with --project if it was set so"
            yield remark(f"these hooks are turned off here: {', '.join(disabled)}", undo)
