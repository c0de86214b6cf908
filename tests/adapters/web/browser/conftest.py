import pytest
from playwright.sync_api import expect

from benchmarks.serving import chromium, find_chromium

PATIENCE_MS = 60_000


# Playwright keeps an event loop running, which must be gone before any asyncio test starts.
@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        pytest.skip("browser test: install Chromium and put it on PATH to run it")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address, client):
    """Fails its test on a script error, an alert, a policy violation or a request to another host."""
    page = browser.new_page(base_url=address, viewport={"width": 1300, "height": 800})
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    local = ("http://127.0.0.1:", "file:", "blob:")
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
