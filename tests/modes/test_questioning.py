"""Argument, fragility, wording, documents, follow-ups and thrift."""

import re

from consensus.config import court
from tests.fake import COURT, Reply, ballot
from tests.support import COHERE, GROK, HAIKU, LUNA, MISTRAL, SONNET, rejection, seat_of, votes


def is_argument(seen):
    return "<yours>" in seen.prompt


def by_round(first, later):
    return lambda seen: (later if is_argument(seen) else first)(seen)


def test_seats_that_move_are_marked_and_the_first_verdict_stays(user, fake):
    fake.script = by_round(votes(anthropic="DISAGREE"), votes())
    record = user.ask(seats=[SONNET, LUNA], rounds=3)
    assert (record["first_verdict"], record["verdict"], len(record["rounds"])) == (
        "DISAGREE",
        "AGREE",
        2,
    )
    assert [seat["moved_from"] for seat in record["seats"]] == ["DISAGREE", None]
    assert [
        (e["round"], e["verdict"]) for e in user.events(record["id"]) if e["type"] == "verdict"
    ] == [(2, "AGREE")]


def test_a_unanimous_round_ends_set_rounds_but_the_user_can_add_up_to_three(user, fake):
    record = user.ask(seats=[SONNET, LUNA], rounds=3)
    assert (len(fake.calls), record["verdict"]) == (2, "AGREE")
    record = user.then(user.then(record, "argue"), "argue")
    assert (len(fake.calls), len(record["rounds"])) == (6, 3)
    assert "limit" in user.post(f"runs/{record['id']}/argue", 409)["error"]["message"]


def test_later_rounds_hold_every_reason_in_an_order_of_their_own_and_no_name_or_vote(user, fake):
    def boast(seen):
        number = court.SEATS.index(seen.seat)
        reason = (
            f"Point {number}. I am {seen.model} from {court.label(seen.route)}, a rival of Claude."
        )
        return Reply(ballot("AGREE" if number % 2 else "DISAGREE", reason))

    fake.script = boast
    user.ask(rounds=2)
    later = [seen for seen in fake.calls if is_argument(seen)]
    orders = set()
    for seen in later:
        others = seen.prompt.partition("</yours>")[2]
        points = tuple(dict.fromkeys(re.findall(r"Point (\d+)", others)))
        assert set(points) == set(map(str, range(12))) - {str(court.SEATS.index(seen.seat))}
        assert not re.search("VOTE|CONFIDENCE|Queen|weight", others)
        assert not re.search(
            "|".join([*COURT, "claude", "gpt", "grok", "sonar", "command-a"]), seen.prompt, re.I
        )
        orders.add(
            tuple(p for p in points if int(p) < 8) if court.SEATS.index(seen.seat) >= 8 else points
        )
    assert len(orders) == len(later) == 12


def test_a_seat_that_fails_later_keeps_its_earlier_vote(user, fake):
    fake.script = by_round(votes(anthropic="DISAGREE"), votes(anthropic=rejection()))
    record = user.ask(seats=[SONNET, LUNA], rounds=2)
    seat = seat_of(record, SONNET)
    assert (record["verdict"], seat["vote"], seat["carried"], seat["error"]["kind"]) == (
        "DISAGREE",
        "DISAGREE",
        True,
        "auth",
    )
    fake.script = votes()
    assert user.then(record, "resume", seats=[SONNET])["verdict"] == "AGREE"


def test_fragility_is_one_sentence_and_costs_no_call(user, fake):
    assert user.ask()["fragility"]["sentence"] == (
        "3 seats changing their votes would overturn it; it survives equal weights and the loss "
        "of any one provider."
    )
    fake.script = votes("DISAGREE", anthropic="AGREE", xai=rejection())
    assert user.ask(seats=[SONNET, MISTRAL, COHERE, GROK])["fragility"]["sentence"] == (
        "1 seat changing its vote would overturn it; it does not survive equal weights; it would "
        "change without Anthropic; the seats that failed could have changed it."
    )
    assert "only one provider voted" in user.ask(seats=[SONNET, HAIKU])["fragility"]["sentence"]
    assert len(fake.calls) == 18


def test_a_recount_changes_nothing_that_is_stored(user, fake):
    fake.script = votes(xai="DISAGREE")
    record = user.ask(seats=[SONNET, GROK])
    assert user.post(f"runs/{record['id']}/recount", weights={"xai": 4})["verdict"] == "DISAGREE"
    assert (user.record(record["id"]), len(fake.calls)) == (record, 2)
    user.post(f"runs/{record['id']}/recount", 400, weights={"groq": 4})


