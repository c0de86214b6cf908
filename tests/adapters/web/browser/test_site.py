from playwright.sync_api import expect

from tests.adapters.web.browser.steps import ready, visit
from tests.adapters.web.conftest import KEYS


def test_a_long_job_shows_progress_and_is_cancelled(page, client):
    visit(page, "/?task=train&model=classic")
    page.select_option("[name=classifier]", "forest")
    page.fill("[name=trees]", "1000")
    page.click("#demo")
    expect(page.locator(".run.running progress")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#history")).to_be_hidden()
    assert client.get("/api/runs").json() == []


def test_a_page_with_nothing_to_show_leads_home(page):
    page.goto("/validation")
    page.get_by_role("link", name="Choose a chat").click()
    expect(page.locator("[name=task][value=validate]")).to_be_checked()


def test_a_key_is_asked_for_until_it_is_right_and_then_remembered(page, keyed_address):
    page.goto(keyed_address)
    page.fill("#key input", "wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key .error")).to_be_visible()
    page.fill("#key input", KEYS["ada"])
    page.keyboard.press("Enter")
    ready(page)
    page.reload()
    ready(page)


def test_the_api_page_runs_its_example(page):
    visit(page, "/docs")
    operation = page.locator("details", has=page.get_by_text("/api/stream/{channel}", exact=True)).first
    operation.locator("summary").click()
    operation.get_by_label("channel").fill("from the page")
    operation.get_by_role("button", name="Send").click()
    expect(operation.locator("pre")).to_contain_text('"conversation": 1')


def test_a_page_of_another_origin_can_neither_read_nor_start_a_run(browser, address, keyed_address, client):
    other = browser.new_page(bypass_csp=True)
    other.goto(f"{keyed_address}/static/base.css")
    readable = other.evaluate(
        """async (runs) => {
          const body = new URLSearchParams("source=demo");
          await fetch(runs, {method: "POST", mode: "no-cors", body}).catch(() => {});
          return fetch(runs).then(() => true, () => false);
        }""",
        f"{address}/api/runs",
    )
    other.close()
    assert not readable
    assert client.get("/api/runs").json() == []
