import shutil

from playwright.sync_api import expect

from tests.support import QUESTION, ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"


def launch(playwright):
    """The Chromium on PATH, or else Playwright's own. Its headless shell takes far less CPU."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    found = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])


def ask(page, question=QUESTION, keys="Control+Enter"):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press(keys)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def choose(page, label, value):
    page.get_by_label(label, exact=True).select_option(value)


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)


def seat(page, seat_id):
    return page.locator(f'[data-seat="{seat_id}"]')


def axe_findings(page):
    page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate("axe.run()")["violations"]
    return [(v["id"], [node["html"][:150] for node in v["nodes"]]) for v in violations]


def question_box(page):
    return page.get_by_label("Question", exact=True)


def chips(page):
    return page.locator(".composer .attachment")


def set_mode(page, mode):
    press(page, "Mode: ")
    page.get_by_role("group", name="Mode").get_by_text(mode, exact=True).click()


def shown_run(page, user, question=QUESTION):
    """The record of the run that the page has gone to, once it has ended."""
    expect(page.locator("h1.asked")).to_have_text(question)
    page.get_by_text("Filed under").wait_for()
    return user.record(page.url.rpartition("/")[2])


def exported(page, kind):
    with page.expect_download() as download:
        page.get_by_role("group", name="Export").get_by_text(kind).click()
    return download.value.path().read_bytes()


def allow_failed_requests(page):
    """The browser logs each request that fails, which would fail the test."""
    page.tolerated = "Failed to load resource"
