"""Drive the page in a browser."""

import contextlib

from playwright.sync_api import expect

from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner


def run_jobs(memory):
    assert Runner(memory.home).run_all(JOBS.values(), memory.home.all_stores(), force=True) == {}


def control(page, label):
    return page.get_by_role("button", name=label, exact=True).first


def press(page, label):
    control(page, label).click()


def said(page, text):
    expect(page.locator("#message")).to_contain_text(text)


@contextlib.contextmanager
def frozen(page):
    """The page learns of no change meanwhile, as in the instant before a click."""
    page.route("**/api/{changes,entry,insights,rules,conversations,shared,deleted,activity}", hold)
    yield
    page.unroute_all(behavior="ignoreErrors")


def hold(route):
    route.fulfill(body="null", content_type="application/json")
