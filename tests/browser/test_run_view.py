"""A run on screen and in its exports: true, whole, and keeping what the user did to it."""

import struct
import threading
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.support import allow_failed_requests, exported, press
from tests.fake import Reply
from tests.scripts import REPORT, deliberating
from tests.support import GROK, HAIKU, SONNET, eventually, rejection, votes

SVG = "{http://www.w3.org/2000/svg}"


def picture_heading(page):
    group = ElementTree.fromstring(exported(page, "SVG")).find(f"{SVG}g[@class='heading']")
    return " ".join("".join(group.itertext()).split())


def test_weights_and_an_edited_opposite_outlive_a_reload(page, user, fake):
    fake.script = votes(xai="DISAGREE")
    record = user.ask(seats=[SONNET, GROK])
    fake.script = lambda seen: Reply("Is it not?")
    user.then(record, "wording", draft=True)
    page.goto(f"/runs/{record['id']}")
    page.get_by_label("The opposite").fill("Is another larger?")
    page.get_by_text("Try other weights").click()
    page.get_by_role("slider", name="xAI").fill("5")
    page.reload()
    expect(page.locator(".verdict h2")).to_have_text("Disagree")
    expect(page.get_by_role("slider", name="xAI")).to_have_value("5")
    expect(page.get_by_label("The opposite")).to_have_value("Is another larger?")


@pytest.mark.parametrize("width", [360, 1440])
def test_a_long_question_can_be_read_whole_on_the_page_and_in_the_pictures(page, user, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(f"/runs/{user.ask('Short?', seats=[HAIKU])['id']}")
    short_height = struct.unpack(">I", exported(page, "PNG")[20:24])
    for words in (90, 300):
        question = " ".join(f"word{number}" for number in range(words)) + " the end?"
        page.goto(f"/runs/{user.ask(question, seats=[HAIKU])['id']}")
        if words == 300:
            press(page, "Show the whole question")
        expect(page.locator("h1")).to_have_text(question)
        assert page.locator("h1").evaluate("h1 => h1.scrollHeight - h1.clientHeight") <= 1
        assert picture_heading(page) == question
    assert struct.unpack(">I", exported(page, "PNG")[20:24]) > short_height


def test_a_vote_with_no_quorum_gives_one_figure(page, user, fake):
    fake.script = votes(xai=rejection(), anthropic=rejection())
    page.goto(f"/runs/{user.ask(seats=[SONNET, GROK, 'openai:gpt-6-luna'])['id']}")
    expect(page.locator(".verdict")).to_contain_text("seated weight voted")
    expect(page.locator(".weight-bar, .arc[data-tone=AGREE]")).to_have_count(0)


def test_a_mark_that_was_not_saved_is_put_back(page, user, fake):
    allow_failed_requests(page)
    fake.script = deliberating()
    page.goto(f"/runs/{user.ask('Fresh dog food.', mode='board')['id']}")
    page.get_by_text("Filed under").click()
    kind = page.get_by_label("Kind").input_value()
    page.route("**/marks", lambda route: route.abort())
    page.get_by_label("Fewer than 200 subscribers").click()
    page.get_by_label("Kind").select_option("code")
    expect(page.get_by_role("alert")).to_contain_text("Consensus is not answering")
    expect(page.get_by_label("Fewer than 200 subscribers")).not_to_be_checked()
    expect(page.get_by_label("Kind")).to_have_value(kind)


def test_ticks_survive_a_slow_link_and_an_old_tab_and_are_exported(page, user, fake):
    report = REPORT.replace("Churn above", "**Churn** above") + "\n3. No shop by 1 May 2028."
    fake.script = deliberating(report=report)
    record = user.ask("Fresh dog food.", mode="board")
    criteria = record["kill_criteria"]
    page.goto(f"/runs/{record['id']}")
    boxes = page.locator("aside").get_by_role("checkbox")
    expect(page.locator("aside .check").nth(1)).to_have_text(
        "Churn above 10% a month after 9 months."
    )
    user.client.patch(f"/api/runs/{record['id']}/marks", json={"came_to_pass": criteria[2:]})
    held = []
    page.route("**/marks", lambda route: held.append(route), times=2)
    boxes.nth(0).click()
    boxes.nth(1).click()
    while len(held) < 2:
        page.evaluate("0")  # lets Playwright hand over the requests
    for route in reversed(held):
        route.continue_()
    expect(page.locator("aside input:checked")).to_have_count(3)
    assert sorted(user.record(record["id"])["marks"]["came_to_pass"]) == sorted(criteria)
    with page.expect_response("**/marks"):
        boxes.nth(0).click()
    text = exported(page, "Markdown").decode()
    assert f"- [ ] {criteria[0]}\n- [x] {criteria[1]}\n- [x] {criteria[2]}\n" in text


def test_exports_match_the_sliders_and_say_whose_weights(page, user, fake):
    fake.script = votes(xai="DISAGREE")
    page.goto(f"/runs/{user.ask(seats=[SONNET, GROK], weights={'xai': 1})['id']}")
    assert "your weights" not in exported(page, "Markdown").decode() + picture_heading(page)
    page.get_by_text("Try other weights").click()
    page.get_by_role("slider", name="xAI").fill("5")
    expect(page.locator(".verdict h2")).to_have_text("Disagree")
    whose = "With your weights, not the run's own: xAI at 5 (was 1)."
    text = exported(page, "Markdown").decode().replace("**", "")
    assert f"{whose}\n\nDisagree (verdict: DISAGREE)" in text
    assert picture_heading(page).endswith(whose)
    assert b'data-verdict="DISAGREE"' in exported(page, "SVG")


def test_deleting_a_run_says_what_else_holds_its_question(page, user):
    for seat in (HAIKU, SONNET):
        user.ask("Is ice cold?", seats=[seat])
    page.goto("/history")
    page.get_by_role("button", name="Delete: Is ice cold?").first.dblclick(delay=60)
    expect(page.locator(".list .held")).to_contain_text("will stay in: Is ice cold?")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_contain_text("delete these too: Is ice cold?")
    expect(page.locator(".list .title")).to_have_count(1)


def test_a_stopped_run_is_listed_as_stopped(page, user, fake):
    fake.script = votes(xai=Reply(hold=threading.Event()))
    run_id = user.start(seats=[SONNET, GROK], weights={"xai": 1})
    eventually(lambda: user.record(run_id)["verdict"])
    user.post(f"runs/{run_id}/cancel")
    page.goto("/history")
    expect(page.locator(".list .toned")).to_have_text("Agree, stopped")
    expect(page.locator(".list li")).to_have_attribute("data-tone", "cancelled")


def test_an_ended_session_links_to_sign_in(page, user):
    allow_failed_requests(page)
    page.goto("/history")
    page.route("**/api/**", lambda route: route.fulfill(status=401))
    page.get_by_label("Search").fill("ice")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    expect(page.get_by_role("link", name="Sign in")).to_have_attribute("href", "/history")
