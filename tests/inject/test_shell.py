import time

import pytest

from helix.inject.shell import split_commands


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("cd x && FOO=1 make 'a b' 2>&1 | tail", ["cd,x", "FOO=1,make,a b", "tail"]),
        ("awk -F '|' \"{print}\" f; ls", ["awk,-F,|,{print},f", "ls"]),
        ("cat > f <<EOF\nrm -rf it's\nEOF\npytest", ["cat", "pytest"]),
        ("(cd x; make) || true  # pytest", ["cd,x", "make", "true"]),
        ("for f in a b; do ruff $f; done", ["ruff,$f"]),
        ("make \\\n  test", ["make,test"]),
        ("", []),
    ],
)
def test_a_command_is_cut_as_the_shell_would_cut_it(command, steps):
    assert [",".join(step.words) for step in split_commands(command)] == steps


def test_a_command_that_was_parsed_long_ago_still_has_its_words(monkeypatch):
    before = split_commands("git push origin main")
    later = time.thread_time() + 3_600
    monkeypatch.setattr(time, "thread_time", lambda: later)
    assert split_commands("git push origin main") == before
