"""Fetch pages politely: by robots.txt, slowly, conditionally, and not from a host that is ill."""

import html
import logging
import math
import re
import time
from collections.abc import Callable, Collection
from email.utils import parsedate_to_datetime

import httpx2
from httpx2 import URL
from msgspec import Struct, structs
from protego import Protego

from helix import clock
from helix.backoff import Backoff
from helix.clock import DAY, HOUR, Minutes
from helix.transfer.decoder import encoding_of
from pipelines.enrich.cache import Answer, Cache, Host
from pipelines.enrich.download import (
    AGENT,
    PrivateHostError,
    Resolver,
    UnusableError,
    checked_ips,
    download,
    plain_address,
    system_resolver,
)

PAGE_FRESH = 7 * DAY
ROBOTS_FRESH = DAY
ROBOTS_BYTES = 500 << 10  # as much as RFC 9309 asks a crawler to read
MOST_REDIRECTS = 5
GAP_SECONDS = 1.0
LONGEST_GAP_SECONDS = 10.0  # a longer Crawl-delay becomes a pause, which holds up no other host
REQUESTS_A_DAY = 200
PAUSE = Backoff(first=5, longest=12 * HOUR)
LONGEST_RETRY_AFTER = 30 * DAY
SERVER_ERRORS_PER_PAGE = 3
HEAD_BYTES = 8_192

_META = re.compile(rb"<meta\s[^<>]*>", re.IGNORECASE)
_REFRESH = re.compile(rb"""content=["']?\s*[0-5]\s*[;,]\s*(?:url\s*=\s*)?'?([^"'>\s]+)""", re.I)
_NOSCRIPT = re.compile(rb"<noscript.*?</noscript>|<!--.*?-->", re.IGNORECASE | re.DOTALL)

log = logging.getLogger(__name__)

_last_request: dict[str, float] = {}  # by host, on the monotonic clock; it outlasts a job's turn


class LaterError(Exception):
    """The host cannot be asked now."""


class Page(Struct, frozen=True):
    address: str  # after any redirects
    fetched: Minutes
    content_type: str
    body: bytes

    @property
    def text(self) -> str:
        """The decoded body. Servers often misname UTF-8, so their encoding is only a candidate."""
        declared = self.content_type.partition("charset=")[2].strip('"; ')
        try:
            encoding = encoding_of(self.body, ["utf-8", declared] if declared else None)
        except ValueError:  # no encoding has that name
            encoding = encoding_of(self.body)
        return self.body.decode(encoding or "utf-8", "replace")

    @property
    def is_html(self) -> bool:
        return "html" in self.content_type


