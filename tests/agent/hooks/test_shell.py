import pytest

from helix.agent.hooks.shell import split_commands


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
