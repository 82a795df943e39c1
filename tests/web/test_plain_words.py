"""What a newcomer reads: refusals, headlines, the search and the spending."""

import pytest

from consensus.reading.lead import lead_under
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"timeout_s": "soon"}, "the timeout should be a number."),
        ({"budget_usd": -1}, "the budget should be at least 0."),
        ({"seats": [LUNA, 7]}, "seat 2 should be a set of named fields."),
        ({"max_tokens": 1.5}, "the output limit should be a whole number."),
    ],
)
def test_a_refusal_has_no_programmers_words(user, body, words):
    assert words in user.post("runs", 400, question="Is it?", **body)["error"]["message"]


def test_broken_json_is_told_by_its_line(user):
    message = user.client.post("/api/runs", data="{\n?").json["error"]["message"]
    assert "at line 2. Check its quotes" in message


@pytest.mark.parametrize("search", ["zurich", "ZÜRICH", "Zu\u0308rich", "lodz"])
def test_the_history_is_searched_without_accents(user, search):
    user.ask("Is Zürich larger than Łódź?", seats=[LUNA])
    assert len(user.get(f"runs?q={search}")["runs"]) == 1


@pytest.mark.parametrize(
    ("answer", "lead"),
    [
        ("**Use Node.js 26.** It is new.", "Use Node.js 26."),
        ("Run `rm` first.", None),
        ("There are three ways:\n\n- One", None),
        ("word " * 60, None),
    ],
)
def test_only_a_short_plain_sentence_becomes_a_headline(answer, lead):
    assert lead_under("Answer", f"## Answer\n\n{answer}") == lead


def test_a_board_leads_with_its_gravest_objection_and_only_a_choice_offers_a_vote(user, fake):
    fake.script = deliberating()
    plan, choice = (user.ask(q, mode="board") for q in ("Sell dog food.", "Dog or cat food?"))
    assert plan["lead"] == "The gravest objection: Delivery is dear."
    assert (plan["has_options"], choice["has_options"]) == (False, True)


def test_spending_counts_the_chair_and_not_an_import(user, fake):
    fake.script = deliberating()
    record = user.ask(mode="council", seats=[HAIKU, LUNA], chair=GROK)
    user.post("runs/import", 201, **record)
    spent = user.get("spending?east_minutes=-480")
    assert next(iter(spent["usd"])) == "xAI" and len(spent["days"]) == 30
    assert sum(spent["days"][-1]["usd"].values()) == pytest.approx(record["cost_usd"])
