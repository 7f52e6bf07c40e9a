"""What is found from an earlier version must be exactly what a fresh parse finds."""

import random
from pathlib import Path

import pytest

import helix.index.view
from helix.code import reparse
from helix.code.definitions import Outline, definitions, outline_of
from helix.code.source_file import read_source
from helix.code.syntax import grammar_for

EDITS = 400
# What opens each file, the member that it repeats with a number for N, and what closes it.
SHAPES = {
    "a.py": ("import os\n", "MAX_N = 1\n\n@cached\ndef fN(a):\n    # Why.\n    return a\n", ""),
    "b.py": ("class A:\n", '    def fN(self):\n        """Text."""\n        LOCAL_N = 1\n', ""),
    "a.ts": ("", "const aN = 1\nexport function fN() {\n  return `x`\n}\ntype TN = number\n", ""),
    "b.ts": ("class A {\n", "  onN = () => {}\n  fN() {\n    const LOCAL_N = 1;\n  }\n", "}\n"),
    "a.js": ("module.exports = {\n", "  fN: () => {\n    run()\n  },\n  gN() {},\n", "}\n"),
    "a.vue": ("<p>Text</p>\n<script>\n", "function fN() {\n  run();\n}\n", "</script>\n"),
    "a.rs": ("impl A {\n", "    #[inline]\n    fn fN() {\n        run();\n    }\n", "}\n"),
    "a.go": ("package a\n", "const (\n\tAN = 1\n)\nfunc FN() {\n\tvar local int\n}\n", ""),
    "a.c": ("#ifndef A\n", "#define MN 1\nstatic int\nfN(void)\n{\n  return 1;\n}\n", "#endif\n"),
    "a.cpp": ("namespace a {\n", "class API_X CN {\n public:\n  int fN();\n};\n", "}\n"),
    "A.java": ("class A {\n", "  static int MN = 1;\n  void fN() {\n    run();\n  }\n", "}\n"),
    "a.swift": ("class A {\n", "  let MN = 1\n  func fN() {\n    run()\n  }\n", "}\n"),
    "a.kt": ("import a.b\n", "val aN = 1\nfun fN() {\n  val local = 1\n}\n", ""),
    "a.rb": ("module A\n", "  MN = <<EOF\n  def no\nEOF\n  def fN\n    run\n  end\n", "end\n"),
    "a.php": ("<?php\nclass A {\n", "  function fN() {\n    run();\n  }\n", "}\n"),
}
PIECES = (
    *("{", "}", "(", ")", "[", "]", '"', '"""', "'", "`", "/*", "*/", "//", "#", "\\", ";", ","),
    *("\n", "    ", "\t", "=", ".", "é", "x = ", "class X:\n", "if x:\n", "class X {", "end\n"),
    *("function f() {", "#if A\n", "#endif\n", "<<EOF\n", "EOF\n", "@d\n", " " * 400),
)
WRAPPERS = (("/*", "*/"), ('"""', '"""'), ("`", "`"), ("{", "}"), ("class X {", "}"), ("(", ")"))


def text_of(path, members=12):
    opening, member, closing = SHAPES[path]
    return opening + "".join(member.replace("N", str(n)) for n in range(members)) + closing


def edited(text, chance):
    lines = text.splitlines(keepends=True) or ["\n"]
    here, there = sorted(chance.choices(range(len(lines)), k=2))
    line, count = lines[here], chance.randint(1, 6)
    column = chance.randint(0, len(line))
    match chance.randrange(7):
        case 0:
            del lines[here : here + count]
        case 1:
            lines[there:there] = lines[here : here + count]
        case 2:
            lines[here] = line[:column] + chance.choice(PIECES) + line[column + count // 3 :]
        case 3:
            lines[here] = chance.choice(PIECES) + line
        case 4:
            lines[here] = line.lstrip()
        case 5:
            lines[here] = line[:column] + "x" + line[column:]
        case 6:
            opening, closing = chance.choice(WRAPPERS)
            lines[here:there] = [f"{opening}\n", *lines[here:there], f"{closing}\n"]
    return "".join(lines)


def follow_edits(path, text):
    chance, outline = random.Random(path), outline_of(path, text, Outline())
    assert outline.items and outline.names
    for _ in range(EDITS):
        changed = edited(text, chance)
        quick = outline_of(path, changed, outline)
        assert quick.definitions() == definitions(path, changed), (text, changed)
        if quick.items:  # after an error, every later version would be parsed whole
            text, outline = changed, quick


@pytest.mark.parametrize("path", SHAPES)
def test_after_random_edits_the_definitions_are_those_of_a_fresh_parse(path, monkeypatch):
    monkeypatch.setattr(reparse, "LARGE_NODE_BYTES", 100)
    follow_edits(path, text_of(path))


def test_the_same_holds_for_a_real_file():
    follow_edits("view.py", Path(helix.index.view.__file__).read_text())


@pytest.mark.parametrize("path", sorted(SHAPES.keys() - {"a.vue", "a.cpp"}))
def test_an_edit_in_the_middle_leaves_most_of_the_file_unparsed(path):
    grammar, earlier = grammar_for(path), text_of(path, 200).encode()
    items = reparse.parse(grammar, earlier, b"", []).items
    parsed = reparse.parse(grammar, earlier.replace(b"100", b"100x", 1), earlier, items)
    assert sum(gap.after.offset - gap.start for gap in parsed.gaps) > 0.9 * len(earlier)


@pytest.mark.parametrize("missing", ["/*", "*/"])
def test_a_comment_is_seen_whichever_of_its_distant_ends_is_written_last(missing):
    functions = ["".join(f"int f{part}{n}() {{}}\n" for n in range(4)) for part in "abc"]
    text = f"{functions[0]}#undef/*\n{functions[1]}// */\n{functions[2]}"
    earlier = outline_of("a.c", text.replace(missing, ""), Outline())
    assert outline_of("a.c", text, earlier).definitions() == definitions("a.c", text)


def test_a_script_that_changes_its_language_is_read_anew(project):
    members = "".join(f"def f{n}():\n    pass\n" for n in range(9))
    for first_line in ("#!/usr/bin/python3\n", "#!/bin/sh\n", "\0", "#!/usr/bin/env python\n"):
        (project / "tool").write_text(text := first_line + members)
        assert read_source(str(project / "tool")).definitions == definitions("tool", text)
