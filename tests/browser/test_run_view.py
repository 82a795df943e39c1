"""A run on screen and in its exports: true, whole, and keeping what the user did to it."""

import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.support import allow_failed_requests, exported, press
from tests.fake import Reply
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, SONNET, rejection, votes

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
