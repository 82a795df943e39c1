"""Settings, the Office, the first screen and signing in, as a person meets them."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import axe_findings, fill, press
from tests.library.test_library import AUDITOR
from tests.support import GROK, HAIKU, LUNA, rejection


def excuse_refusals(page):
    """Chromium logs each request that is refused."""
    page.noise[:] = [line for line in page.noise if "Failed to load resource" not in line]


def open_route(page, label):
    page.locator("summary", has_text=label).click()
    return page.locator("details[open]")


def test_a_rejected_key_is_not_saved_and_seats_no_court(page, fake, engine, only):
    only()
    fake.list_reply = rejection()
    page.goto("/")
    page.get_by_label("API key").fill("sk-typo")
    press(page, "Add key")
    expect(page.get_by_role("alert").filter(has_text="rejected that key")).to_be_visible()
    assert engine.settings().endpoints["gemini"].key is None


def test_the_first_screen_tells_of_a_saved_key_that_fails(page, fake, user, only):
    only()
    fake.list_reply = rejection()
    user.set(routes={"gemini": {"key": "sk-typo"}})
    page.goto("/")
    expect(page.get_by_text("Invalid API key")).to_be_visible()


def test_a_keys_check_and_mark_go_when_it_does(page, engine, only):
    only()
    page.goto("/settings")
    form = open_route(page, "Mistral")
    mark = form.get_by_label("free tier")
    mark.check()
    form.get_by_label("Mistral key").fill("sk-free")
    press(form, "Save and check")
    expect(form).to_contain_text("It works")
    assert engine.settings().endpoints["mistral"].free_tier
    press(form, "Forget the key")
    expect(form).not_to_contain_text("It works")
    expect(mark).not_to_be_checked()


def test_a_double_click_removes_one_route_or_seat(page, user, fake):
    user.set(routes={name: {"base_url": f"{fake.url}/{name}"} for name in ("one", "two")})
    user.set(seats=[HAIKU, LUNA, GROK])
    page.goto("/settings")
    page.locator("summary", has_text="One").last.click()
    page.get_by_label("One key").fill("sk-for-one")
    page.get_by_role("button", name="Remove this route").dblclick(delay=80)
    expect(page.get_by_label("One key")).to_have_count(0)
    expect(page.get_by_label("Two key")).to_have_value("")
    page.get_by_label(f"Remove {HAIKU}").dblclick(delay=80)
    expect(page.get_by_label(f"Remove {HAIKU}")).to_have_count(0)
    settings = user.get("settings")
    assert [route["name"] for route in settings["routes"] if route["added"]] == ["two"]
    assert [seat["model"] for seat in settings["seats"]] == [LUNA, GROK]


def test_seats_removed_on_a_slow_link_both_go(page, user):
    user.set(seats=[HAIKU, LUNA, GROK])
    page.goto("/settings")
    page.get_by_label(f"Remove {HAIKU}").wait_for()
    held = []
    page.route("**/api/settings", lambda route: held.append(route), times=1)
    for model in (HAIKU, LUNA):
        page.get_by_label(f"Remove {model}").click()
    held[0].continue_()
    expect(page.locator(".attachment")).to_contain_text([GROK])
    expect(page.locator(".attachment")).to_have_count(1)


def test_an_address_named_like_a_provider_is_refused(page, user, engine, fake, only):
    only()
    user.set(routes={"openai": {"key": "sk-mine"}})
    page.goto("/settings")
    open_route(page, "Add any")
    fill(page, Name="openai", **{"Its address": f"{fake.url}/lab"})
    press(page, "Add the route")
    expect(page.get_by_role("alert")).to_contain_text("already a provider named 'openai'")
    assert engine.settings().endpoints["openai"].key == "sk-mine"
    excuse_refusals(page)


def test_a_setting_that_is_not_saved_is_put_back(page, user):
    page.goto("/settings")
    budget, rank = page.get_by_label("Default budget"), page.get_by_label("Anthropic · ")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        budget.fill("0.5")
        budget.blur()
    assert user.get("settings")["budget_usd"] == 0.5
    page.route("**/api/settings", lambda route: route.abort())
    for box, before in ((budget, "0.5"), (rank, "3")):
        box.fill("7")
        box.blur()
        expect(box).to_have_value(before)
    page.get_by_label("Offline only").click()
    expect(page.get_by_label("Offline only")).not_to_be_checked()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    excuse_refusals(page)


def test_like_names_are_kept_apart_or_refused(page, user):
    page.goto("/office")
    for name in ("C++ expert", "C# expert"):
        press(page, "New persona")
        fill(page, Name=name, **{"How it argues": f"I am the {name}."})
        press(page, "Save")
        page.get_by_role("button", name=f"Edit {name}").wait_for()
    expect(page.get_by_text("I am the C")).to_have_count(2)
    press(page, "New prompt")
    fill(page, Name="Safe", Prompt="Mine")
    user.post("prompts", name="Safe", text="From another tab")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("already a prompt 'Safe'")
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("Mine")
    excuse_refusals(page)


def test_deleting_what_is_in_use_says_by_what(page, user):
    user.post("members", **AUDITOR)
    user.post("packs", name="Books", seats=[{"member": "Auditor"}, LUNA])
    user.post("tasks", name="Daily", question="Is it?", council="Books")
    page.goto("/office")
    for name in ("Delete: Books", "Delete for good"):
        press(page, name)
    expect(page.get_by_role("alert")).to_contain_text("the task 'Daily'")
    assert axe_findings(page) == []
    press(page, "Keep")
    page.locator(".member").click()
    for name in ("Delete: Auditor", "Delete for good"):
        press(page, name)
    expect(page.get_by_role("alert")).to_contain_text("the pack 'Books'")
    press(page, "Delete anyway")
    expect(page.locator(".member")).to_have_count(0)
    assert user.ask(council="Books")["seats"][0]["name"] == "Auditor"
    excuse_refusals(page)


@pytest.fixture
def token(environ):
    environ["CONSENSUS_TOKEN"] = "open sesame"


def test_a_session_outlasts_a_link_from_another_site_and_ends_on_signing_out(token, page, site):
    page.goto("/history")
    page.get_by_label("Access token").fill("open sesame ")
    press(page, "Sign in")
    page.get_by_role("button", name="Sign out").wait_for()
    settings = page.context.new_page()
    link = f'<a href="{site}/settings">Go</a>'
    settings.route("http://other.test/", lambda r: r.fulfill(body=link, content_type="text/html"))
    settings.goto("http://other.test/")
    settings.get_by_text("Go").click()
    settings.get_by_label("Offline only").wait_for()
    press(page, "Sign out")
    page.get_by_label("Access token").wait_for()
    settings.get_by_label("Offline only").click()
    expect(settings.get_by_role("link", name="Sign in")).to_be_visible()
    excuse_refusals(page)
