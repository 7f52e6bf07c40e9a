"""One GET, to the very IP address that was checked, within limits on time and size."""

import asyncio
import contextlib
import functools
import ssl
from collections.abc import Mapping

import httpx2
from httpx2 import URL

from helix import __version__
from helix.limits import MIB

AGENT = "helix-kb"
CONNECT_SECONDS = 4.0
REQUEST_SECONDS = 15.0
LARGEST_BODY = 4 * MIB  # once it is decompressed

_HEADERS = {
    "User-Agent": f"{AGENT}/{__version__}",
    "Accept": "text/html, text/markdown, text/plain, application/xml",
    "Accept-Encoding": "gzip",
}
_TEXT_TYPES = ("text/", "application/xml", "application/xhtml+xml")


class UnusableError(Exception):
    """The answer is not a page that can be read, and asking again would change nothing."""


def download(url: URL, ips: list[str], headers: Mapping[str, str]) -> tuple[httpx2.Response, bytes]:
    """The answer, with its body if it is a page. Raises OSError if there was none in time."""
    try:
        # The client's timeouts are for each read, which a trickle of bytes never trips.
        return asyncio.run(asyncio.wait_for(_from_any(url, ips, headers), REQUEST_SECONDS))
    except TimeoutError:
        raise OSError(f"no whole answer in {REQUEST_SECONDS:g} s") from None
    except httpx2.DecodingError:
        raise UnusableError("its compression is broken") from None
    except httpx2.TransportError as error:
        raise OSError(f"{type(error).__name__}: {str(error)!r:.120}") from None


async def _from_any(
    url: URL, ips: list[str], headers: Mapping[str, str]
) -> tuple[httpx2.Response, bytes]:
    for ip in ips[:-1]:
        with contextlib.suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return await _from(url, ip, headers)
    return await _from(url, ips[-1], headers)


async def _from(url: URL, ip: str, headers: Mapping[str, str]) -> tuple[httpx2.Response, bytes]:
    request = httpx2.Request(
        "GET",
        url.copy_with(host=ip),
        headers={"Host": url.netloc.decode(), **_HEADERS, **headers},
        # The certificate is still checked against the name.
        extensions={"sni_hostname": url.raw_host.decode(), "timeout": {"connect": CONNECT_SECONDS}},
    )
    # A bare transport keeps no cookies, follows no redirect, and knows no proxy or .netrc.
    async with httpx2.AsyncHTTPTransport(verify=_tls()) as transport:
        response = await transport.handle_async_request(request)
        async with contextlib.aclosing(response):
            return response, await _body(response) if response.status_code == 200 else b""


async def _body(response: httpx2.Response) -> bytes:
    if not response.headers.get("Content-Type", "text/plain").lower().startswith(_TEXT_TYPES):
        raise UnusableError("it is not text")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise UnusableError(f"it is larger than {LARGEST_BODY // MIB} MiB")
    return bytes(body)


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
