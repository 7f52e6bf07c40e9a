"""What a file is, by its path: a document, code, a test, a secret, or of no interest."""

import os
import re

from helix.limits import TOPIC_BYTES
from helix.text.categories import heading_tags
from helix.text.names import DEFAULT_TOPIC, topic_name
from helix.transfer.omissions import UNKNOWN_KIND

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd", ".qmd", ".rmd")
RESTRUCTURED = (".rst", ".rest", ".rst.txt")
TEXT = (".txt", ".text", ".adoc", ".asciidoc")
_CODE_SUFFIXES = """bash c cc cjs clj cpp cs cxx dart erl ex exs fish go graphql groovy h hh hpp hs
java jl js jsx kt kts lua m mjs ml mm nim php pl pm proto ps1 py pyi pyx r rb rs scala sh sql svelte
swift tf ts tsx vue zig zsh"""
CODE = tuple(f".{suffix}" for suffix in _CODE_SUFFIXES.split())

_GUIDE = re.compile(r"readme|contributing|architecture|design|hacking|install")
_SECRET = re.compile(
    r"(^|[._-])(secrets?|credentials?|passwords?|passwd|api[_-]?keys?|env)\.(txt|text|sh|ps1)$"
    r"|^(secrets?|credentials?|passwords?|local_settings)\.(?!md$|rst$)|^tokens?\.txt$"
)
_GENERATED = re.compile(r"[.-]min\.js$|\.pb\.go$|_pb2\.pyi?$|^(requirements|constraints).*\.txt$")
_TEST = re.compile(
    r"(^|/)(tests?|testing|testsuite|testdata|specs?|__tests__|fixtures)/"
    r"|[._](tests?|spec)\.\w+$|(^|/)(test_[^/]*|conftest\.py)$"
)
_FOREIGN = re.compile(r"(^|/)(vendor|vendored|third[_-]party|deps|locales?|translations)/")
_DOCS_FOLDER = re.compile(r"(^|/)(docs?|documentation|adrs?|guides?|manual)/")
_POSTS_FOLDER = re.compile(r"(.*/)?_?(posts?|blogs?|drafts|articles)/")
_PAGES_FOLDER = re.compile(r"(^|/)_?(content|pages|archetypes)/")
_DEMO_FOLDER = re.compile(
    r"(^|/)_*((example|demo|sample|fixture|mock)s?([_-]?(site|content|data|posts))?|starters?)_*/"
)
_BOOKKEEPING = re.compile(
    r"(^|/)(change(s|log)[^/]*|history|news|release[_-]?notes|licen[cs]es?[^/]*|copying|notice"
    r"|authors|contributors|thanks|code[_-]of[_-]conduct)(\.\w+$|$|/)"
)
_DECISIONS_FOLDER = re.compile(r"(^|/)(adrs?|decisions)/")
# Claude Code reads these by itself, in every conversation.
_AGENT_FILES = ("claude.md", "claude.local.md")


def is_document(path: str) -> bool:
    name = _name(path)
    return name.endswith((*MARKDOWN, *RESTRUCTURED, *TEXT)) or bool(_GUIDE.fullmatch(name))


def is_code(path: str) -> bool:
    return _name(path).endswith(CODE)


def is_test(path: str) -> bool:
    # A `testing/` inside a package is usually a product: helpers for other people's tests.
    return bool(_TEST.search(path.lower().replace("/testing/", "/")))


def is_product(path: str) -> bool:
    return is_code(path) and not is_test(path) and not _DOCS_FOLDER.search(path.lower())


def is_bookkeeping(path: str) -> bool:
    return not is_code(path) and bool(_BOOKKEEPING.search(path.lower()))


def reason_not_to_feed(path: str) -> str:
    """Why a file met in a folder is left out, or "". A file that the user names is always fed."""
    name = _name(path)
    if _SECRET.search(name):
        return "named like a secret"
    if _GENERATED.search(name):
        return "generated"
    return "" if is_document(path) or is_code(path) else UNKNOWN_KIND


def is_worth_feeding(path: str) -> bool:
    return not reason_not_to_feed(path)


def is_about_project(path: str) -> bool:
    """Whether `helix init` wants this file, given from the project's root."""
    name, lower = _name(path), path.lower()
    if not is_document(path) or is_bookkeeping(path) or name in _AGENT_FILES:
        return False
    if is_test(path) or _FOREIGN.search(lower) or _is_demo(lower):
        return name.startswith("readme") and path.count("/") == 1
    if _is_site_content(path):
        return False
    return not name.endswith(TEXT) or bool(_GUIDE.match(name) or _DOCS_FOLDER.search(lower))


def is_among_decisions(path: str) -> bool:
    return bool(_DECISIONS_FOLDER.search(path.lower()))


def tags_of(path: str, heading: str, is_first: bool) -> tuple[str, ...]:
    """The categories that a document's name and a section's own heading announce."""
    if not is_document(path):
        return ()
    stem = os.path.splitext(_name(path))[0]
    if is_first and stem == "readme" and "/" not in path:
        return ("architecture",)  # it says what the project is
    return ("decision",) if is_among_decisions(path) else heading_tags(heading, stem)


def topic_of(path: str) -> str:
    """The file's folder. A file at the root, or outside the project, gives its own name."""
    folder = "" if os.path.isabs(path) else os.path.dirname(path)
    topic = topic_name(folder) or topic_name(os.path.splitext(os.path.basename(path))[0])
    return topic.encode()[:TOPIC_BYTES].decode(errors="ignore") or DEFAULT_TOPIC


def _is_demo(path: str) -> bool:
    """Whether a file is sample material. The examples within a manual are part of that."""
    demo = _DEMO_FOLDER.search(path)
    return demo is not None and not _DOCS_FOLDER.search(path[: demo.start() + 1])


def _is_site_content(path: str) -> bool:
    """Whether a file is a post or a page that a site publishes, other than its documentation."""
    lower, stem = path.lower(), os.path.splitext(os.path.basename(path))[0]
    # A package may be called `blog`. Its guide is DESIGN.md, where a post is design.md.
    if stem.lower() == "readme" or (stem.isupper() and _GUIDE.fullmatch(stem.lower())):
        return False
    if posts := _POSTS_FOLDER.match(lower):
        return not _DOCS_FOLDER.search(lower[posts.end() :])
    is_documentation = _DOCS_FOLDER.search(lower) or is_among_decisions(path)
    return bool(_PAGES_FOLDER.search(lower)) and not is_documentation


def _name(path: str) -> str:
    return os.path.basename(path).lower()
