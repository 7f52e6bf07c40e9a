"""Parse HTML in a process of its own: `python -m pipelines.enrich.markup text|links < page`.

A hostile page can then take no time or memory from the daemon, which never loads the parsers.
"""

import subprocess
import sys

import msgspec

PARSE_SECONDS = 20.0
MOST_LINKS = 30_000


def main_text(html: str) -> str:
    """The page without its navigation, as Markdown; "" if it cannot be parsed in time."""
    return _parsed("text", html).decode(errors="replace")


def links(html: str) -> list[tuple[str, str]]:
    """Each link's target, as it is written, and its label."""
    return msgspec.json.decode(_parsed("links", html) or b"[]", type=list[tuple[str, str]])


def _parsed(what: str, html: str) -> bytes:
    command = [sys.executable, "-P", "-m", __name__, what]
    page = html.encode(errors="replace")
    try:
        done = subprocess.run(command, input=page, capture_output=True, timeout=PARSE_SECONDS)
    except subprocess.TimeoutExpired:
        return b""
    return b"" if done.returncode else done.stdout


def _extract_text(page: bytes) -> bytes:
    import trafilatura

    text = trafilatura.extract(
        page.decode(), output_format="markdown", include_comments=False, fast=True
    )
    return (text or "").encode(errors="replace")


def _extract_links(page: bytes) -> bytes:
    from lxml import html  # type: ignore[import-untyped]

    anchors = html.fromstring(page, parser=html.HTMLParser(encoding="utf-8")).xpath("//a[@href]")
    found = [(a.get("href"), str(a.text_content())[:200]) for a in anchors[:MOST_LINKS]]
    return msgspec.json.encode(found)


if __name__ == "__main__":
    extract = {"text": _extract_text, "links": _extract_links}[sys.argv[1]]
    sys.stdout.buffer.write(extract(sys.stdin.buffer.read()))
