"""Parse source code with tree-sitter. Each grammar is a wheel, loaded when it is first needed."""

import math
import os
import time
from functools import cache
from importlib import import_module

from msgspec import Struct
from tree_sitter import Language, Node, Parser, Range

# The CPU time that a parse may take: several times what sound code needs.
LEAST_SECONDS = 0.25
SECONDS_PER_BYTE = 1e-6
CHUNK_BYTES = 1_024


class Grammar(Struct, frozen=True):
    """A language: its wheel `tree_sitter_NAME`, and the words that files and fences know it by."""

    name: str
    suffixes: str
    aliases: str = ""  # in a code fence or after `#!`
    variant: str = "language"  # the wheel's function

    def parse(self, source: bytes) -> Node:
        return self.parse_ranges(source, [])[0]

    def parse_ranges(self, source: bytes, ranges: list[Range]) -> tuple[Node, int]:
        """Parse these ranges of the source, or with none all of it.

        Also gives the offset from which the lexer looked as far as the end, and then came back.
        """
        # Recovering from errors can take very long, so the text ends where the time does.
        deadline = time.thread_time() + LEAST_SECONDS + SECONDS_PER_BYTE * len(source)
        since_the_end: list[int] = []

        def read(offset: int, _: object) -> bytes:
            if since_the_end or offset >= len(source):
                since_the_end.append(offset)
            return source[offset : offset + CHUNK_BYTES] if time.thread_time() < deadline else b""

        root = Parser(language_of(self), included_ranges=ranges).parse(read).root_node
        deadline = math.inf  # a node's text is read through the same function, at any later time
        return root, min(since_the_end, default=0)


BASH = Grammar("bash", "sh bash zsh", "shell dash ksh")
GRAMMARS = (
    Grammar("python", "py pyi", "python"),
    Grammar("typescript", "ts mts cts vue svelte", "typescript", "language_typescript"),
    Grammar("typescript", "js jsx mjs cjs tsx", "javascript node", "language_tsx"),
    Grammar("rust", "rs", "rust"),
    Grammar("go", "go", "golang"),
    Grammar("c", "c"),
    Grammar("cpp", "h cc cpp cxx hh hpp hxx cu", "c++"),
    Grammar("java", "java"),
    Grammar("c_sharp", "cs", "c# csharp"),
    Grammar("swift", "swift"),
    Grammar("kotlin", "kt kts", "kotlin"),
    Grammar("ruby", "rb", "ruby"),
    Grammar("php", "php", variant="language_php_only"),
    BASH,
)
_BY_SUFFIX = {f".{suffix}": each for each in GRAMMARS for suffix in each.suffixes.split()}
_BY_NAME = {word: each for each in GRAMMARS for word in f"{each.suffixes} {each.aliases}".split()}


def grammar_named(name: str) -> Grammar | None:
    return _BY_NAME.get(name.lower())


def grammar_for(path: str, text: str = "") -> Grammar | None:
    """A file's grammar: by its suffix or, with none, by the program that its first line names."""
    if suffix := os.path.splitext(path)[1]:
        return _BY_SUFFIX.get(suffix.lower())
    words = text[:100].partition("\n")[0].split() if text.startswith("#!") else []
    programs = (os.path.basename(word).rstrip("0123456789.") for word in words)
    return next(filter(None, map(grammar_named, programs)), None)


@cache
def language_of(grammar: Grammar) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{grammar.name}"), grammar.variant)())
