import json
import threading
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.support import ask, axe_findings, press, seat
from tests.fake import Reply, ballot
from tests.support import GROK, HAIKU, LUNA, QUESTION, SONNET, rejection, votes


def verdict_is(page, verdict):
    expect(page.locator("[data-verdict]")).to_have_attribute("data-verdict", verdict)


def test_toggles_reshape_the_tree_are_remembered_and_decide_who_is_asked(page, fake):
    page.goto("/")
    expect(page.locator("[data-seat]")).to_have_count(12)
    press(page, "Options")
    press(page, "Anthropic")
    expect(page.locator("[data-seat]")).to_have_count(10)
    page.reload()
    expect(page.locator(".estimate")).to_contain_text("without Anthropic")
    press(page, "Options")
    expect(page.get_by_role("button", name="Anthropic")).to_have_attribute("aria-pressed", "false")
    press(page, "Groq")
    ask(page, keys="Meta+Enter")
    expect(page.locator('[data-vote="AGREE"]')).to_have_count(8)
    assert {"anthropic", "groq"}.isdisjoint(seen.route for seen in fake.calls)


def test_votes_cascade_to_the_root_and_a_reload_in_mid_run_loses_nothing(page, fake):
    release = threading.Event()
    fake.script = votes(anthropic=Reply(hold=release), gemini=Reply(hold=release), xai="DISAGREE")
    page.emulate_media(reduced_motion="no-preference")
    page.goto("/")
    ask(page)
    expect(page.locator('[data-provider="xai"]')).to_have_attribute("data-tone", "DISAGREE")
    expect(page.locator('[data-vote="AGREE"]')).to_have_count(7)
    verdict_is(page, "")
    page.get_by_label("Question", exact=True).fill("Half typed")
    page.reload()
    seat(page, HAIKU).click()
    expect(page.locator(".seat-card")).to_contain_text("The evidence points one way.")
    expect(page.get_by_label("Question", exact=True)).to_have_value("Half typed")
    release.set()
    page.locator(".spark").first.wait_for(state="attached")
    verdict_is(page, "AGREE")
    expect(page.locator(".seat-card .prose")).to_have_text(ballot(), use_inner_text=True)
    expect(page.locator(".voices")).to_contain_text("grok-4.3")
    assert len(fake.calls) == 12


def test_stop_resume_and_retry(page, fake):
    fake.script = votes(Reply(hold=threading.Event()), xai=rejection())
    page.goto("/")
    ask(page)
    expect(page.locator(".voices")).to_contain_text("Invalid API key")
    press(page, "Stop")
    expect(seat(page, HAIKU)).to_contain_text("Stopped")
    fake.script = votes(xai=rejection())
    press(page, "Resume")
    verdict_is(page, "AGREE")
    expect(page.get_by_role("button", name=f"Retry {GROK}")).to_be_visible()
    fake.script = votes("DISAGREE")
    press(page, f"Retry {GROK}")
    expect(seat(page, GROK)).to_have_attribute("data-vote", "DISAGREE")


