"""A pack saved from the question box freezes only what its owner chose."""

from playwright.sync_api import expect

from tests.browser.support import ask, fill, press, seat
from tests.fake import Reply
from tests.library.test_library import AUDITOR
from tests.support import GROK, HAIKU, LUNA, SONNET, rejection


def save_as(page, name, button="Save as a pack"):
    fill(page, **{"Pack name": name})
    press(page, button)
    page.get_by_text(f"Saved “{name}”").wait_for()


def sitting(user, **body):
    return user.post("estimate", **body)["record"]["council"]


def test_a_pack_saved_again_still_follows_its_member_and_keeps_its_weights(page, user):
    user.post("members", **AUDITOR)
    user.post("packs", name="Books", seats=[{"member": "Auditor"}, LUNA], weights={"openai": 5})
    page.goto("/office")
    press(page, "Use Books")
    expect(page.locator("[data-seat]")).to_have_count(2)
    press(page, "Options")
    save_as(page, "Books", "Replace that pack")
    user.post("members", **AUDITOR | {"model": GROK})
    council = sitting(user, council="Books")
    assert [each["model"] for each in council["seats"]] == [GROK, LUNA]
    assert council["weights"] == {"xai": 2, "openai": 5}


def test_the_court_as_a_pack_follows_new_ranks_and_searches_as_the_court_does(page, user):
    page.goto("/")
    expect(page.locator("[data-seat]")).to_have_count(12)
    press(page, "Options")
    save_as(page, "Team")
    user.set(weights={"mistral": 4})
    council = sitting(user, council="Team", research=True)
    assert council["weights"]["mistral"] == 4
    assert [s["searches"] for s in council["seats"] if s["provider"] == "groq"] == [False, False]
    assert user.get("library")["councils"][-1]["budget_usd"] is None
    fill(page, **{"Pack name": "team"})
    press(page, "Save as a pack")
    expect(page.get_by_role("alert")).to_contain_text("already a pack 'Team'")
    page.noise.clear()  # Chromium logs the refusal


def test_a_retired_seat_offers_its_successor(page, user, fake, only):
    only("anthropic")
    fake.models["anthropic"] = {"claude-sonnet-5-7": {}, "claude-haiku-5-5": {}}
    fake.script = lambda seen: rejection(404, "model not found") if seen.seat == SONNET else Reply()
    page.goto("/")
    ask(page)
    page.get_by_text("Filed under").wait_for()
    seat(page, SONNET).click()
    press(page, "Use anthropic:claude-sonnet-5-7")
    page.get_by_text("From now on").wait_for()
    assert [s["model"] for s in sitting(user)["seats"]][:2] == [
        "anthropic:claude-sonnet-5-7",
        HAIKU,
    ]
