"""What the question box sends is what it shows, and nothing typed in it is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import (
    allow_failed_requests,
    ask,
    chips,
    choose,
    fill,
    press,
    question_box,
    set_mode,
    shown_run,
)
from tests.files import PICTURE, pdf, words
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, QUESTION

PAPERS = [{"name": "lease.txt", "text": "Rent is 900."}, {"name": "pay.txt", "text": "Pay is 70."}]


@pytest.fixture(autouse=True)
def small_court(user, fake):
    fake.script = deliberating()
    user.set(seats=[HAIKU, LUNA, GROK])


def open_with_seats(page, count=3):
    page.goto("/")
    expect(page.locator("[data-seat]")).to_have_count(count)


def chat_with(page, name):
    page.goto("/office")
    page.locator(".member").click()
    press(page, f"Chat with {name}")
    expect(page.locator("[data-seat]")).to_have_count(1)


def test_a_budget_is_for_one_question_unless_it_is_made_the_default(page, user):
    page.add_init_script("localStorage.choices ??= JSON.stringify({budget_usd: 9})")
    open_with_seats(page)
    other = page.context.new_page()
    other.goto("/")
    press(other, "Options")
    other.get_by_label("Budget").fill("0.5")
    other.keyboard.press("Enter")
    with other.expect_response("**/api/settings"):
        press(other, "Make it the default")
    ask(page, "First?")
    assert shown_run(page, user, "First?")["council"]["budget_usd"] == 0.5

    press(page, "Options")
    page.get_by_label("Budget").fill("0.75")
    ask(page, "Second?")
    assert shown_run(page, user, "Second?")["council"]["budget_usd"] == 0.75
    ask(page, "Third?")
    assert shown_run(page, user, "Third?")["council"]["budget_usd"] == 0.5


def test_an_invalid_setting_never_starts_a_run(page, user):
    open_with_seats(page)
    question_box(page).fill(QUESTION)
    press(page, "Options")
    for label, wrong in (("Budget", "-1"), ("Output limit", "1.5"), ("Temperature", "3")):
        page.get_by_label(label).fill(wrong)
        page.keyboard.press("Control+Enter")
        press(page, "Options")
        ask(page, "Not this one?")
        expect(page.get_by_label(label)).to_be_focused()
        page.get_by_label(label).fill("")
    ask(page)
    shown_run(page, user)
    assert [run["title"] for run in user.get("runs")["runs"]] == [QUESTION]


def test_a_packs_settings_go_with_the_pack(page, user):
    user.post("packs", name="Lavish", seats=[HAIKU, LUNA], budget_usd=50, rounds=3)
    user.post("members", name="Pen", model=HAIKU)
    page.goto("/office")
    press(page, "Use Lavish")
    expect(page.locator(".estimate")).to_contain_text("up to 3 rounds · budget $50.00")
    ask(page, "With the pack?")
    council = shown_run(page, user, "With the pack?")["council"]
    assert (council["budget_usd"], council["rounds"]) == (50, 3)
    chat_with(page, "Pen")
    ask(page, "Hello?")
    assert shown_run(page, user, "Hello?")["council"]["budget_usd"] == 2
    set_mode(page, "Vote")
    ask(page)
    council = shown_run(page, user)["council"]
    assert (council["budget_usd"], council["rounds"]) == (2, 1)


def test_the_court_votes_after_a_chat_with_a_member(page, user):
    user.post("members", name="Pen", model=HAIKU)
    chat_with(page, "Pen")
    ask(page, "Hello?")
    shown_run(page, user, "Hello?")
    expect(chips(page)).to_contain_text(["Following up: Hello?", "Edited line-up: Pen"])
    set_mode(page, "Vote")
    expect(chips(page)).to_have_count(0)
    ask(page)
    record = shown_run(page, user)
    assert ([seat["id"] for seat in record["seats"]], record["thread"]) == ([HAIKU, LUNA, GROK], [])


def test_an_edited_line_up_is_in_sight_and_loses_a_seat_removed_in_settings(page, user, fake):
    open_with_seats(page)
    for name in ("Options", "Edit the seats"):
        press(page, name)
    page.get_by_role("button", name="Remove Seat 1").dblclick(delay=60)
    press(page, "Options")
    expect(page.locator("[data-seat]")).to_have_count(2)
    expect(chips(page)).to_contain_text(["Edited line-up: gpt-6-luna, grok-4.3"])
    user.set(seats=[HAIKU, LUNA])
    ask(page)
    shown_run(page, user)
    assert [seen.seat for seen in fake.calls] == [LUNA]
    expect(page.locator(".composer")).to_contain_text("not asked: grok-4.3")

    user.set(seats=[HAIKU])
    ask(page, "Anyone?")
    press(page, "Use the usual line-up")
    expect(chips(page)).to_have_count(0)
    assert len(fake.calls) == 1


def test_a_model_that_was_not_shown_is_not_asked(page, user, fake):
    user.set(seats=[HAIKU])
    open_with_seats(page, 1)
    user.set(seats=[HAIKU, GROK])
    ask(page)
    expect(page.get_by_role("alert")).to_contain_text("The line-up has changed")
    expect(page.locator("[data-seat]")).to_have_count(2)
    assert fake.calls == []


@pytest.mark.parametrize("deleted", ["members/Pen", "packs/Mine"])
def test_the_box_outlives_its_member_or_pack(page, user, fake, deleted):
    allow_failed_requests(page)
    user.post("members", name="Pen", model=HAIKU)
    user.post("packs", name="Mine", seats=[LUNA])
    if deleted == "members/Pen":
        chat_with(page, "Pen")
    else:
        page.goto("/office")
        press(page, "Use Mine")
        expect(page.locator("[data-seat]")).to_have_count(1)
    question_box(page).fill(QUESTION)
    assert user.client.delete(f"/api/{deleted}").status_code == 200
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text(deleted.partition("/")[2])
    press(page, "Use the usual line-up")
    page.keyboard.press("Control+Enter")
    assert len(shown_run(page, user)["seats"]) == 3


def test_typed_text_is_set_aside_and_never_overwritten(page, user):
    user.post("prompts", name="Tea", text="Is tea safe?")
    page.goto(f"/runs/{user.ask()['id']}")
    question_box(page).fill("Half a thought")
    press(page, "Edit and ask again")
    expect(question_box(page)).to_have_value(QUESTION)
    page.reload()
    question_box(page).fill("Another thought")
    choose(page, "Saved prompts", "Tea")
    expect(question_box(page)).to_have_value("Is tea safe?")
    press(page, "Bring it back")
    expect(question_box(page)).to_have_value("Half a thought")
    expect(page.get_by_text("Set aside:")).to_have_text(["Set aside: “Another thought”"])


def test_a_document_that_is_still_being_typed_goes_with_the_question(page, user):
    open_with_seats(page)
    question_box(page).fill(QUESTION)
    press(page, "Options")
    fill(page, **{"Paste a document": "Rent is 900."})
    page.keyboard.press("Control+Enter")
    assert [each["text"] for each in shown_run(page, user)["documents"]] == ["Rent is 900."]


def test_a_follow_ups_chips_are_the_documents_that_it_sends(page, user, fake):
    first = user.ask(documents=PAPERS)
    page.goto(f"/runs/{first['id']}")
    press(page, "Follow up")
    expect(chips(page)).to_contain_text(["Following up", "lease.txt", "pay.txt"])
    press(page, "Remove: pay.txt")
    ask(page, "Is the rent fair?")
    assert shown_run(page, user, "Is the rent fair?")["documents"] == PAPERS[:1]

    user.client.delete(f"/api/runs/{first['id']}")
    fake.requests.clear()
    press(page, "Edit and ask again")
    press(page, "Remove: lease.txt")
    ask(page, "Is any rent fair?")
    record = shown_run(page, user, "Is any rent fair?")
    assert [earlier["question"] for earlier in record["thread"]] == [QUESTION]
    assert [("900" in seen.prompt, "Pay is" in seen.prompt) for seen in fake.calls] == [
        (False, False)
    ] * 3


def test_a_provider_with_a_key_is_never_told_to_add_one(page, user, only):
    only("anthropic", "openai", "xai", "mistral")
    open_with_seats(page)
    press(page, "Options")
    expect(page.get_by_role("button", name="Mistral")).to_have_attribute(
        "title", "Not in this line-up"
    )
    expect(page.get_by_role("button", name="Cohere")).to_have_attribute("title", "Add a key")
    user.set(seats=None, offline=True)
    page.reload()
    expect(page.locator("[data-seat] title").first).to_contain_text("Offline only is on")


def test_what_a_file_lacks_is_said_before_and_after_asking(page, user):
    open_with_seats(page)
    report = {
        "name": "report.pdf",
        "mimeType": "application/pdf",
        "buffer": pdf(PICTURE, words("Text")),
    }
    page.get_by_label("Attach a file").set_input_files(report)
    expect(page.locator(".composer")).to_contain_text("report.pdf: Page 1")
    expect(page.locator(".estimate")).to_contain_text("Estimate")
    ask(page)
    expect(page.locator(".heading")).to_contain_text("report.pdf: Page 1")
