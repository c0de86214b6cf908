from playwright.sync_api import expect

from tests.adapters.web.browser.steps import expect_selected, press, ready, upload
from tests.adapters.web.chats import document, messages_of


def test_disagreements_are_marked_counted_and_jumped_between(page):
    community = document(200)
    for index in (4, 150):
        messages_of(community)[index]["conversation"] = "B"
    upload(page, community, "validate")
    ready(page, "validation")
    expect(page.locator(".headline strong")).to_have_text("99.0")
    expect(page.locator("#disagreements")).to_have_text("2 disagreements")
    expect(page.locator("#first .message.wrong")).to_have_attribute("data-index", "4")
    press(page, "n", "n")
    expect_selected(page, 150)
    page.check("[value=conversation]")
    expect_selected(page, 150)
    press(page, "p")
    expect_selected(page, 4)
    expect(page.locator("#disagreements")).to_have_text("1 of 2 disagreements")
