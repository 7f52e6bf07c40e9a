"""What may be requested: addresses with nothing private in them, on hosts that are public."""

import ipaddress
import re
import socket
from collections.abc import Callable, Collection

from httpx2 import URL, InvalidURL

Resolver = Callable[[str], list[str]]

LONGEST_ADDRESS = 400
PORTS = {"http": 80, "https": 443}
# Such names are refused unasked: the lookup alone would tell a resolver about them.
_LOCAL_SUFFIXES = "arpa corp example home internal intranet invalid lan local localhost onion test"
_HOST = re.compile(rb"[\w.:-]+")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_ACTION = re.compile(r"/(?:webhooks?|unsubscribe|logout)(?:/|$)|@.*\.|%40|=", re.IGNORECASE)


class PrivateHostError(Exception):
    """The host is not on the public internet, and the user has not listed it."""


def plain_address(written: str, base: str = "") -> str:
    """The address with no credentials, parameters, query or fragment; "" if it is not a web one."""
    try:
        url = URL(base).join(written.strip())
        path = url.raw_path.partition(b"?")[0].partition(b";")[0]
        address = str(url.copy_with(userinfo=b"", fragment=None, raw_path=path))
        usable = (
            url.scheme in PORTS and _HOST.fullmatch(url.raw_host) and 0 < port_of(url) < 1 << 16
        )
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


def port_of(url: URL) -> int:
    return PORTS[url.scheme] if url.port is None else url.port


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        # Several IPv6 forms carry an IPv4 address, which is where the packets end up.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def system_resolver(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(place[0]) for *_, place in found))


def checked_ips(url: URL, allowed: Collection[str], resolve: Resolver) -> list[str]:
    """The host's IP addresses. Connect to these: a second lookup could give others."""
    host = url.raw_host.decode()
    literal = _is_ip(host)
    listed = {name.lower().replace("[", "").replace("]", "") for name in allowed}
    if listed & {host, url.host, f"{host}:{port_of(url)}"}:
        return [host] if literal else resolve(host)
    domain, _, suffix = host.rstrip(".").rpartition(".")
    if literal or (domain and suffix not in _LOCAL_SUFFIXES.split()):
        ips = [host] if literal else resolve(host)
        if all(map(is_public, ips)):
            return ips
    raise PrivateHostError(f"{host} is a private host; list it in web.allow_hosts to allow it")


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
