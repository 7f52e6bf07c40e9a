from helix.transfer.feed.pieces import LONGEST_BLOCK
from helix.transfer.feed.splitter import split_file

CODE = "\n\n".join(f"# step {number}\nrun {'x' * 60}" for number in range(40))


def split(name, text):
    return [(piece.line, piece.text) for piece in split_file(name, text)[1]]


def test_markdown_is_split_at_headings_that_each_piece_carries():
    text = (
        "---\ntitle: x\n---\n# Shop\n\n[![ci](a.svg)](b)\n\nIt sells.\n\n"
        "Run\n---\n### Empty\n### Locally\nUse make.\n"
    )
    assert split("a.md", text) == [
        (4, "Shop:\nIt sells."),
        (13, "Shop › Run › Locally:\nUse make."),
    ]


def test_a_code_block_is_never_split_and_stays_with_its_introduction():
    assert split("a.md", f"Do this:\n\n```\n{CODE}\n```\n\nAfter.") == [
        (1, f"Do this:\n\n```\n{CODE}\n```"),
        (125, "After."),
    ]
    indented = "\n".join(line and f"    {line}" for line in CODE.split("\n"))
    literal = f"Do this::\n\n{indented}"
    assert split("a.rst", f"{literal}\n\nAfter.") == [(1, literal), (123, "After.")]


def test_markup_is_dropped_from_prose_but_not_from_code():
    text = "**Note** the [guide][g], `a[key][0]`, `f(**a, **b)` and 2**x**y.\n\n[g]: g.html"
    assert split("a.md", text) == [(1, "Note the guide, `a[key][0]`, `f(**a, **b)` and 2**x**y.")]


def test_a_long_list_is_split_between_items():
    pieces = split("a.md", "".join(f"- item {n} {'x' * 90}\n" for n in range(40)))
    assert len(pieces) == 3
    assert all(text.startswith(f"- item {line - 1} ") for line, text in pieces)


def test_restructured_text_loses_its_plumbing_and_its_wrapping():
    text = (
        "====\nShop\n====\n\n.. _run:\n\n.. toctree::\n\n   other\n\nRun\n---\n\n"
        "Call :func:`~shop.start` with the ``debug`` flag, as explained\n"
        "in the guide.\n\n.. warning:: It is slow.\n"
    )
    assert split("a.rst", text) == [
        (
            11,
            "Shop › Run:\nCall `shop.start` with the `debug` flag, as explained in the guide."
            "\n\nWarning: It is slow.",
        )
    ]


def test_a_restructured_title_right_below_a_target_is_a_heading():
    text = "Shop\n====\nIt sells.\n\n.. _run:\nRun\n---\n\nUse make.\n\nTax\n===\n\nIt is 19."
    assert split("a.rst", text) == [
        (1, "Shop:\nIt sells."),
        (6, "Shop › Run:\nUse make."),
        (11, "Tax:\nIt is 19."),
    ]


def test_code_is_split_at_definitions_with_their_comments():
    text = (
        "import os\n\n# Why.\n@cache\ndef one():\n    a = 1\n\n    return a\n\n\nclass Two: ...\n"
    )
    assert split("a.py", text) == [
        (1, "import os"),
        (3, "# Why.\n@cache\ndef one():\n    a = 1\n\n    return a"),
        (11, "class Two: ..."),
    ]


def test_a_block_too_long_for_an_entry_is_cut_and_loses_nothing():
    pieces = split("a.txt", "x" * (2 * LONGEST_BLOCK + 5))
    assert [len(text) for _, text in pieces] == [LONGEST_BLOCK, LONGEST_BLOCK, 5]
