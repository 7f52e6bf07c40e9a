import os
import subprocess
import sys

import pytest

from helix.errors import BusyError
from helix.store import files
from helix.store.lock import hold, is_held


def test_a_replacement_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    def chunks():
        yield b"half"
        raise OSError("no space")

    path = tmp_path / "new/folder/file"
    files.replace(str(path), [b"old"])
    with pytest.raises(OSError, match="no space"):
        files.replace(str(path), chunks())
    assert (os.listdir(path.parent), path.read_bytes()) == (["file"], b"old")
    assert [p.stat().st_mode & 0o777 for p in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]


def test_a_replacement_outlives_the_removal_of_its_draft(tmp_path):
    def chunks():
        yield b"first "
        next(tmp_path.glob("file.*.tmp")).unlink()
        yield b"second"

    files.replace(str(tmp_path / "file"), chunks())
    assert (tmp_path / "file").read_bytes() == b"first second"


def test_a_lock_is_free_once_its_holder_is_killed(tmp_path):
    path = str(tmp_path / "lock")
    holding = f"from helix.store.lock import hold\nwith hold({path!r}): input('!')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as holder:
        holder.stdout.read(1)
        with pytest.raises(BusyError), hold(path):
            pass
        holder.kill()
    assert not is_held(path)
