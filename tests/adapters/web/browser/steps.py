"""What a user does on the pages."""

import json

from playwright.sync_api import expect


def visit(page, path):
    page.goto(path)
    ready(page)


def ready(page, name=""):
    page.wait_for_selector(f"body.ready{name and '.' + name}")


def upload(page, community, task, name="chat.json"):
    visit(page, "/")
    file = {"name": name, "mimeType": "application/json", "buffer": json.dumps(community).encode()}
    page.set_input_files("#files", file)
    page.check(f"[name=task][value={task}]")
    page.click("#go")


def message(page, pane, index):
    return page.locator(f"#{pane} .message[data-index='{index}']")


def expect_selected(page, index, panes=("first", "second")):
    for pane in panes:
        expect(message(page, pane, index)).to_have_attribute("aria-current", "true")
        expect(message(page, pane, index)).to_be_in_viewport()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
