"""Every list is paged, and keeps still under the pointer."""

from playwright.sync_api import expect

from tests.support.page import control, current_texts, look_away, note, press, rows
from tests.support.processes import ids_in
from tests.support.repository import write


def walk(page, region):
    """The rows of every page of a list, by its Next button."""
    seen, items = [], region.locator("article")
    while True:
        expect(items.first).to_be_visible()
        seen += (texts := items.all_text_contents())
        if control(region, "Next").get_attribute("aria-disabled") == "true":
            return seen
        press(region, "Next")
        expect(items.first).not_to_have_text(texts[0])


def test_paging_reaches_every_hit_deleted_entry_and_proposal_once(page, address, call, project):
    for topic in ("gone", "kept"):
        call(
            "batch",
            entries=[{"text": f"Invoice {n} is {topic}", "topic": topic} for n in range(320)],
        )
    call("edit", action="delete", topic="gone", all=True)
    tools = (f"{first}{second}ctl" for first in "abcdefg" for second in "klmnopqrst")
    write(project, "AGENTS.md", "".join(f"- Never run `{name} purge` here.\n" for name in tools))

    for place, region, count in (
        ("view=memory", "#hits", 320),
        ("view=memory&query=invoice", "#hits", 320),
        ("view=deleted", "#deleted", 320),
        ("view=rules", "[data-list=proposals]", 70),
    ):
        page.goto("about:blank")
        page.goto(f"{address}#{place}")
        expect(page.locator(region)).to_contain_text(f"with {count} in all")
        seen = walk(page, page.locator(region))
        assert len(seen) == len(set(seen)) == count, place
    page.get_by_label("Page", exact=True).first.fill("2")
    page.keyboard.press("Enter")
    expect(rows(page, "proposals")).to_have_text(seen[25:50])


def test_new_rows_wait_while_the_pointer_is_on_a_list(page, address, agent, reader):
    def delete(text):
        agent("edit", action="delete", id=ids_in(agent("store", text=text, terse=True))[0])

    for text in ("One", "Two"):
        delete(text)
    page.goto(f"{address}#view=deleted")
    listed = rows(page, "deleted").locator(".gist")
    control(page, "Restore").hover()
    delete("Three")
    expect(page.locator("#held")).to_contain_text("The list has changed")
    for _ in range(2):  # the second click must not find the next row's button in its place
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("article[inert]")).to_contain_text("Two")
    expect(listed).to_have_text(["Two", "One"])
    assert current_texts(reader) == ["Two"]
    look_away(page)
    expect(listed).to_have_text(["Three", "One"])
    expect(page.locator("#held")).to_be_empty()


def test_the_keyboard_goes_on_at_the_next_row_where_enter_does_nothing(page, address, call, reader):
    for text in ("One", "Two", "Three"):
        call("edit", action="delete", id=note(call, text))
    page.goto(f"{address}#view=deleted")
    control(rows(page, "deleted").nth(1), "Restore").press("Enter")
    expect(rows(page, "deleted").filter(has_text="One")).to_be_focused()
    page.keyboard.press("Enter")
    assert current_texts(reader) == ["Two"]


def test_a_double_click_acts_once(page, address, call, reader):
    for text in ("One", "Two"):
        call("edit", action="delete", id=note(call, text))
    page.goto(f"{address}#view=deleted")
    control(page, "Restore").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#deleted article:not([inert])")).to_have_count(1)
    page.keyboard.press("Enter")
    press(page, "Memory")
    expect(page.locator("#hits .card")).to_have_count(1)
    assert current_texts(reader) == ["Two"]
