import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.support import launch

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser, site):
    """Any console message, script error or request to another host fails the test."""
    viewport = {"width": 1440, "height": 900}
    context = browser.new_context(base_url=site, viewport=viewport, reduced_motion="reduce")
    opened = context.new_page()
    opened.noise, opened.tolerated = [], None
    opened.on("console", lambda message: opened.noise.append(message.text))
    opened.on("pageerror", lambda error: opened.noise.append(error.stack))
    opened.on("request", lambda r: site in r.url or opened.noise.append(r.url))
    yield opened
    noise = [line for line in opened.noise if not (opened.tolerated and opened.tolerated in line)]
    context.close()
    assert noise == []
