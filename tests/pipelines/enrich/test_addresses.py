"""The guard's decisions, with a fake resolver. Nothing here opens a connection."""

import pytest
from httpx2 import URL
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelines.enrich.download import PrivateHostError, checked_ips, plain_address

PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 192.168.1.1 169.254.7.7 100.64.0.1 224.0.0.1
::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:a00:1::"""
PUBLIC = ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"]


def no_lookup(host):
    raise AssertionError(f"{host} was looked up")


@pytest.mark.parametrize("ip", PRIVATE.split())
def test_a_private_address_is_refused_as_written_and_behind_a_name(ip):
    with pytest.raises(PrivateHostError, match=r"web\.allow_hosts"):
        checked_ips(URL(scheme="http", host=ip), (), no_lookup)
    with pytest.raises(PrivateHostError):
        checked_ips(URL("http://docs.example.org/"), (), lambda _: [PUBLIC[0], ip])


def test_a_public_name_gives_the_addresses_that_were_checked():
    assert checked_ips(URL("https://docs.example.org/"), (), lambda _: PUBLIC) == PUBLIC


@pytest.mark.parametrize("host", ["localhost", "wiki", "wiki.corp.", "nas.local", "2130706433"])
def test_a_local_name_is_not_even_looked_up(host):
    with pytest.raises(PrivateHostError):
        checked_ips(URL(f"http://{host}/"), (), no_lookup)


def test_a_listed_host_is_allowed_and_a_listed_port_allows_no_other():
    assert checked_ips(URL("http://wiki/"), ["Wiki"], lambda _: ["10.0.0.5"]) == ["10.0.0.5"]
    assert checked_ips(URL("http://[::1]:81/"), ["[::1]:81"], no_lookup) == ["::1"]
    with pytest.raises(PrivateHostError):
        checked_ips(URL("http://[::1]:82/"), ["[::1]:81"], no_lookup)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("https://me:pw@Example.org/a;session=1?key=2#top", "https://example.org/a"),
        ("https://example.org", "https://example.org/"),
        ("https://example.org/a] [tags: <b>", "https://example.org/a%5D%20%5Btags:%20%3Cb%3E"),
        ("file:///etc/hosts", ""),
        ("mailto:me@example.org", ""),
        ("http://example.org:99999/", ""),
        ("http://[broken/", ""),
    ],
)
def test_an_address_keeps_only_its_public_part(written, plain):
    assert plain_address(written) == plain


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.text(":/?#@[]%;\\ .\nxn-1é\ud800"), st.sampled_from(["", "http://", "http://a.org/"]))
def test_any_text_gives_a_plain_address_or_none(text, start):
    address = plain_address(start + text)
    assert not set(address) & set("?# \n")
    assert not address or not URL(address).userinfo
