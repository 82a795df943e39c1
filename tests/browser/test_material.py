"""Pictures, folders and web pages on the page: the user sees what goes before it does."""

import base64

from playwright.sync_api import expect

from tests.browser.support import (
    allow_failed_requests,
    ask,
    axe_findings,
    chips,
    press,
    question_box,
)
from tests.pictures import noise, on_its_side
from tests.uploads.test_folders import make
from tests.web_site import web  # noqa: F401

PASTE = """(box, [data, text]) => {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.fromBase64(data);
  clipboardData.items.add(new File([bytes], "image.png", {type: "image/png"}));
  if (text) for (const type of ["text/plain", "text/html"]) clipboardData.setData(type, text);
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


def paste(page, picture, text=""):
    question_box(page).evaluate(PASTE, [base64.b64encode(picture).decode(), text])


def test_a_pasted_picture_is_shown_as_it_is_sent(page, fake):
    page.goto("/")
    paste(page, noise(10), "Words copied from a word processor")
    paste(page, on_its_side())
    expect(chips(page)).to_have_text(["image.png · 40 × 80 ×"])
    expect(page.locator(".composer")).to_contain_text("Sitting out: command-a-03-2025")
    ask(page)
    expect(page.locator(".verdict h2")).to_have_text("Agree")
    address = page.locator(".heading .gallery img").get_attribute("src")
    assert [page.request.get(address).body()] == fake.calls[0].pictures
    assert axe_findings(page) == []


def test_what_was_typed_outlasts_a_broken_picture_and_heavy_ones(page):
    allow_failed_requests(page)
    page.goto("/")
    question_box(page).fill("Is it")
    paste(page, noise(100)[:3000])
    expect(page.get_by_role("alert")).to_contain_text("image.png is damaged")
    heavy = [{"name": f"{n}.png", "mimeType": "image/png", "buffer": noise(800)} for n in range(3)]
    page.get_by_label("Attach a file").set_input_files(heavy)
    expect(chips(page)).to_have_count(3)
    question_box(page).fill("Is it so?")
    page.reload()
    expect(question_box(page)).to_have_value("Is it so?")


def test_a_folder_says_what_goes_and_what_stays(page, fake, tmp_path):
    files = {
        ".gitignore": "build/",
        "src/a.py": "x = 1",
        "build/b.js": "y",
        ".env": "A=1",
        "blob": "\0",
    }
    page.goto("/")
    page.get_by_label("Folder", exact=True).set_input_files(make(tmp_path / "app", files))
    expect(chips(page)).to_have_text(["app/ · 2 files, 11 characters ×"])
    for words in ("(ignored by git): app/build/", "secret): app/.env", "(not text): app/blob"):
        expect(page.locator(".contents")).to_contain_text(words)
    assert axe_findings(page) == []
    ask(page)
    expect(page.locator(".verdict h2")).to_have_text("Agree")
    assert ('"app/src/a.py"' in fake.calls[0].prompt, "A=1" in fake.calls[0].prompt) == (
        True,
        False,
    )


def test_a_link_is_offered_and_its_text_is_shown_before_it_is_sent(page, fake, web):  # noqa: F811
    allow_failed_requests(page)
    page.goto("/")
    question_box(page).fill(
        question := f"Is {web.serves('/', '<p>Dogs are <i>not</i> allowed')} right?"
    )
    expect(page.get_by_text("A link in the question is not fetched")).to_be_visible()
    assert web.visits == []
    press(page, "Attach that page")
    expect(page.locator(".contents")).to_have_text("Dogs are not allowed")
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_label("Address of a web page").fill(web.serves("/loop", "", 302, Location="/loop"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("in a loop")
    expect(question_box(page)).to_have_value(question)
    assert fake.calls == []