class Fetcher:
    """Fetches pages for one turn of the job, through the cache."""

    def __init__(
        self,
        cache: Cache,
        now: Callable[[], Minutes],
        allowed: Collection[str] = (),
        resolve: Resolver = system_resolver,
    ) -> None:
        self._cache = cache
        self._now = now
        self._allowed = allowed
        self._resolve = resolve
        self._rules: dict[str, Protego] = {}

    def page(self, address: str) -> Page | None:
        """The page, or None if there is none that may be read. Raises LaterError."""
        try:
            address, answer = self._follow(address, self._page_answer)
        except (PrivateHostError, UnusableError) as error:
            log.warning("%s is not fetched: %s", address, error)
            return None
        if answer.status != 200:
            return None
        return Page(address, answer.fetched, answer.content_type, answer.body)

    def sitemaps(self, page: Page) -> list[str]:
        """The sitemaps that robots.txt names, on the host of a page that was fetched."""
        return list(self._robots(page.address).sitemaps)

    def _follow(self, address: str, answer_of: Callable[[str], Answer]) -> tuple[str, Answer]:
        """Follow redirects. Each hop is a request of its own, and passes every check again."""
        base = ""
        for _ in range(MOST_REDIRECTS + 1):
            if not (address := plain_address(address, base)):
                raise UnusableError("it leads to no web address")
            answer = answer_of(address)
            if answer.problem:
                raise UnusableError(answer.problem)
            if not answer.location:
                return address, answer
            base, address = address, answer.location
        raise UnusableError("it redirects too often")

    def _page_answer(self, address: str) -> Answer:
        rules = self._robots(address)
        if not rules.can_fetch(address, AGENT):
            raise UnusableError("robots.txt forbids it")
        return self._answer(address, PAGE_FRESH, max(GAP_SECONDS, rules.crawl_delay(AGENT) or 0))

    def _robots(self, address: str) -> Protego:
        """A host's rules. No robots.txt allows everything, and one that fails nothing yet."""
        place = plain_address("/robots.txt", address)
        if place not in self._rules:
            _, answer = self._follow(place, lambda hop: self._answer(hop, ROBOTS_FRESH))
            text = answer.body[:ROBOTS_BYTES].decode("utf-8-sig", "replace")
            self._rules[place] = Protego.parse(text)
        return self._rules[place]

    def _answer(self, address: str, fresh: Minutes, gap: float | None = None) -> Answer:
        """The cached answer while it is fresh, or else a new one.

        `gap` is None for robots.txt, which is read before any delay is known.
        """
        known = self._cache.get(Answer, address)
        if known and 0 <= self._now() - known.fetched < fresh:
            return known
        url = URL(address)
        try:
            response, body = self._request(url, known, gap or GAP_SECONDS)
        except UnusableError as error:
            answer = Answer(self._now(), problem=str(error))
        else:
            if response.status_code in (408, 429) or response.status_code >= 500:
                self._give_way(address, response, is_page=gap is not None)
            answer = _as_answer(response, body, known, self._now())
        self._update(url, failures=0)
        self._cache.put(address, answer)
        return answer

    def _request(self, url: URL, known: Answer | None, gap: float) -> tuple[httpx2.Response, bytes]:
        host = self._host(url)
        today = self._now() // DAY
        requests = host.requests if host.day == today else 0
        if 0 < host.paused_until - self._now() <= LONGEST_RETRY_AFTER or requests >= REQUESTS_A_DAY:
            raise LaterError
        try:
            ips = checked_ips(url, self._allowed, self._resolve)
            self._update(url, day=today, requests=requests + 1)
            self._keep_gap(url, gap)
            return download(url, ips, _conditions(known))
        except (OSError, UnicodeError) as error:  # the resolver's word for a malformed name
            raise self._pause(url, str(error)) from None

    def _keep_gap(self, url: URL, gap: float) -> None:
        if gap > LONGEST_GAP_SECONDS:
            minutes = math.ceil(min(gap / 60, DAY)) + 1  # the current minute may be nearly over
            self._update(url, paused_until=self._now() + minutes)
            gap = GAP_SECONDS
        name = url.netloc.decode()
        time.sleep(max(0, _last_request.get(name, -gap) + gap - time.monotonic()))
        _last_request[name] = time.monotonic()

    def _give_way(self, address: str, response: httpx2.Response, is_page: bool) -> None:
        """Pause a host that is overloaded or broken, and raise LaterError."""
        url = URL(address)
        cause = f"it answers {response.status_code}"
        later = self._pause(url, cause, _retry_after(response, self._now()))
        broken = is_page and response.status_code not in (408, 429, 503)
        if broken and self._host(url).failures >= SERVER_ERRORS_PER_PAGE:
            # One broken page must not keep the rest of its site out of reach for ever.
            self._cache.put(address, Answer(self._now(), problem=cause))
        raise later

    def _pause(self, url: URL, cause: str, asked: Minutes = 0) -> LaterError:
        failures = self._host(url).failures
        pause = max(asked, PAUSE.delay(failures + 1))
        self._update(url, failures=failures + 1, paused_until=self._now() + pause)
        log.warning("%s is left alone for %d minutes: %s", url.netloc.decode(), pause, cause)
        return LaterError()

    def _host(self, url: URL) -> Host:
        return self._cache.get(Host, url.netloc.decode()) or Host()

    def _update(self, url: URL, **fields: int) -> None:
        self._cache.put(url.netloc.decode(), structs.replace(self._host(url), **fields))


def _conditions(known: Answer | None) -> dict[str, str]:
    """The headers that ask for a page only if it has changed."""
    if not known or known.status != 200:
        return {}
    headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}


def _as_answer(
    response: httpx2.Response, body: bytes, known: Answer | None, now: Minutes
) -> Answer:
    if response.status_code == 304 and known:
        return structs.replace(known, fetched=now)
    header = response.headers.get
    return Answer(
        now,
        response.status_code,
        body,
        content_type=header("Content-Type", "").lower().encode("ascii", "ignore").decode(),
        location=header("Location", "") if response.has_redirect_location else _refreshed_to(body),
        etag=header("ETag", ""),
        last_modified=header("Last-Modified", ""),
    )


def _refreshed_to(body: bytes) -> str:
    """Where a page sends its reader at once by a `<meta>` tag, as static sites must."""
    head = _NOSCRIPT.sub(b"", body[:HEAD_BYTES])
    tags = (tag for tag in _META.findall(head) if b"refresh" in tag.lower())
    target = next(filter(None, map(_REFRESH.search, tags)), None)
    return html.unescape(target[1].decode(errors="replace")) if target else ""


def _retry_after(response: httpx2.Response, now: Minutes) -> Minutes:
    """The wait that the server asks for, as seconds or as a date, rounded up."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        if asked.isdecimal():
            wait = int(asked) // 60
        else:
            wait = clock.from_unix(parsedate_to_datetime(asked).timestamp()) - now
    except (ValueError, OverflowError):
        return 0
    return min(wait + 2, LONGEST_RETRY_AFTER)
