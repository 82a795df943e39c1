"""The report is one file that draws itself with no server, and gives nothing away."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import axe_findings, exported
from tests.fake import Reply, ballot
from tests.forms.support import estimate
from tests.pictures import given, on_its_side
from tests.scripts import claim, claims, deliberating
from tests.support import GROK, HAIKU, LUNA, rejection, votes

HOSTILE = (
    '</script></title></noscript><!--<script>console.log(1)</script><img src="//localhost:1/a" '
    'onerror="console.log(2)"> ![i](http://localhost:1/b) [x](javascript:console.log(3)) '
    '<link rel=stylesheet href="http://localhost:1/c"><meta http-equiv=refresh content="0;/d">'
)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report from a file. Any request or console message fails the test."""
    context, noise = browser.new_context(offline=True, reduced_motion="reduce"), []

    def open_(html):
        (file := tmp_path / "report.html").write_bytes(html)
        page = context.new_page()
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error.stack))
        own = ("data:", file.as_uri())
        page.on("request", lambda r: r.url.startswith(own) or noise.append(r.url))
        page.goto(file.as_uri())
        page.locator("article").first.wait_for()
        return page

    yield open_
    context.close()
    assert noise == []


def report(user, record):
    return user.client.get(f"/api/runs/{record['id']}/html").data


def test_a_vote_leads_with_its_answer_and_has_the_tree_and_every_seat(page, user, fake, opened):
    fake.script = votes(
        Reply(ballot(reason="It is $x^2$ wide."), sources=[("https://example.org/a", "An atlas")]),
        xai="DISAGREE",
    )
    record = user.ask(research=True, budget_usd=9, images=given(on_its_side()))
    page.goto(f"/runs/{record['id']}")
    shown = opened(html := exported(page, "Report"))
    expect(shown.locator(".card").first).to_contain_text(re.compile("Agree.*Because.*Cost", re.S))
    expect(shown.locator(".tree .seat")).to_have_count(9)
    expect(shown.locator(".seat-card")).to_have_count(9)
    expect(shown.get_by_role("link", name="An atlas").first).to_be_visible()
    expect(shown.locator("math").first).to_be_visible()
    picture = base64.b64decode(shown.locator("img").get_attribute("src").partition(",")[2])
    assert ([picture], b"PLANTED" in picture + html) == (fake.calls[0].pictures, False)
    assert axe_findings(shown) == []


@pytest.mark.parametrize("mode", ["vote", "council", "desk"])
def test_hostile_text_runs_nothing_and_asks_for_nothing(user, fake, opened, mode):
    fake.script = deliberating(
        answer=HOSTILE,
        chair=HOSTILE,
        claims=claims(claim(HOSTILE, (1, "asserts", HOSTILE), (2, "denies", HOSTILE))),
        ballot=Reply(ballot(reason=HOSTILE), sources=[("https://example.org/", HOSTILE)]),
    )
    seats = [{"model": HAIKU, "title": "<img src=x onerror=console.log(4)>"}, LUNA, GROK]
    record = user.ask(HOSTILE, mode=mode, seats=seats, documents=[{"name": HOSTILE, "text": "a"}])
    shown = opened(report(user, record))
    expect(shown.locator("h1")).to_have_text(HOSTILE)
    expect(shown.locator(".seat-card .prose:not(.raw)").last).to_contain_text("console.log(1)")
    assert shown.locator("main :is(img, script, link, meta, [href^=javascript])").count() == 0


def test_a_thread_is_whole_with_the_last_answer_first(user, fake, opened, command):
    first = user.ask("Is it deep?", seats=[HAIKU])
    fake.script = lambda seen: estimate(4000, "3000 to 5000")
    second = user.ask("How deep?", follows=first["id"], unit="m")
    shown = opened(command("show", second["id"], "--html").stdout_bytes)
    expect(shown.locator("h1")).to_have_text(["How deep?", "Is it deep?"])
    expect(shown.locator(".tree .seat")).to_have_count(2)
    expect(shown.locator(".estimates")).to_contain_text("4000")


def test_it_draws_where_the_server_sends_it_too(page, user):
    page.goto(f"/api/runs/{user.ask(seats=[HAIKU])['id']}/html")
    expect(page.locator(".tree .seat")).to_have_count(1)


def test_it_holds_no_key_path_or_document(user, fake, environ):
    key = environ["OPENAI_API_KEY"]
    fake.script = votes(xai=rejection(400, "Can't open /home/someone/models/a.gguf"))
    record = user.ask(
        f"Is {key} a key?", seats=[LUNA, GROK], documents=[{"name": "a", "text": "Private words"}]
    )
    html = report(user, record).decode()
    assert [text for text in (key, "someone", "Private words") if text in html] == []
    assert "open a.gguf" in html


def test_a_blind_run_stays_blind(user, fake, opened):
    fake.script = deliberating(answer="I am Claude, and SQLite is enough.")
    record = user.ask(mode="desk", judge="pick", seats=[HAIKU, LUNA])
    shown = opened(report(user, record))
    expect(shown.locator(".seat-card h2")).to_contain_text(["Answer A", "Answer B"])
    held = shown.locator("#data").text_content() + shown.locator("main").inner_html()
    assert re.findall("claude|haiku|luna|anthropic|openai", held, re.I) == []
