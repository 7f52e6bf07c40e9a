import pytest

from helix.store.home import Home
from pipelines.enrich.cache import Cache
from pipelines.enrich.fetcher import Fetcher
from pipelines.enrich.pages import Directory
from pipelines.enrich.subjects import Reference
from tests.support.fence import LOOPBACK
from tests.support.websites import answer, redirect


@pytest.fixture
def directory(clock):
    return Directory(Fetcher(Cache(Home()), clock, [LOOPBACK]))


def sitemap(*addresses):
    listed = "".join(f"<url><loc>{address}</loc></url>" for address in addresses)
    return answer(f"<urlset>{listed}</urlset>", kind="application/xml")


@pytest.mark.parametrize("way", ["llms.txt", "sitemap", "links", "moved", "versions", "meta"])
def test_the_page_on_the_subject_is_found_within_the_site(directory, site, website, way):
    elsewhere = website()
    paths = ["/docs/install", "/docs/retries", "/blog/retries"]
    addresses = [f"{elsewhere.url}/docs/retries", *(site.url + path for path in paths)]
    anchors = "".join(f'<a href="{address}#top">more</a>' for address in addresses)
    site.routes = dict.fromkeys([*paths, "/docs/"], answer("hello"))
    site.routes |= {
        "llms.txt": {"/llms.txt": answer("\n".join(f"- [more]({each})" for each in addresses))},
        "sitemap": {
            "/robots.txt": answer(f"Sitemap: {elsewhere.url}/x.xml\nSitemap: {site.url}/all.xml"),
            "/all.xml": sitemap(f"{site.url}/all.xml", f"{site.url}/part.xml"),
            "/part.xml": sitemap(*addresses),
        },
        "links": {"/docs/": answer(anchors, kind="text/html")},
        "moved": {"/old/": redirect("/docs/"), "/docs/sitemap.xml": sitemap(*addresses)},
        "versions": {
            "/docs/": answer(anchors, kind="text/html"),
            "/docs/sitemap.xml": sitemap(
                *(f"{site.url}/docs/{v}" for v in ("", "latest/", "2.1/"))
            ),
        },
        "meta": {
            "/old/": answer(
                '<META http-equiv="Refresh" content="0; URL=../docs/">', kind="text/html"
            ),
            "/docs/": answer(anchors, kind="text/html"),
        },
    }[way]
    start = f"{site.url}/old/" if way in ("moved", "meta") else f"{site.url}/docs/"
    pages = directory.pages(Reference(start, "zephyr"), "zephyr does not retry a failed send")
    assert [page.address for page in pages] == [f"{site.url}/docs/retries"]
    assert elsewhere.requests == []
