"""Drive the page in a browser."""

from playwright.sync_api import expect

from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner


def run_jobs(reader):
    assert Runner(reader.home).run_all(JOBS.values(), reader.home.all_stores(), force=True) == {}


def control(page, label):
    return page.get_by_role("button", name=label, exact=True).first


def press(page, label):
    control(page, label).click()


def said(page, text):
    expect(page.locator("#message")).to_contain_text(text)


def freeze(page):
    """Until it is loaded again, the page learns of no change, as in the instant before a click.

    Answers are dropped as they arrive: a route would miss the questions that are already out.
    """
    page.evaluate("""() => {
      const json = Response.prototype.json;
      Response.prototype.json = async function () {
        return this.url.endsWith("/api/act") ? json.call(this) : null;
      };
    }""")
