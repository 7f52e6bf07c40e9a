"""One GET within limits, to a public host, for an address with nothing private in it."""

import asyncio
import contextlib
import functools
import ipaddress
import re
import socket
import ssl
from collections.abc import Callable, Collection, Mapping

import httpx2
from httpx2 import URL, InvalidURL

from helix import __version__
from helix.limits import MIB

Resolver = Callable[[str], list[str]]

AGENT = "helix-kb"
CONNECT_SECONDS = 4.0
REQUEST_SECONDS = 15.0
LARGEST_BODY = 4 * MIB  # once it is decompressed
LONGEST_ADDRESS = 400
PORTS = {"http": 80, "https": 443}
# Such names are refused unasked: the lookup alone would tell a resolver about them.
_LOCAL_SUFFIXES = "arpa corp example home internal intranet invalid lan local localhost onion test"
_HOST = re.compile(rb"[\w.:-]+")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_ACTION = re.compile(r"/(?:webhooks?|unsubscribe|logout)(?:/|$)|@.*\.|%40|=", re.IGNORECASE)
_HEADERS = {
    "User-Agent": f"{AGENT}/{__version__}",
    "Accept": "text/html, text/markdown, text/plain, application/xml",
    "Accept-Encoding": "gzip",
}
_TEXT_TYPES = ("text/", "application/xml", "application/xhtml+xml")


class PrivateHostError(Exception):
    """The host is not on the public internet, and the user has not listed it."""


class UnusableError(Exception):
    """The answer is not a page that can be read, and asking again would change nothing."""


def plain_address(written: str, base: str = "") -> str:
    """The address with no credentials, parameters, query or fragment; "" if it is not a web one."""
    try:
        url = URL(base).join(written.strip())
        path = url.raw_path.partition(b"?")[0].partition(b";")[0]
        address = str(url.copy_with(userinfo=b"", fragment=None, raw_path=path))
        has_host = url.scheme in PORTS and _HOST.fullmatch(url.raw_host)
        usable = has_host and 0 < _port_of(url) < 1 << 16
    except (InvalidURL, ValueError):
        return ""
    # A bracket would end the metadata line that the address is kept in.
    address = address[: -len(path)] + path.decode().replace("[", "%5B").replace("]", "%5D")
    return address if usable and len(address) <= LONGEST_ADDRESS else ""


def may_be_secret(address: str) -> bool:
    """Whether the path looks like a key or a command, as in a webhook or a shared document."""
    path = "/" + address.partition("://")[2].partition("/")[2]
    tokens = (run for run in _LONG_RUN.findall(path) if not run.isalpha())
    return bool(any(tokens) or _UUID.search(path) or _ACTION.search(path))


def system_resolver(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(place[0]) for *_, place in found))


def checked_ips(url: URL, allowed: Collection[str], resolve: Resolver) -> list[str]:
    """The host's IP addresses. Connect to these: a second lookup could give others."""
    host = url.raw_host.decode()
    literal = _is_ip(host)
    listed = {name.lower().replace("[", "").replace("]", "") for name in allowed}
    if listed & {host, url.host, f"{host}:{_port_of(url)}"}:
        return [host] if literal else resolve(host)
    domain, _, suffix = host.rstrip(".").rpartition(".")
    if literal or (domain and suffix not in _LOCAL_SUFFIXES.split()):
        ips = [host] if literal else resolve(host)
        if all(map(_is_public, ips)):
            return ips
    raise PrivateHostError(f"{host} is a private host; list it in web.allow_hosts to allow it")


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


def _port_of(url: URL) -> int:
    return PORTS[url.scheme] if url.port is None else url.port


def _is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        # Several IPv6 forms carry an IPv4 address, which is where the packets end up.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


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
