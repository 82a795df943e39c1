import pytest

from tests.fake import Reply, ballot
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, MISTRAL, rejection, votes


def efforts(calls):
    def sent(body):
        thinking = body.get("generationConfig", {}).get("thinkingConfig", {})
        holder = body.get("output_config") or body.get("reasoning") or {}
        level = thinking.get("thinkingLevel") or thinking.get("thinking_level")
        return holder.get("effort") or body.get("reasoning_effort") or level

    return {seen.model.rpartition("/")[2]: sent(seen.body) for seen in calls if sent(seen.body)}


def test_a_claim_comes_with_its_weightiest_reason_and_its_best_dissent(user, fake):
    fake.script = votes(
        Reply(ballot("AGREE", "Light.")),
        anthropic=Reply(ballot("AGREE", "Heavy.")),
        xai=Reply(ballot("DISAGREE", "No.")),
    )
    record = user.ask(seats=[MISTRAL, GROK, HAIKU])
    assert (record["answer"], record["shares"]["AGREE"]) == ("AGREE", pytest.approx(4 / 6))
    assert record["because"] == {"seat": HAIKU, "text": "Heavy."}
    assert (record["against"], len(fake.calls)) == ({"seat": GROK, "text": "No."}, 3)


def test_a_split_says_which_way_it_leans(user, fake):
    fake.script = votes(anthropic="DISAGREE", mistral="PARTIAL")
    record = user.ask(seats=[HAIKU, LUNA, MISTRAL])
    assert (record["verdict"], record["split"], record["answer"]) == ("PARTIAL", True, "DISAGREE")
    assert "leans toward disagreeing, by 50% of the seats' weight to 33%" in record["sentence"]
    assert (record["because"]["seat"], record["against"]["seat"]) == (HAIKU, LUNA)


@pytest.mark.parametrize("routes", [None, ["openrouter"], ["vercel"]])
def test_a_vote_asks_for_little_thought_only_where_that_is_less(user, fake, only, routes):
    if routes:
        only(*routes)
    record = user.ask()
    sent = efforts(fake.calls)
    assert {level.lower() for level in sent.values()} == {"low"} and len(sent) == 7
    assert not any(word in name for name in sent for word in ("flash", "grok", "mistral"))
    assert "harder" not in record["offers"]


def test_other_modes_and_the_default_effort_send_none(user, fake):
    fake.script = deliberating()
    user.ask(effort="default")
    user.ask(mode="council")
    assert efforts(fake.calls) == {}


def test_divided_seats_can_think_harder_at_a_price_shown_first(user, fake):
    fake.script = votes(Reply(ballot("Go")), xai=Reply(ballot("Rust")))
    first = user.ask("Which?", options=["Rust", "Go"])
    price = user.get(f"runs/{first['id']}/prices")["harder"]["cost_usd"]
    harder = user.finish(user.post(f"runs/{first['id']}/again", 202, effort="high")["id"])
    assert price == harder["estimate"]["cost_usd"] > 2 * first["estimate"]["cost_usd"]
    sent = efforts(fake.calls[12:])
    assert {level.lower() for level in sent.values()} == {"high"} and len(sent) == 10
    assert harder["answer"] == "Go" and "harder" not in harder["offers"]


def test_an_effort_that_is_refused_is_left_out_and_the_user_is_told(user, fake):
    refusal = rejection(400, "Unsupported value: 'reasoning.effort' does not support 'high'.")
    fake.script = lambda seen: refusal if "reasoning" in seen.body else Reply()
    (seat,) = user.ask(seats=[LUNA], effort="high")["seats"]
    assert seat["vote"] == "AGREE" and "no high effort" in seat["notes"][0]
