"""A thread on the page: one transcript, with the next question at its foot."""

from playwright.sync_api import expect

from tests.browser.support import (
    ask,
    axe_findings,
    chips,
    press,
    question_box,
    set_mode,
    shown_run,
)
from tests.engine.test_threads import talk
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA


def test_it_reads_as_one_transcript_and_may_change_its_mode(page, user, fake):
    fake.script = deliberating()
    first = user.ask("Which store?", mode="council", seats=[HAIKU, LUNA, GROK])["id"]
    page.goto(f"/runs/{first}")
    press(page, "Follow up")
    expect(question_box(page)).to_be_focused()
    ask(page, "And why?")
    shown_run(page, user, "And why?")
    set_mode(page, "Vote")
    ask(page, "Is SQLite enough?")
    last = shown_run(page, user, "Is SQLite enough?")
    assert (last["verdict"], len(last["thread"])) == ("AGREE", 2)
    expect(page.locator(".transcript summary")).to_have_text(
        ["Which store? Council", "And why? Council"]
    )
    expect(page.locator(".next-turn")).to_contain_text("3 turns, $")
    assert question_box(page).bounding_box()["y"] > page.locator(".tree").bounding_box()["y"]
    assert axe_findings(page) == []


def test_any_turn_opens_ready_to_go_on_from_the_last(page, user):
    ids = talk(user, "Is it one?", "Is it two?", "Is it three?")
    page.goto(f"/runs/{ids[1]}")
    expect(page.get_by_role("list", name="Later turns")).to_contain_text("Is it three?")
    expect(chips(page)).to_contain_text(["Following up: Is it three?"])
    page.get_by_role("link", name="Ask", exact=True).click()
    page.locator(".seat").first.wait_for()
    expect(chips(page)).to_have_count(0)


def test_history_lists_it_once_and_deletes_it_whole(page, user):
    talk(user, "Is it one?", "Is it two?")
    page.goto("/history")
    expect(page.locator(".list > li")).to_contain_text(["2 turns"])
    press(page, "Delete: Is it one?")
    expect(page.get_by_text("All of its 2 turns will be deleted")).to_be_visible()
    press(page, "Delete for good")
    expect(page.get_by_text("Nothing yet")).to_be_visible()
    assert user.get("runs")["runs"] == []
