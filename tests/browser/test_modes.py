import threading

import pytest
from playwright.sync_api import expect

from tests.browser.support import ask, axe_findings, choose, press, set_mode
from tests.fake import Reply
from tests.forms.support import understanding
from tests.scripts import SYNTHESIS, calls_at, claim, claims, deliberating, for_route
from tests.support import HAIKU, LUNA, eventually, rejection, votes


@pytest.fixture(autouse=True)
def scripted(fake):
    fake.script = deliberating()


def in_mode(page, mode, **options):
    page.goto("/")
    set_mode(page, mode)
    press(page, "Options")
    for label, value in options.items():
        choose(page, label, value)


def test_the_chair_streams_and_the_ranking_shows_who_ranked_whom(page, fake):
    fake.script = deliberating(chair=Reply(SYNTHESIS, hold=(hold := threading.Event())))
    in_mode(page, "Council", Pace="patient", Chair=LUNA)
    page.get_by_label("Seat 1: how it argues").fill("Speak as a librarian.")
    ask(page, "Which store?")
    expect(page.locator(".synthesis")).to_contain_text("Use SQLite.")
    expect(page.locator(".synthesis")).not_to_contain_text("Scale.")
    hold.set()
    expect(page.locator(".verdict h2").first).to_have_text("Use SQLite.")
    expect(page.locator(".ranking tbody tr")).to_contain_text(["Tied 1st"] * 6)
    assert calls_at(fake, "chair")[0].seat == LUNA
    assert sum("librarian" in seen.prompt for seen in fake.calls) == 1
    assert axe_findings(page) == []


def test_an_open_question_goes_to_the_council_in_one_click(page, fake):
    fake.script = understanding(votes(), form="open")
    page.goto("/")
    ask(page, "Which store?")
    page.get_by_role("button", name="Ask the council").wait_for()
    fake.script = deliberating(answer=for_route(xai=rejection()))
    press(page, "Ask the council")
    expect(page.locator(".verdict > :first-child")).to_contain_text("Partial run: 1 of 6 seats")
    expect(page.locator(".verdict")).to_contain_text("Use SQLite.")


def test_the_board_has_a_model_menu_for_each_persona_and_records_kill_criteria(page, fake, user):
    in_mode(page, "Board")
    choose(page, "Seat 3: model", HAIKU)
    ask(page, "Fresh dog food.")
    page.get_by_label("Fewer than 200 subscribers").check()
    eventually(lambda: user.record(page.url.rpartition("/")[2])["marks"]["came_to_pass"])
    assert user.record(page.url.rpartition("/")[2])["seats"][2]["model"] == HAIKU


def test_a_split_claim_leads_to_its_passage(page, fake):
    yes, no = "It is **visible** from orbit.", "It is not visible from orbit."
    split = claims(
        claim("It is visible.", (1, "asserts", "It is visible from orbit"), (2, "denies", no))
    )
    fake.script = deliberating(answer=for_route(anthropic=f"First. {yes}", gemini=no), claims=split)
    in_mode(page, "Desk")
    ask(page, "Is the wall visible?")
    expect(page.locator(".verdict")).to_contain_text("No consensus")
    expect(page.locator(".answer strong")).to_have_text("visible")
    press(page, "claude-sonnet-5-6 asserts it")
    page.wait_for_function(
        "() => String([...(CSS.highlights.get('cited') ?? [])]) === 'It is visible from orbit'"
    )
    assert axe_findings(page) == []


@pytest.mark.parametrize(
    ("style", "judge", "words"),
    [
        ("critique", "synthesis", "Use SQLite."),
        ("jury", "fastest", "answered fastest"),
        ("diff", "record", "none of these"),
    ],
)
def test_each_style_and_judge_works_on_the_page(page, style, judge, words):
    in_mode(page, "Desk", Style=style, Judge=judge)
    ask(page, "Which store?")
    expect(page.locator(".verdict")).to_contain_text(words)
    expect(page.locator(".ranking")).to_have_count(int(style == "jury"))


def test_a_pick_is_blind_until_it_is_made(page):
    in_mode(page, "Desk", Judge="pick")
    ask(page, "Which store?")
    page.get_by_role("button", name="Pick Answer B").wait_for()
    assert not any(
        "claude" in part.inner_html() for part in page.locator(".stage, .deliberation").all()
    )
    press(page, "Pick Answer B")
    expect(page.locator(".verdict")).to_contain_text("You picked Answer B: ")
    expect(page.locator(".answers")).to_contain_text("claude-sonnet-5-6")


def test_parallel_cards_each_show_their_own_state(page, fake):
    held = Reply("Still writing this one out.", hold=threading.Event())
    fake.script = deliberating(answer=for_route(gemini=held, xai=rejection()))
    in_mode(page, "Parallel")
    ask(page, "Which store?")
    expect(page.locator(".answer .tag")).to_have_text(
        ["Answered", "Thinking", "Answered", "Failed: auth"]
    )


def test_an_answer_is_shown_to_its_last_word(page, fake):
    said = ["Claude Monet used a <reasoning> element.", "Confidence: Moderate, as it is old."]
    fake.script = deliberating(answer="\n\n".join(said))
    in_mode(page, "Parallel")
    ask(page, "Who painted them?")
    expect(page.locator(".answer .words").first.locator("p")).to_have_text(said)


def test_a_modes_menus_come_in_the_order_that_it_gives(page):
    page.goto("/")
    set_mode(page, "Desk")
    press(page, "Options")
    styles = page.locator(".options select").first.locator("option")
    expect(styles).to_contain_text(["Diff", "Critique", "Jury"])
