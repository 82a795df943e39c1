from playwright.sync_api import expect

from tests.browser.support import ask, axe_findings, choose, fill, press, seat, shown_run
from tests.fake import Reply, ballot
from tests.forms.support import estimate, understanding
from tests.support import GROK, votes


def test_a_typed_choice_is_understood_drawn_and_corrected_in_one_click(page, user, fake):
    def divided(seen):
        return Reply(ballot("Rust" if "haiku" in seen.model else "Go", f"So says {seen.route}."))

    fake.script = understanding(divided, form="choice", options=["Rust", "Go"])
    page.goto("/")
    ask(page, "Rust or Go?")
    expect(page.locator(".root")).to_have_attribute("data-answer", "Go")
    expect(page.locator(".root")).to_have_attribute("data-verdict", "CHOSEN")
    expect(page.locator(".understood")).to_contain_text("a choice between Rust and Go")
    expect(page.locator('[data-provider="anthropic"] .slice')).to_have_count(2)
    expect(seat(page, GROK)).to_have_attribute("data-vote", "Go")
    expect(page.locator(".because")).to_contain_text("So says xai.")
    expect(page.get_by_role("button", name="Think harder")).to_contain_text("$")
    choose(page, "How it turned out", "Go")
    assert axe_findings(page) == []
    fake.script = votes()
    press(page, "Yes or no")
    expect(page.locator(".root")).to_have_attribute("data-answer", "AGREE")
    assert user.get("runs")["runs"][1]["truth"] == "Go"


def test_options_are_typed_in_and_a_number_is_plotted_with_its_outlier(page, user, fake):
    fake.script = votes("<b>Tea")
    page.goto("/")
    choose(page, "Form", "choice")
    fill(page, **{"Option 1": "<b>Tea"})
    ask(page, "Which?")
    expect(page.get_by_role("alert")).to_contain_text("at least two options")
    fill(page, **{"Option 2": "Coffee"})
    ask(page, "Which?")
    assert shown_run(page, user, "Which?")["options"] == ["<b>Tea", "Coffee"]
    expect(page.locator(".verdict h2")).to_contain_text("<b>Tea")

    fake.script = votes(estimate("120", "80 to 200"), xai=estimate("2 million"))
    choose(page, "Form", "number")
    fill(page, Unit="tuners")
    ask(page, "How many?")
    expect(page.locator(".verdict h2")).to_have_text("120 tuners")
    expect(page.locator(".estimates")).to_have_attribute("data-scale", "log")
    expect(page.locator(".estimates .dot")).to_have_count(13)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".estimates")).to_contain_text("2M")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert axe_findings(page) == []
