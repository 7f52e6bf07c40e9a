"""Find the pages of a site that may bear on a note: by llms.txt, the sitemap or its own links.

No site is searched. Its lists of pages are fetched whole, and matched on this machine.
"""

import html
import re
from collections.abc import Iterable

from msgspec import Struct

from helix.text.tokenizer import terms, whole_term
from pipelines.enrich import markup
from pipelines.enrich.download import plain_address
from pipelines.enrich.fetcher import Fetcher, Page
from pipelines.enrich.overlap import overlaps
from pipelines.enrich.subjects import Reference

PAGES_PER_SITE = 3
LEAST_SHARE_OF_BEST = 0.6
MOST_SITEMAPS = 4
MOST_TABLES_OF_CONTENTS = 2
# A project's page there is its README. What lies below it is issues and source, not documentation.
_CODE_HOSTS = ("https://github.com/", "https://gitlab.com/", "https://codeberg.org/")
_CONTENTS_NAMES = ("contents", "doclist", "docs", "documentation", "reference", "api", "guide")

_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\(([^()\s]{1,400})\)([^\[\n]{0,300})")
_SITEMAP_LINK = re.compile(r"<loc>\s*([^<\s]{1,400})\s*</loc>")
_SINGLE_PAGE = re.compile(r"/(?!index\.)[^/]+\.(?:html?|md|txt|rst)$")
_VERSION = re.compile(r"|index|latest|stable|dev\w*|main|master|v?\d[\w.-]*")
_NOT_A_PAGE = re.compile(r"\.(?:css|epub|gif|gz|ico|jpe?g|js|json|pdf|png|py|svg|xml|zip)$")


class Link(Struct, frozen=True):
    address: str
    terms: frozenset[str]  # of its label, and of its path within the site
    name: str  # the last part of its path


class Directory:
    """The lists of pages of the sites met in one turn."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._links: dict[Reference, list[Link]] = {}

    def pages(self, subject: Reference, note: str) -> list[Page]:
        addresses = [subject.address]
        if subject.name and not subject.address.startswith(_CODE_HOSTS):
            if subject not in self._links:
                self._links[subject] = self._links_for(subject)
            addresses = _best(self._links[subject], note, subject.name) or addresses
        return list(filter(None, map(self._fetcher.page, addresses)))

    def _links_for(self, subject: Reference) -> list[Link]:
        if not _SINGLE_PAGE.search(subject.address):
            return self._site_links(subject.address)
        # One page of a larger site. It may have sequels, as asyncio.html has asyncio-task.html.
        page = self._fetcher.page(subject.address)
        links = _links_of(page, _folder(page.address)) if page else []
        sequels = [link for link in links if link.name.startswith(f"{subject.name}-")]
        return [Link(subject.address, frozenset(), subject.name), *sequels]

    def _site_links(self, site: str) -> list[Link]:
        front = self._fetcher.page(site)
        # A site that has moved is followed, but one that only leads to its first page stays whole.
        moved = front and not front.address.startswith(_folder(site))
        folder = _folder(front.address if front and moved else site)
        return (
            self._from_llms_txt(folder)
            or self._from_sitemaps(folder, front)
            or (self._from_front_page(folder, front) if front else [])
        )

    def _from_llms_txt(self, folder: str) -> list[Link]:
        for address in dict.fromkeys((f"{folder}llms.txt", plain_address("/llms.txt", folder))):
            page = self._fetcher.page(address)
            if page and not page.is_html and (links := _links_of(page, folder)):
                return links
        return []

    def _from_sitemaps(self, folder: str, front: Page | None) -> list[Link]:
        root = plain_address("/", folder)
        links: list[Link] = []
        waiting = [f"{folder}sitemap.xml", *(self._fetcher.sitemaps(front) if front else ())]
        seen: set[str] = set()
        while waiting and len(seen) < MOST_SITEMAPS and len(links) < markup.MOST_LINKS:
            address = waiting.pop(0)
            if address in seen or not address.startswith(root):
                continue
            seen.add(address)
            if page := self._fetcher.page(address):
                listed = _SITEMAP_LINK.findall(page.text)[: markup.MOST_LINKS]
                waiting += [html.unescape(each) for each in listed if each.endswith(".xml")]
                links += _within(folder, page, ((html.unescape(each), "") for each in listed))
        # Read the Docs lists only the front page of each version.
        return [] if all(_VERSION.fullmatch(link.name) for link in links) else links

    def _from_front_page(self, folder: str, front: Page) -> list[Link]:
        links = _links_of(front, folder)
        named = (link.address for name in _CONTENTS_NAMES for link in links if link.name == name)
        for address in list(dict.fromkeys(named))[:MOST_TABLES_OF_CONTENTS]:
            if page := self._fetcher.page(address):
                links += _links_of(page, folder)
        return links


def _best(links: list[Link], note: str, technology: str) -> list[str]:
    """The addresses to read: the page named after the technology, then those with best links."""
    own = [link.address for link in links if link.name == technology]
    wanted = set(terms(note)) - set(terms(technology))
    scores: dict[str, float] = {}
    for link, score in zip(links, overlaps(wanted, [link.terms for link in links]), strict=True):
        # A page that is named after a word of the note is about it, and not only mentions it.
        if whole_term(link.name) in wanted:
            score *= 2
        scores[link.address] = max(score, scores.get(link.address, 0))
    least = LEAST_SHARE_OF_BEST * max(scores.values(), default=0)
    ranked = sorted(scores, key=lambda address: -scores[address])
    good = [address for address in ranked if scores[address] > least]
    return list(dict.fromkeys(own[:1] + good))[:PAGES_PER_SITE]


def _links_of(page: Page, folder: str) -> list[Link]:
    if page.is_html:
        return _within(folder, page, markup.links(page.text))
    found = _MARKDOWN_LINK.findall(page.text)[: markup.MOST_LINKS]
    return _within(folder, page, ((target, label + rest) for label, target, rest in found))


def _within(folder: str, page: Page, written: Iterable[tuple[str, str]]) -> list[Link]:
    """The links that lead to pages below a folder, from pairs of a target and a label."""
    links = []
    addresses = {"": ""}  # by target
    for target, label in written:
        target = target.partition("#")[0]
        if target not in addresses:
            addresses[target] = plain_address(target, page.address)
        address = addresses[target]
        if address.startswith(folder) and not _NOT_A_PAGE.search(address):
            path = re.sub(r"(?:/|/index)?(?:\.html?)?(?:\.md)?$", "", address[len(folder) :])
            words = frozenset(terms(f"{label} {path}"))
            links.append(Link(address, words, path.rpartition("/")[2].lower()))
    return links


def _folder(address: str) -> str:
    folder, _, name = address.rpartition("/")
    return f"{folder}/" if not name or re.search(r"\.[a-z]+$", name) else f"{address}/"
