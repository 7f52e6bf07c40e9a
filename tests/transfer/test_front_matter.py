import pytest

from helix.errors import HelixError
from helix.transfer.fields import read_document


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("Fix: use pnpm", "Fix: use pnpm"),
        ('Fix: don\'t use "npm" for #12', 'Fix: don\'t use "npm" for #12'),
        ("Fix: use\n  pnpm", "Fix: use pnpm"),
        ("Do this:", "Do this:"),
        ("`npm` breaks it", "`npm` breaks it"),
        ("**/*.ts,*.tsx", "**/*.ts,*.tsx"),
        ("'Fix: quoted'", "Fix: quoted"),
        ("no # Note: a comment", "no"),
        ("1.10", "1.10"),
    ],
)
def test_a_value_is_read_as_its_writer_meant_it(written, value):
    fields, body = read_document(f"---\ndescription: {written}\ntags: [a, b]\n---\nText.")
    assert (fields.text("description"), fields.texts("tags")) == (value, ("a", "b"))
    assert body.strip() == "Text."


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("[" * 7_000 + "]" * 7_000, "nest"),
        ("[" * 900 + "]" * 900, "nest"),
        ("\n" + "- " * 7_000, "nest"),
        ("&loop [*loop]", "recursive"),
        ("\x01", "control character"),
        ("x" * 20_000, "longer than"),
    ],
    ids=["very deep", "deep", "deep blocks", "loop", "control", "long"],
)
def test_hostile_yaml_is_refused_with_its_cause(value, cause):
    with pytest.raises(HelixError, match=cause):
        read_document(f"---\ntags: {value}\n---\nText.")
