"""Keep a process off the network: it may reach the test's own loopback ports, and nothing else.

`python -m tests.support.fence PORTS ARGUMENT…` is `helix-bg` behind the fence.
"""

import sys

LOOPBACK = "127.0.0.1"


class Fence:
    """An audit hook, which runs before a lookup or a connection is attempted."""

    def __init__(self):
        self.ports = None  # while it is None, the fence is down
        self.breaches = []
        sys.addaudithook(self._check)

    def _check(self, event, arguments):
        if self.ports is None:
            return
        if event in ("socket.getaddrinfo", "socket.gethostbyname"):
            target, allowed = arguments[0], (LOOPBACK, LOOPBACK.encode())
        elif event == "socket.connect":
            target, allowed = arguments[1], [(LOOPBACK, port) for port in self.ports]
        else:
            return
        if target not in allowed:
            self.breaches.append(target)
            raise RuntimeError(f"fenced off: {target}")


FENCE = Fence()

if __name__ == "__main__":
    from workers.cli import main

    FENCE.ports = {int(port) for port in sys.argv.pop(1).split(",")}
    main()