def test_a_run_exports_four_ways_and_its_import_replays(page, user):
    page.goto(f"/runs/{user.ask(QUESTION + ' <b>&')['id']}")
    files = {}
    for name in ("JSON", "Markdown", "SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("group", name="Export").get_by_text(name).click()
        files[name] = download.value.path()
    assert json.loads(files["JSON"].read_bytes())["verdict"] == "AGREE"
    assert files["Markdown"].read_text("utf-8").startswith(f"# {QUESTION}")
    words = "".join(ElementTree.parse(files["SVG"]).getroot().itertext())
    assert ("<b>&" in words, "grok-4.3" in words) == (True, True)
    assert files["PNG"].read_bytes().startswith(b"\x89PNG")
    page.goto("/history")
    page.get_by_label("Import a JSON export").set_input_files(files["JSON"])
    page.get_by_role("button", name="Skip the replay").wait_for()
    verdict_is(page, "AGREE")
    assert len(user.get("runs")["runs"]) == 2


def test_history_searches_and_deletes(page, user):
    for question in ("Is ice cold?", "Is fire hot?"):
        user.ask(question, seats=[HAIKU])
    page.goto("/history")
    page.get_by_label("Search").fill("ICE")
    expect(page.locator(".list li")).to_have_count(1)
    press(page, "Delete: Is ice cold?")
    press(page, "Delete for good")
    expect(page.get_by_text("No question holds")).to_be_visible()
    assert [run["title"] for run in user.get("runs")["runs"]] == ["Is fire hot?"]


def test_model_text_is_markdown_with_maths_and_never_html(page, user, fake):
    text = "$40 and $55, $x^2$ <img src=/a> ![b](http://localhost:1/b) [c](javascript:d)"
    text += "\n\n|e|\n|-:|\n|`f`|\n\n"
    fake.script = lambda seen: Reply(text + ballot())
    page.goto(f"/runs/{user.ask('<script>g</script>', seats=[HAIKU])['id']}")
    seat(page, HAIKU).press("Enter")
    prose = page.locator(".prose")
    expect(prose.locator("math")).to_have_count(1)
    expect(prose).to_contain_text("$40 and $55")
    expect(prose).to_contain_text("<img src=/a>")
    expect(prose.locator("td code")).to_have_text("f")
    expect(page.locator("main img, main script, a[href^=javascript]")).to_have_count(0)


def test_a_verdict_can_be_argued_reweighed_reworded_and_followed_up(page, user, fake):
    fake.script = votes(xai="DISAGREE")
    page.goto(f"/runs/{user.ask(seats=[SONNET, GROK])['id']}")
    page.get_by_text("Try other weights").click()
    page.get_by_role("slider", name="xAI").fill("5")
    verdict_is(page, "DISAGREE")
    press(page, "Reset")
    verdict_is(page, "AGREE")

    fake.script = votes("DISAGREE")
    press(page, "Let them argue")
    expect(seat(page, SONNET)).to_contain_text("DISAGREE, was AGREE")
    expect(page.locator(".verdict")).to_contain_text("The first, independent verdict: Agree")
    press(page, "Round 1")
    verdict_is(page, "AGREE")

    fake.script = lambda seen: Reply("Is it not?") if "Rewrite" in seen.prompt else Reply()
    press(page, "Check the wording")
    expect(page.get_by_label("The opposite")).to_have_value("Is it not?")
    page.get_by_label("The opposite").fill("Is another larger?")
    press(page, "Put it to the same seats")
    expect(page.get_by_text("voted AGREE both ways")).to_be_visible()
    assert fake.calls[-1].prompt.endswith("Is another larger?")

    press(page, "Follow up")
    expect(page.get_by_text("Following up")).to_be_visible()
    ask(page, "By much?")
    expect(page.locator(".transcript")).to_contain_text(QUESTION)


def test_a_document_that_some_seats_cannot_hold_is_caught_before_paying(page, fake, tmp_path):
    fake.script = lambda seen: Reply(ballot(reason='It says "something never written there".'))
    (tmp_path / "big.txt").write_text("word " * 140_000)
    page.goto("/")
    page.get_by_label("Attach a file").set_input_files(tmp_path / "big.txt")
    press(page, "Leave out 3 seats")
    page.get_by_label("Thrift").check()
    press(page, "Options")
    page.get_by_label("Budget").fill("0.01")
    page.keyboard.press("Tab")
    press(page, "Raise the budget")
    assert fake.calls == []
    ask(page)
    verdict_is(page, "AGREE")
    expect(page.locator('[data-seat][data-tone="skipped"]').first).to_contain_text("Not needed")
    page.locator('[data-vote="AGREE"]').first.click()
    expect(page.locator(".seat-card")).to_contain_text("Not found in the document")


def test_abstentions_offer_research_whose_sources_are_links(page, fake):
    found = Reply(sources=[("https://example.org/a", "A source")])
    fake.script = lambda seen: found if "tools" in seen.body else Reply(ballot("ABSTAIN"))
    page.goto("/")
    ask(page)
    verdict_is(page, "NO_QUORUM")
    press(page, "Ask again with research")
    expect(page.get_by_role("link", name="A source")).to_have_attribute(
        "href", "https://example.org/a"
    )
    expect(seat(page, "mistral:mistral-small-latest")).to_contain_text("no search")


def test_a_first_start_shows_the_court_greyed_out_until_a_key_is_added(page, only):
    only()
    page.goto("/")
    expect(page.locator('[data-seat][data-tone="absent"]')).to_have_count(12)
    expect(page.get_by_role("button", name="Download 8.5 GB")).to_be_visible()
    assert axe_findings(page) == []
    page.get_by_label("API key").fill("sk-planted")
    press(page, "Add key")
    expect(page.locator('[data-seat][data-tone="idle"]')).to_have_count(3)
    expect(page.get_by_text("Try a question")).to_be_visible()


def test_settings_mask_keys_and_pick_models_from_the_live_list(page, fake, user, only):
    only("anthropic")
    fake.models["lab"] = {"mine": {}}
    page.goto("/settings")
    page.get_by_text("Add any OpenAI-compatible address").click()
    for label, value in (
        ("Name", "lab"),
        ("Its address", f"{fake.url}/lab"),
        ("Its key, if any", "sk-planted"),
    ):
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Add the route")
    expect(page.get_by_text("Key saved")).to_be_visible()
    page.get_by_label("Add a model").fill("lab:mine")
    expect(page.locator('datalist option[value="lab:mine"]')).to_have_count(1)
    page.keyboard.press("Enter")
    page.get_by_label("Lab · Knight").fill("3")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Lab · King")).to_be_visible()
    assert "sk-planted" not in page.content()
    assert user.ask()["council"]["weights"] == {"anthropic": 3, "lab": 3}


@pytest.mark.parametrize("width", [390, 1440])
@pytest.mark.parametrize("seats", [1, 64])
def test_seats_never_overlap_or_leave_the_page(page, user, width, seats):
    named = [{"model": LUNA, "provider": f"a long name {n % 40}"} for n in range(seats)]
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(f"/runs/{user.ask(seats=named)['id']}")
    verdict_is(page, "AGREE")
    for nodes in (".seat .hit", ".provider .pill"):
        boxes = page.eval_on_selector_all(
            nodes, "all => all.map(n => n.getBoundingClientRect().toJSON())"
        )
        assert all(
            a["bottom"] <= b["top"] for a, b in pairwise(sorted(boxes, key=lambda box: box["top"]))
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_an_accessibility_finding(page, user, fake, scheme):
    fake.script = votes(xai="DISAGREE", mistral="PARTIAL", cohere=rejection(), groq="ABSTAIN")
    run_id = user.ask(rounds=2)["id"]
    page.emulate_media(color_scheme=scheme)
    for path, opener in (
        ("/", "[aria-expanded]"),
        (f"/runs/{run_id}", "[data-seat]"),
        ("/history", ".list button"),
        ("/settings", ".route summary"),
    ):
        page.goto(path)
        page.locator(opener).first.click()
        assert axe_findings(page) == [], path


def test_the_theme_switch_overrides_the_system_and_is_remembered(page):
    page.goto("/history")
    press(page, "More")
    press(page, "Light or dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 18, 24)")
