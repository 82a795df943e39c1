"""The half-price tier."""

import pytest

from tests.fake import Reply
from tests.support import HAIKU, LUNA, rejection, seat_of

LITE, SOL = "gemini:gemini-3.5-flash-lite", "openai:gpt-6.2-sol"


def tier_of(seen):
    return seen.body.get("service_tier") or seen.body.get("serviceTier")


def costs(record):
    return {seat["id"]: seat["cost_usd"] for seat in record["seats"]}


def test_only_the_models_that_have_it_are_sent_it_and_cost_half(user, fake):
    seats = [LUNA, LITE, SOL, HAIKU]
    usual, flex = user.ask(seats=seats), user.ask(seats=seats, flex=True)
    assert {seen.seat for seen in fake.calls if tier_of(seen) == "flex"} == {LUNA, LITE}
    shares = [costs(flex)[seat] / costs(usual)[seat] for seat in seats]
    assert shares == pytest.approx([0.5, 0.5, 1, 1], rel=1e-3)
    assert flex["estimate"]["cost_usd"] < usual["estimate"]["cost_usd"]


@pytest.mark.parametrize(("seat", "status"), [(LUNA, 429), (LITE, 503), (LUNA, 400)])
def test_a_full_tier_gives_way_to_the_usual_one_at_its_price(user, fake, seat, status):
    fake.script = lambda seen: (
        rejection(status, "Resource unavailable") if tier_of(seen) else Reply()
    )
    usual, flex = user.ask(seats=[seat]), user.ask(seats=[seat], flex=True)
    assert [tier_of(seen) for seen in fake.calls] == [None, "flex", None]
    assert costs(flex) == costs(usual) and "full price" in seat_of(flex, seat)["notes"][0]


def test_a_reply_that_says_it_was_served_as_usual_costs_the_usual(user, fake):
    fake.tier = "default"
    assert costs(user.ask(seats=[LUNA], flex=True)) == costs(user.ask(seats=[LUNA]))


def test_falling_back_keeps_within_the_budget(user, fake):
    long = Reply(thinking="hmm " * 20_000, chunk_characters=20_000)
    fake.metered = True
    fake.script = lambda seen: rejection(429, "Resource unavailable") if tier_of(seen) else long
    record = user.ask(seats=[LUNA], flex=True, budget_usd=0.001)
    assert 0 < fake.bill <= 0.001 and seat_of(record, LUNA)["error"]["kind"] == "budget"
