"""Make this process see its disk as a Mac's: any case and Unicode form leads to a file."""

import builtins
import os
import unicodedata


def folded(name):
    return unicodedata.normalize("NFD", name).casefold()


def ignore_case(monkeypatch):
    listdir, lstat = os.listdir, os.lstat

    def resolved(path):
        if not isinstance(path, str | os.PathLike):
            return path
        here = "/" if os.path.isabs(path) else "."
        for name in os.fsdecode(path).split("/"):
            try:
                lstat(f"{here}/{name}")
            except FileNotFoundError:
                names = listdir(here) if os.access(here, os.X_OK) else []
                name = next((each for each in names if folded(each) == folded(name)), name)
            except OSError:
                pass
            here = f"{here}/{name}"
        return here

    for owner, name in ((os, "stat"), (os, "lstat"), (os, "listdir"), (builtins, "open")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda p, *a, real=real, **k: real(resolved(p), *a, **k))
