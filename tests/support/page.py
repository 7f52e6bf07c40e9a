"""Drive the page in a browser."""

import contextlib
import subprocess

from playwright.sync_api import expect

from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import HELIX

# Runs before the page's own scripts. An answer counts as out until a task after it has come,
# by which time the page has drawn it and has asked whatever follows from it.
WATCH_REQUESTS = """{
  const send = fetch;
  window.requestsOut = 0;
  window.fetch = async (url, options) => {
    requestsOut++;
    try {
      const response = await send(url, options);
      const body = await response.text();
      const isDropped = window.isFrozen && url !== "api/act";
      return Object.assign(response, { json: async () => (isDropped ? null : JSON.parse(body)) });
    } finally {
      setTimeout(() => requestsOut--);
    }
  };
}"""


@contextlib.contextmanager
def serving(*arguments, **options):
    """Run `helix ui`, and give the address that it printed first."""
    command = [HELIX, "ui", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as ui:
        try:
            yield ui.stdout.readline().strip()
        finally:
            ui.terminate()


def run_jobs(reader):
    assert Runner(reader.home).run_all(JOBS.values(), reader.home.all_stores(), force=True) == {}


def note(call, text, **more):
    return call("store", text=text, terse=True, **more).entries[0].entry.id


def stored(reader, entry_id):
    return reader.refresh().find(entry_id).entry


def current_texts(reader):
    """The texts of the project's entries that nothing supersedes."""
    entries = reader.refresh().view().entries()
    return sorted(each.text for each in entries if not reader.is_superseded(each.id))


def control(within, label):
    return within.get_by_role("button", name=label, exact=True).first


def press(within, label):
    """Click a button once the page has caught up with its last write, and take the pointer away."""
    button = control(within, label)
    button.page.wait_for_function("() => requestsOut === 0")
    button.click()
    look_away(button.page)


def field(page, label):
    return page.get_by_label(label, exact=True)


def rows(page, name):
    return page.locator(f"[data-list={name}] article")


def said(page, text):
    expect(page.locator("#message")).to_contain_text(text)


def drawn(page):
    """Wait until every list of the view has come."""
    page.wait_for_function(
        "() => document.querySelector('main > *') && !document.querySelector('[aria-busy]')"
    )


def look_away(page):
    """Take the pointer off the lists, which then follow the store again."""
    page.mouse.move(0, 0)


def freeze(page):
    """Until it is loaded again, the page learns of no change, as in the instant before a click.

    Answers are dropped as they arrive: a route would miss the questions that are already out.
    """
    page.evaluate("window.isFrozen = true")
