"""Checking a draft on the page, from pasting it to copying it corrected."""

from playwright.sync_api import expect

from tests.browser.support import axe_findings, exported, press
from tests.browser.test_report import HOSTILE, opened  # noqa: F401
from tests.checks.support import DRAFT, check, checking, claim_of, voted_on
from tests.fake import Reply, ballot


def test_a_draft_is_listed_voted_on_corrected_and_checked_again(page, fake, one_sdk):
    fake.script = checking()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/check")
    page.get_by_label("Draft", exact=True).fill(f"{DRAFT} Tea is 40 years old.")
    expect(page.get_by_role("status")).to_contain_text("4 sentences. Finding the claims: about $")
    press(page, "Find the claims")
    page.get_by_label("Vote on: Tea is").uncheck()
    assert axe_findings(page) == []
    press(page, "Vote on 2 claims")
    expect(page.locator("[data-mark=wrong]")).to_have_text("We have 40 shops.")
    page.get_by_text("Still in doubt?").click()
    page.get_by_role("button", name="Search the web on 1 doubtful claim").wait_for()
    assert len(voted_on(fake)) == 2
    page.keyboard.press("j")
    expect(page.locator(".selected")).to_contain_text("There are 14.")
    expect(page.locator(".selected .root")).to_have_attribute("data-verdict", "DISAGREE")
    assert axe_findings(page) == []
    press(page, "Accept")
    press(page, "Copy the corrected text")
    page.get_by_text("Copied").first.wait_for()
    assert "We have 14 shops. I love them!" in page.evaluate("navigator.clipboard.readText()")
    press(page, "Check it again")
    expect(page.get_by_role("button", name="Vote on 1 claim")).to_be_visible()
    page.goto("/history")
    expect(page.locator(".list > li")).to_have_count(2)


def test_an_edited_correction_stays_as_it_was_accepted(page, user, fake):
    fake.script = checking()
    result = check(user)
    page.goto(f"/checks/{result['id']}")
    expect(page.locator("h1")).to_be_focused()
    press(page, "Wrong: We have 40 shops.")
    box = page.locator(".selected textarea[name=words]")
    box.fill("We have 41 shops.")
    press(page, "Accept")
    expect(page.locator(".selected")).to_contain_text("A seat suggests: We have 14 shops.")
    with page.expect_response(f"**/api/checks/{result['id']}"):
        page.keyboard.press("Enter")
    expect(box).to_have_value("We have 41 shops.")
    assert "We have 41 shops." in user.get(f"checks/{result['id']}")["corrected"]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    box.fill("We have 42 shops.")
    page.locator(".selected").get_by_text("Copy the corrected text").click()
    page.locator(".selected").get_by_text("Copied").wait_for()
    assert "We have 42 shops." in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.press("Escape")
    expect(page.locator(".doubts")).to_contain_text("Corrected: We have 42 shops.")


def test_on_a_phone_the_details_leave_the_sentence_in_view(page, user, fake):
    fake.script = checking()
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"/checks/{check(user, 'How nice! ' * 150 + DRAFT)['id']}")
    press(page, "Wrong: We have 40 shops.")
    sheet, sentence = (
        page.locator(each).bounding_box() for each in (".selected", "[data-mark=wrong]")
    )
    assert 0 <= sentence["y"] < sentence["y"] + sentence["height"] <= sheet["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_on_a_phone_an_accepted_correction_stays_in_view(page, user, fake):
    fake.script = checking()
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"/checks/{check(user)['id']}")
    for name in ("Wrong: We have 40 shops.", "Accept"):
        press(page, name)
    page.locator(".draft ins").wait_for()
    page.wait_for_function("""() => {
      const box = (part) => document.querySelector(part).getBoundingClientRect();
      return box(".draft ins").bottom <= box(".selected").top;
    }""")


def test_the_report_marks_the_same_sentence_and_runs_nothing(page, user, fake, opened):  # noqa: F811
    hostile = Reply(ballot("DISAGREE", HOSTILE) + f"\nCORRECTION: {HOSTILE}")
    fake.script = checking(vote=lambda seen: hostile if "40" in claim_of(seen) else Reply())
    page.goto(f"/checks/{check(user, f'{DRAFT} <img src=x onerror=console.log(1)>')['id']}")
    shown = opened(exported(page, "Report"))
    expect(shown.locator("[data-mark=wrong]")).to_have_text("We have 40 shops.")
    expect(shown.locator(".tree .seat")).to_have_count(2)
    assert shown.locator("main :is(img, script, link, meta)").count() == 0