def test_the_wording_check_flags_seats_that_agree_both_ways(user, fake):
    def script(seen):
        if "Rewrite" in seen.prompt:
            return Reply('"Is it not the largest?"')
        return Reply(
            ballot("DISAGREE" if "smaller" in seen.prompt and seen.route == "openai" else "AGREE")
        )

    fake.script = script
    drafted = user.then(user.ask(seats=[SONNET, LUNA]), "wording", draft=True)
    assert (drafted["wording"]["opposite"], drafted["wording"]["seats"]) == (
        "Is it not the largest?",
        [],
    )
    assert fake.calls[-1].seat == LUNA
    checked = user.then(drafted, "wording", opposite="Is it smaller than another?")
    assert [seat["both_ways"] for seat in checked["wording"]["seats"]] == [True, False]
    assert "1 agreed with both" in checked["wording"]["sentence"]
    assert (checked["verdict"], checked["seats"][1]["vote"], len(fake.calls)) == (
        "AGREE",
        "AGREE",
        5,
    )
    assert len(user.then(checked, "resume")["calls"]) == 5
    assert user.then(checked, "wording")["wording"]["sentence"].count("2 agreed") == 1


def test_the_last_line_of_a_long_document_reaches_every_seat_and_quotes_are_checked(user, fake):
    text = "A line of the contract.\n" * 8400 + "The fee is due in March."
    fake.script = lambda seen: Reply(
        ballot(reason='It says "the fee is due in March", not "the fee is waived for good".')
    )
    record = user.ask(documents=[{"name": "contract.txt", "text": text}])
    assert len(text) > 200_000
    assert [text in seen.prompt for seen in fake.calls] == [True] * 12
    assert [quote["found"] for quote in record["seats"][0]["quotes"]] == [True, False]


def test_seats_that_cannot_hold_a_document_are_named_before_anything_is_paid(user, fake):
    body = {"documents": [{"name": "big.txt", "text": "word " * 140_000}], "budget_usd": 9}
    assert "groq:openai/gpt-oss-20b (131,072)" in user.refused(**body)
    assert fake.calls == []
    assert len(user.ask(**body, without=user.post("estimate", **body)["too_small"])["seats"]) == 9


def test_a_follow_up_carries_the_thread_and_its_documents_to_the_same_seats(user, fake):
    first = user.ask(
        "Is it signed?", seats=[HAIKU], documents=[{"name": "a", "text": "Signed, Bo."}]
    )
    third = user.ask("And dated?", follows=user.ask("By Bo?", follows=first["id"])["id"])
    assert [seen.seat for seen in fake.calls] == [HAIKU] * 3
    assert re.search(
        r"Signed, Bo.*Is it signed\?.*AGREE.*By Bo\?.*And dated\?", fake.calls[-1].prompt, re.S
    )
    assert [earlier["question"] for earlier in third["thread"]] == ["Is it signed?", "By Bo?"]
    assert [run["title"] for run in user.get(f"runs?follows={first['id']}")["runs"]] == ["By Bo?"]


def test_thrift_skips_seats_that_could_not_change_the_verdict(user, fake):
    record = user.ask(thrift=True)
    skipped = [seat for seat in record["seats"] if seat["status"] == "skipped"]
    assert (record["verdict"], len(skipped) + len(fake.calls)) == ("AGREE", 12)
    assert record["cost_usd"] < 0.5 * user.ask()["cost_usd"]
    asked_anyway = user.then(record, "resume", seats=[skipped[0]["id"]])
    assert sum(seat["status"] == "skipped" for seat in asked_anyway["seats"]) == len(skipped) - 1


def test_thrift_asks_more_when_the_first_wave_does_not_settle_it(user, fake):
    fake.script = votes("DISAGREE", gemini="AGREE", mistral=rejection(), groq="ABSTAIN")
    assert user.ask(thrift=True)["verdict"] == user.ask()["verdict"] == "DISAGREE"


def test_arguing_after_thrift_first_hears_the_skipped_seats_alone(user, fake):
    record = user.then(user.ask(thrift=True), "argue")
    assert [seat["status"] for seat in record["rounds"][0]["seats"]] == ["done"] * 12
    assert sum(not is_argument(seen) for seen in fake.calls) == 12
    assert record["verdict"] == "AGREE"
