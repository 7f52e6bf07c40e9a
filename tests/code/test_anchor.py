import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.code.anchor import Match, fingerprint, locate, parse_anchor
from helix.code.listing import LARGEST_FILE, Listing

PYTHON = """\
RATE = 20
LIMIT = 5

# Prices are in cents.
@cached
def total(items):
    if not items:
        return None
    return sum(item.price for item in items)


def tax(amount):
    if not amount:
        return None
    return amount * RATE // 100
"""
C = """\
static int send_all(int fd,
                    char *data)
{
#ifdef DEBUG
  trace(fd);
#endif
  if(write(fd, data) < 0)
    goto out;
out:
  return 0;
}

int other(void) { return 1; }
"""
SCRIPT = "function pay(order) {\n  charge(order);\n}\nconst fee = 3;\n"
PROSE = "# Release\n\nTag the commit.\n\nPush the tag.\n\n# Support\n\nWrite to us.\n"


@pytest.fixture
def fate(project):
    """Anchor a source in a text, replace a piece of the text, and give what is seen then."""

    def look(source, text, old, new):
        path = source.partition(":")[0]
        (project / path).write_text(text)
        anchor = parse_anchor(fingerprint(str(project), source, "a note"))
        assert old in text
        seen = locate(anchor, Listing(path, text.replace(old, new, 1).encode()), anchor.line)
        return seen and (seen.match, seen.line)

    return look


def test_the_stored_format_never_changes(project):
    (project / "a.py").write_text(PYTHON)
    assert fingerprint(str(project), "a.py:6", "") == "1.6.0.1.32ade86eeb18a2f70001d8f69"
    assert fingerprint(str(project), "a.py", "") == "1"


@pytest.mark.parametrize(
    ("source", "text", "old", "new", "line"),
    [
        ("a.py:1", PYTHON, "LIMIT = 5", "LIMIT = 6", 1),
        ("a.py:6", PYTHON, "RATE = 20", "import os\n\nRATE = 20", 8),
        ("a.py:6", PYTHON, "// 100", "// 10", 6),
        ("a.py:6", PYTHON, "    if not items", "    # none\n\n    if not items", 6),
        ("a.py:6", PYTHON, "total(items)", "total(\n    items,\n)", 6),
        ("a.py:14", PYTHON, "        return None", "        return 0", 14),
        ("a.c:1", C, "return 1", "return 2", 1),
        ("a.js:1", SCRIPT, "fee = 3", "fee = 4", 1),
        ("a.md:1", PROSE, "Write to us", "Call us", 1),
    ],
)
def test_code_is_the_same_after_an_edit_elsewhere_or_of_layout(fate, source, text, old, new, line):
    assert fate(source, text, old, new) == (Match.SAME, line)


@pytest.mark.parametrize(
    ("source", "text", "old", "new", "line"),
    [
        ("a.py:1", PYTHON, "RATE = 20", "RATE = 21", 1),
        ("a.py:1-2", PYTHON, "LIMIT = 5", "LIMIT = 6", 1),
        ("a.py:4", PYTHON, "item.price", "item.cost", 5),
        ("a.py:6", PYTHON, "total(items)", "total(items, rate)", 6),
        ("a.py:6", PYTHON, "def total", "def subtotal", 6),
        ("a.py:12", PYTHON, "// 100\n", "// 100\n    log()\n", 12),
        ("a.py:8", PYTHON, "        return None", "        return 0", 8),
        ("a.c:1", C, "return 0", "return -1", 1),
        ("a.js:1", SCRIPT, "charge", "refund", 1),
        ("a.md:1", PROSE, "Push the tag", "Sign the tag", 1),
    ],
)
def test_changed_code_is_found_and_known_to_have_changed(fate, source, text, old, new, line):
    assert fate(source, text, old, new) == (Match.CHANGED, line)


def test_a_copy_in_another_function_does_not_stand_in_for_a_removed_line(fate):
    assert fate("a.py:8", PYTHON, "    if not items:\n        return None\n", "") is None


def test_a_source_with_no_line_is_tied_to_the_symbol_that_the_text_names(project):
    (project / "a.py").write_text(PYTHON)
    assert parse_anchor(fingerprint(str(project), "a.py", "`tax` rounds down")).line == 12
    assert parse_anchor(fingerprint(str(project), "a.py", "the tax rounds down")) is None


def test_what_is_no_text_file_of_the_project_has_no_fingerprint(project):
    os.mkfifo(project / "pipe")
    (project / "binary").write_bytes(b"a\0b\n")
    (project / "huge").write_bytes(b"a\n" * (LARGEST_FILE // 2 + 1))
    (project.parent / "outside").write_text("a\n")
    (project / "link").symlink_to(project.parent / "outside")
    for path in (
        "pipe",
        "binary",
        "huge",
        "../outside",
        "link",
        "missing",
        ".git",
        "a\0",
        "a" * 999,
    ):
        assert fingerprint(str(project), f"{path}:1", "") == ""


def test_a_fingerprint_of_a_later_version_is_not_misread():
    assert parse_anchor("2.1.0.1." + "0" * 25) is None


@given(st.text("ab \t\r\n(){}:#@/*,", max_size=60), st.integers(0, 8), st.sampled_from("cp"))
def test_any_untouched_code_is_found_at_its_own_line(tmp_path_factory, text, line, kind):
    root, path = tmp_path_factory.mktemp("any"), {"c": "a.c", "p": "a.py"}[kind]
    (root / path).write_bytes(text.encode())
    if anchor := parse_anchor(fingerprint(str(root), f"{path}:{line}", "")):
        seen = locate(anchor, Listing(path, text.encode()), anchor.line)
        assert (seen.match, seen.line) == (Match.SAME, anchor.line)
