"""The real programs of Helix 0.2.0, from the copy of its source in `tests/compat/releases`."""

import sys
import tarfile
from pathlib import Path

ARCHIVE = Path(__file__).parents[1] / "compat/releases/0.2.0.tar.xz"  # `git archive` of dfabc33
LAUNCHER = """#!{python}
import atexit, gc, os, sys
atexit.register(gc.freeze)  # a quicker exit
sys.path.insert(0, os.path.dirname(__file__))
from {module} import main
main()
"""


def unpack_release(folder):
    """Give the folder with its two programs, which run on this environment's packages."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    for name, module in (("old-helix", "helix.__main__"), ("old-helix-bg", "workers.cli")):
        (folder / name).write_text(LAUNCHER.format(python=sys.executable, module=module))
        (folder / name).chmod(0o755)
    return folder
