import gzip
import shutil
import ssl
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from helix.clock import to_unix
from helix.store.home import Home
from helix.store.layout import WEB_CACHE
from pipelines.enrich import download, fetcher
from pipelines.enrich.cache import Cache
from pipelines.enrich.fetcher import Fetcher, LaterError
from tests.support.fence import LOOPBACK
from tests.support.websites import answer, endless, redirect, trickle


@pytest.fixture
def fetch(clock):
    """Each call has a fetcher of its own, as each turn of the job does."""

    def page(address, allowed=(LOOPBACK,), resolve=lambda _: [LOOPBACK]):
        return Fetcher(Cache(Home()), clock, allowed, resolve).page(address)

    return page


def test_a_private_host_gets_no_request_by_number_by_name_or_by_redirect(fetch, site, website):
    private = website()
    by_name = f"http://docs.example.org:{private.server_port}/"
    site.routes = {"/number": redirect(private.url), "/name": redirect(by_name)}
    for address in (private.url, by_name, f"{site.url}/number", f"{site.url}/name"):
        assert fetch(address, allowed=[site.host]) is None
    assert site.paths == ["/robots.txt", "/number", "/name"]
    assert private.requests == []


def test_it_connects_to_the_checked_address_and_verifies_the_name(
    fetch, website, tmp_path, monkeypatch
):
    """The fence would stop a second lookup of the name."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    pem = tmp_path / "docs.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=docs"
    more = ["-addext", "subjectAltName=DNS:docs.test", "-keyout", f"{pem}.key", "-out", pem]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, f"{pem}.key")
    monkeypatch.setattr(download, "_tls", lambda: ssl.create_default_context(cafile=pem))
    site = website(tls=tls)
    site.routes["/a"] = answer("hello")
    assert fetch(f"https://docs.test:{site.server_port}/a", ["docs.test"]).text == "hello"
    assert site.requests[-1][1]["Host"] == f"docs.test:{site.server_port}"
    with pytest.raises(LaterError):
        fetch(f"https://other.test:{site.server_port}/a", ["other.test"])


def test_robots_txt_holds_after_a_redirect_too(fetch, site):
    site.routes = {
        "/robots.txt": answer("User-agent: helix-kb\nDisallow: /private\n"),
        "/door": redirect("/private/b"),
        "*": answer("hello"),
    }
    assert [bool(fetch(site.url + path)) for path in ("/private/a", "/door", "/a")] == [0, 0, 1]
    assert site.paths == ["/robots.txt", "/door", "/a"]


def test_nothing_is_fetched_while_robots_txt_fails(fetch, site, clock):
    site.routes = {"/robots.txt": answer(status=500), "*": answer("hello")}
    for _ in range(5):
        with pytest.raises(LaterError):
            fetch(f"{site.url}/a")
        clock.advance(days=1)
    assert site.paths == ["/robots.txt"] * 5


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_silences_the_whole_host(fetch, site, clock, form):
    wait = "7200" if form == "seconds" else formatdate(to_unix(clock() + 120), usegmt=True)
    site.routes = {"/a": answer(status=429, Retry_After=wait), "/b": answer("hello")}
    for path, minutes in (("/a", 120), ("/b", 5)):
        with pytest.raises(LaterError):
            fetch(site.url + path)
        clock.advance(minutes=minutes)
    assert site.paths == ["/robots.txt", "/a"]
    assert fetch(f"{site.url}/b").text == "hello"


def test_a_page_that_keeps_failing_is_given_up(fetch, site, clock):
    site.routes["/a"] = answer(status=500)
    for _ in range(fetcher.SERVER_ERRORS_PER_PAGE):
        with pytest.raises(LaterError):
            fetch(f"{site.url}/a")
        clock.advance(hours=1)
    assert fetch(f"{site.url}/a") is None


def test_requests_keep_the_crawl_delay_and_a_long_one_pauses_the_host(fetch, site, website):
    site.routes = {"/robots.txt": answer("User-agent: *\nCrawl-delay: 0.2"), "*": answer("hello")}
    start = time.monotonic()
    assert fetch(f"{site.url}/a") and fetch(f"{site.url}/b")
    assert time.monotonic() - start >= 0.4
    slow = website()
    slow.routes = {"/robots.txt": answer("User-agent: *\nCrawl-delay: 600"), "*": answer("hello")}
    assert fetch(f"{slow.url}/a")
    with pytest.raises(LaterError):
        fetch(f"{slow.url}/b")


def test_a_host_gets_only_so_many_requests_a_day(fetch, site, clock, monkeypatch):
    monkeypatch.setattr(fetcher, "REQUESTS_A_DAY", 2)
    site.routes["*"] = answer("hello")
    assert fetch(f"{site.url}/a")
    with pytest.raises(LaterError):
        fetch(f"{site.url}/b")
    clock.advance(days=1)
    assert fetch(f"{site.url}/b")


@pytest.mark.parametrize(
    "route",
    [
        endless,
        answer(gzip.compress(bytes(2 * download.LARGEST_BODY)), Content_Encoding="gzip"),
        answer(b"not gzip", Content_Encoding="gzip"),
        answer(b"\x89PNG", kind="image/png"),
        redirect("/a"),
        redirect("ftp://127.0.0.1/a"),
        answer(status=404),
    ],
)
def test_what_is_no_page_is_asked_for_once(fetch, site, route):
    site.routes["/a"] = route
    assert fetch(f"{site.url}/a") is fetch(f"{site.url}/a") is None
    assert site.paths.count("/a") == 1


def test_a_trickle_of_bytes_meets_the_time_limit(fetch, site, monkeypatch, caplog):
    monkeypatch.setattr(download, "REQUEST_SECONDS", 0.5)
    site.routes["*"] = trickle
    with pytest.raises(LaterError):
        fetch(f"{site.url}/a")
    assert "no whole answer" in caplog.text


def test_a_page_is_cached_and_then_asked_for_conditionally(fetch, site, clock):
    site.routes["/a"] = answer(
        "café".encode("latin-1"), kind="text/plain; charset=latin-1", ETag="1"
    )
    assert fetch(f"{site.url}/a") == fetch(f"{site.url}/a")
    assert site.paths.count("/a") == 1
    clock.advance(days=8)
    page = fetch(f"{site.url}/a")
    assert (page.text, page.fetched) == ("café", clock())
    assert site.requests[-1][1]["If-None-Match"] == "1"
    for file in Path(Home().file(WEB_CACHE)).iterdir():
        file.write_bytes(b"damaged")
    assert fetch(f"{site.url}/a").text == "café"


@pytest.mark.parametrize(
    ("page", "encoding", "kind"),
    [
        ('<meta charset="iso-8859-2">Zażółć gęślą', "iso-8859-2", "text/html"),
        ("привет", "koi8-r", "text/html; charset=KOI8-R"),
        ("café", "utf-8", "text/html; charset=iso-8859-1"),
        ("café", "utf-8", "text/html; charset=klingon"),
    ],
)
def test_a_page_is_read_as_it_was_written(fetch, site, page, encoding, kind):
    site.routes["/a"] = answer(page.encode(encoding), kind=kind)
    assert fetch(f"{site.url}/a").text == page
