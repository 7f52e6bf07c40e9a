import httpx2
import psutil


def test_only_the_printed_address_is_answered(address, call):
    call("store", text="A private note")
    base, token = address.rstrip("/").rsplit("/", 1)
    with httpx2.Client(trust_env=False) as client:

        def search(url, **headers):
            return client.post(f"{url}api/search", json={"query": "note"}, headers=headers)

        assert "A private note" in search(address, origin=base).text
        refused = [
            search(f"{base}/"),
            search(f"{base}/{token[:-1]}/"),
            search(address, host="rebound.example"),
            search(address, origin="http://other.example"),
            search(address, origin="null"),
            client.get(f"{base}/"),
        ]
        assert [reply.status_code for reply in refused] == [403] * len(refused)
        assert "default-src 'self'" in client.get(address).headers["content-security-policy"]
        for body in (b"junk", b'{"project": "/etc"}', b'{"other": {"a":' + b"[" * 100_000):
            assert client.post(f"{address}api/search", content=body).status_code == 400
    [ui] = [child for child in psutil.Process().children() if "ui" in child.cmdline()]
    assert {found.laddr.ip for found in ui.net_connections()} == {"127.0.0.1"}
