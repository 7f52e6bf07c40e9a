"""Enrichment through the real daemon and its queue."""

import contextlib
import subprocess
import sys
from pathlib import Path

from helix.entry.kinds import WebPage
from helix.index import keys
from helix.index.embedding.embedded import Embedded
from helix.index.reader import load
from helix.search.context.page import assemble
from helix.search.spiral.levels import WEB, level_of
from helix.store.layout import DAEMON_LOG
from helix.store.status import job_status
from tests.support.fence import FENCE
from tests.support.processes import ids_in, wait_for
from tests.support.websites import answer, endless, redirect, trickle

NOTE = 'gotcha: sqlite3 raises "database is locked" when the importer and the web worker both write'


@contextlib.contextmanager
def daemon(reader):
    ports = ",".join(map(str, FENCE.ports))
    command = [sys.executable, "-m", "tests.support.fence", ports, "daemon"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3]) as process:
        try:
            yield
        finally:
            process.terminate()
    assert "fenced off" not in Path(reader.home.file(DAEMON_LOG)).read_text()


def web_entries(reader):
    return load(reader.refresh().view(), reader.view().labelled(keys.kind_label(WebPage)))


def test_real_documentation_reaches_l6_and_the_context_once_it_is_on(
    python_docs, configure, call, reader
):
    configure(enabled=False, sqlite3=python_docs.url)
    [note] = ids_in(call("store", text=NOTE, topic="storage").text)
    with daemon(reader):
        wait_for(lambda: job_status(reader.view().store, "enrich").last_run)
        assert python_docs.requests == []
        configure(sqlite3=python_docs.url)
        best = wait_for(lambda: web_entries(reader), seconds=120)[0]
    assert "How many seconds the connection should wait" in best.entry.text
    assert best.entry.origin == f"web:{python_docs.url}/library/sqlite3.html"
    assert (best.entry.links, level_of(best, reader.now())) == ((f"#{note}",), WEB)
    context = assemble(reader.refresh(), "sqlite3 database is locked", 8_000).text
    assert f"#{best.entry.id}" in context
    assert f"quoted from the web: {python_docs.url}" in context


def test_bad_servers_cost_the_other_jobs_nothing(website, configure, call, reader):
    routes = {
        "slow": trickle,
        "huge": endless,
        "loop": redirect("/page.html"),
        "busy": answer(status=429, Retry_After="3600"),
        "broken": answer(status=500),
    }
    sites = {f"{name}db": website() for name in routes}
    for site, route in zip(sites.values(), routes.values(), strict=True):
        site.routes["/page.html"] = route
    configure(**{name: f"{site.url}/page.html" for name, site in sites.items()})
    for name in sites:  # the newest is read up on first, so the slow one is last
        call("store", text=f"{name} loses writes", topic="storage")
    view = reader.view()
    with daemon(reader):
        wait_for(lambda: "/page.html" in sites["slowdb"].paths)
        call("store", text="invoices are numbered by year", topic="billing")

        def caught_up():
            view.refresh()
            return view.published == view.log.size and not len(Embedded(view).refresh().waiting)

        wait_for(caught_up)
        log = Path(reader.home.file(DAEMON_LOG))
        assert "no whole answer" not in log.read_text(), "they waited for the web queue"
        sites["slowdb"].closing.set()
        wait_for(lambda: sites["slowdb"].host in log.read_text())
    assert [site.paths.count("/page.html") for site in sites.values()] == [1] * len(sites)
    assert not job_status(view.store, "enrich").failures
    assert web_entries(reader) == []
