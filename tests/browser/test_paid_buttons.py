"""Every paid button shows the server's price, pays once, and is there for each failed step."""

from playwright.sync_api import expect

from tests.browser.support import allow_failed_requests, ask, press, shown_run
from tests.fake import Reply, ballot
from tests.grounding.test_grounding import web  # noqa: F401
from tests.scripts import calls_at, deliberating, for_route
from tests.support import GROK, HAIKU, LUNA, SONNET, rejection, votes


def button(page, name):
    return page.get_by_role("button", name=name)


def show(page, user, record):
    """Opens a run, and returns the server's prices for it."""
    page.goto(f"/runs/{record['id']}")
    return user.get(f"runs/{record['id']}/prices")


def expect_price(page, name, price):
    expect(button(page, name).locator(".price")).to_have_text(f"~${price['cost_usd']:.4f}")


def test_each_round_of_argument_has_the_servers_price(page, user, fake):
    fake.script = votes(xai="DISAGREE")
    record = user.ask(seats=[SONNET, GROK])
    first = show(page, user, record)
    expect_price(page, "Let them argue", first["argue"])
    expect_price(page, "Check the wording", first["opposite"])
    button(page, "Let them argue").dblclick(delay=60)
    expect(page.locator(".verdict")).to_contain_text("After round 2")
    assert len(user.finish(record["id"])["rounds"]) == 2
    second = user.get(f"runs/{record['id']}/prices")
    expect_price(page, "Let them argue", second["argue"])
    assert second["argue"]["cost_usd"] > 0.9 * first["argue"]["cost_usd"]


def test_asking_again_with_research_pays_once_however_it_is_pressed(page, user, fake):
    fake.script = votes("ABSTAIN")
    record = user.ask(seats=[HAIKU, LUNA])
    expect_price(page, "Ask again with research", show(page, user, record)["research"])
    button(page, "Ask again with research").evaluate("button => [button.click(), button.click()]")
    page.wait_for_url(lambda url: record["id"] not in url)
    shown_run(page, user)
    assert len(user.get("runs")["runs"]) == 2


def test_a_question_whose_answer_was_lost_on_the_way_is_not_paid_for_twice(page, user, fake):
    allow_failed_requests(page)
    user.set(seats=[HAIKU])
    page.goto("/")
    page.route("**/api/runs", lambda route: (route.fetch(), route.abort()), times=1)
    ask(page)
    expect(page.get_by_role("alert")).to_contain_text("Consensus is not answering")
    ask(page)
    shown_run(page, user)
    assert len(fake.calls) == 1


def test_a_retried_member_joins_its_council_at_a_price_shown_first(page, user, fake):
    fake.script = deliberating(answer=for_route(xai=rejection()))
    prices = show(page, user, user.ask(mode="council", seats=[HAIKU, LUNA, GROK], pace="patient"))
    expect_price(page, f"Retry {GROK}", prices["retry"][GROK])
    expect(page.locator(".verdict")).to_contain_text("Partial run")
    fake.script = deliberating()
    press(page, f"Retry {GROK}")
    expect(page.locator(".ranking tbody tr")).to_have_count(3)
    expect(page.locator(".verdict")).to_contain_text("Cost:")
    expect(page.get_by_text("Partial run").or_(page.get_by_text("Invalid API key"))).to_have_count(
        0
    )


def test_a_cut_off_seat_is_retried_with_the_raised_output_limit(page, user, fake):
    fake.script = votes(xai=Reply("It depends on", ending="length"))
    show(page, user, user.ask(seats=[HAIKU, GROK], max_tokens=50))
    limit = page.get_by_label("Tokens it may write")
    expect(limit).to_have_value("4096")
    press(page, "Options")
    page.get_by_label("Output limit").fill("900")
    page.keyboard.press("Enter")
    expect(limit).to_have_value("900")
    fake.script = votes()
    press(page, f"Retry {GROK}")
    expect(page.locator('[data-vote="AGREE"]')).to_have_count(2)
    assert (fake.calls[-1].seat, fake.calls[-1].limit) == (GROK, 900)
    expect(limit).to_have_count(0)


def test_each_step_of_a_wording_check_can_be_retried(page, user, fake):
    record = user.ask(seats=[HAIKU, GROK])
    fake.script = votes(rejection())
    show(page, user, user.then(record, "wording", draft=True))
    fake.script = lambda seen: Reply("Is it not?")
    press(page, "Retry")
    expect(page.get_by_label("The opposite")).to_have_value("Is it not?")
    fake.script = votes("DISAGREE", xai=rejection())
    press(page, "Put it to the same seats")
    expect(button(page, f"Retry {GROK}")).to_contain_text("~$")
    fake.script = lambda seen: Reply(ballot("DISAGREE"))
    press(page, f"Retry {GROK}")
    expect(page.get_by_text("Of 2 seats that answered both wordings")).to_be_visible()


def test_a_desks_comparison_can_be_retried(page, user, fake):
    fake.script = deliberating(claims=rejection())
    show(page, user, user.ask(mode="desk", seats=[HAIKU, LUNA]))
    expect(button(page, "Retry chair")).to_contain_text("~$")
    fake.script = deliberating()
    press(page, "Retry chair")
    expect(page.locator(".claims")).to_contain_text("SQLite is enough.")
    expect(page.get_by_text("Invalid API key")).to_have_count(0)
    assert len(calls_at(fake, "answer")) == 2


def test_a_look_up_that_failed_can_be_retried(page, user, web):  # noqa: F811
    web.replies["Wikipedia"] = 503
    show(page, user, user.then(user.ask(seats=[HAIKU]), "ground", online_checks=True))
    asked = len(web.asked)
    with page.expect_response("**/ground"):
        press(page, "Retry the look-ups")
    user.finish(page.url.rpartition("/")[2])
    assert len(web.asked) > asked


def test_a_blind_run_with_no_answers_offers_neither_resume_nor_a_pick(page, user, fake):
    fake.script = deliberating(answer=rejection())
    record = user.ask(mode="desk", judge="pick", seats=[HAIKU, LUNA])
    with page.expect_response("**/prices*"):
        show(page, user, record)
    shown_run(page, user)
    expect(page.locator(".verdict")).to_contain_text("This run failed.")
    expect(page.locator(".verdict")).not_to_contain_text("pick")
    expect(page.locator("aside button").filter(has_text="Re")).to_have_count(0)


def test_a_seat_with_no_known_price_is_shown_as_outside_the_budget(page, user):
    show(page, user, user.ask(seats=[HAIKU, "openai:unheard-of"]))
    expect(page.locator(".verdict")).to_contain_text("outside the budget")
    expect(button(page, "Let them argue")).to_contain_text("+ unknown")
