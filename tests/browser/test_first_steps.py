"""The first screen, the way from one job to the next, and the looks."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import AXE, ask, press, seat, shown_run
from tests.checks.support import checking
from tests.fake import Reply, ballot
from tests.forms.support import always_the_first, understanding
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, QUESTION, SONNET


def by_keyboard(page, name):
    """Tabs on until that has the focus, and presses it."""
    target = page.locator("a:visible, button:visible").filter(has_text=name).first
    expect(target).to_be_enabled()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


def test_each_of_the_three_jobs_is_done_from_the_first_screen_by_keyboard(page, user, fake):
    user.set(seats=[HAIKU, LUNA])
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Ask many AI models")
    by_keyboard(page, QUESTION)
    expect(page.locator(".verdict h2").first).to_have_text("Agree")
    fake.script = checking()
    page.goto("/")
    by_keyboard(page, "Check a draft")
    by_keyboard(page, "Find them and vote at once")
    page.get_by_text("4 claims: 4 hold.").wait_for()
    fake.script = always_the_first
    page.goto("/")
    by_keyboard(page, "Label a table")
    by_keyboard(page, "Ask all 4 rows")
    page.get_by_text("4 of 4 questions done").wait_for()


def test_each_mode_says_what_it_gives_and_costs_and_offline_is_said(page, user):
    page.goto("/")
    press(page, "Mode: ")
    expect(page.get_by_role("group", name="Mode").get_by_text("About $")).to_have_count(5)
    user.set(offline=True)
    page.reload()
    expect(page.get_by_text("Offline mode is on")).to_be_visible()


def test_a_council_leads_with_its_answer_and_goes_on_to_a_vote(page, user, fake):
    user.client.post("/api/members", json={"name": "Ada", "avatar": "★", "model": HAIKU})
    fake.script, question = deliberating(), "SQLite or Postgres?"
    record = user.ask(question, mode="council", seats=[{"member": "Ada"}, LUNA])
    page.goto(f"/runs/{record['id']}")
    expect(page.locator(".verdict h2").first).to_have_text("Use SQLite.")
    expect(page.locator(".synthesis")).not_to_contain_text("Use SQLite.")
    expect(page.locator(".tree .avatar")).to_have_text("★")
    options = ["SQLite", "Postgres"]
    fake.script = understanding(lambda _: Reply(ballot("Postgres")), form="choice", options=options)
    press(page, "Vote on the options")
    expect(page.locator(".verdict h2").first).to_contain_text("Postgres")


def test_on_a_phone_a_seat_opens_in_sight_and_gives_the_focus_back(page, user, fake):
    fake.script = lambda seen: Reply(ballot("DISAGREE" if seen.seat == HAIKU else "AGREE"))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"/runs/{user.ask(seats=[SONNET, HAIKU, GROK])['id']}")
    expect(page.locator(".seats-bar [data-tone=DISAGREE]").first).to_contain_text("30%")
    seat(page, SONNET).click()
    expect(page.locator(".seat-card h2")).to_be_in_viewport()
    press(page, "The next seat")
    expect(page.locator(".seat-card h2")).to_contain_text("haiku")
    page.keyboard.press("Escape")
    expect(seat(page, HAIKU)).to_be_focused()


def test_asking_while_a_file_is_read_waits_for_it(page, user):
    held = []
    page.route("**/api/documents", lambda route: held.append(route))
    page.goto("/")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Words."}
    page.get_by_label("Attach a file").set_input_files(file)
    page.get_by_text("Reading…").wait_for()
    ask(page)
    held[0].continue_()
    assert [each["name"] for each in shown_run(page, user)["documents"]] == ["a.txt"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_any_look(page, user, fake, scheme):
    fake.script = lambda seen: Reply(
        ballot({HAIKU: "DISAGREE", LUNA: "PARTIAL"}.get(seen.seat, "AGREE"))
    )
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.goto(f"/runs/{user.ask()['id']}")
    page.get_by_text("Filed under").wait_for()
    press(page, "More")
    page.evaluate(AXE.read_text("utf-8"))
    accents = set()
    for look in ("", "hud", "spring", "summer", "autumn", "winter"):
        page.get_by_label("Look").select_option(look)
        accents.add(page.locator(".primary").evaluate("e => getComputedStyle(e).backgroundColor"))
        assert [found["id"] for found in page.evaluate("axe.run()")["violations"]] == [], look
    assert len(accents) == 6
