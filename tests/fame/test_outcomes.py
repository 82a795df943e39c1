"""Which outcomes speak for which votes, and that each counts once and at once."""

import json

import numpy as np
import pytest

from consensus.counting.logit import Cast
from consensus.forms.claim import line_up
from consensus.forms.claim.earned import Votes
from tests.support import GROK, HAIKU, LUNA, rejection, votes


@pytest.fixture
def table(command, fake, tmp_path):
    """Runs a batch on which the one seat always disagrees, whatever the truth."""

    def run(name, truths, tag=""):
        fake.script = votes("DISAGREE")
        rows = [f"{name} {number},{truth},{tag}" for number, truth in enumerate(truths)]
        (tmp_path / name).write_text("\n".join(["question,truth,tag", *rows]))
        assert command("batch", name, f"--seat={LUNA}").exit_code == 0

    return run


def mark(user, run_id, **marks):
    response = user.client.patch(f"/api/runs/{run_id}/marks", json=marks)
    assert response.status_code == 200, response.text
    return response.json


def rates(found):
    return {method["name"]: method["right"]["rate"] for method in found["methods"]}


def test_a_table_speaks_only_for_its_own_rows_and_its_tag(user, table, command):
    table("tickets.csv", [n % 10 < 7 for n in range(30)], tag="urgent")
    table("rumours.csv", [False] * 21)
    unrelated = user.ask("Is the Moon made of cheese?", seats=[LUNA])
    assert (unrelated["verdict"], unrelated["earned"]) == ("DISAGREE", None)

    tagged = mark(user, unrelated["id"], tag="Urgent")["earned"]
    assert tagged["p_agree"] > 0.5
    assert tagged["sentence"].endswith("learned from 30 of your “Urgent” outcomes.")

    rumours = next(b for b in user.get("batches")["batches"] if b["name"] == "rumours.csv")
    row = user.record(f"{rumours['id']}-1")["earned"]
    assert row["p_agree"] < 0.15
    assert row["sentence"].endswith("learned from 20 of this table's outcomes.")

    tickets = user.get("track-record?group=tickets.csv")
    assert rates(tickets)["Always the commonest answer"] == pytest.approx(0.7)
    assert rates(tickets)["Your ranks"] == pytest.approx(0.3)
    assert tickets["sentence"].startswith("Always giving the commonest answer would do as well")
    assert tickets["weights_note"].startswith("30 of these outcomes came from tables.")
    assert rates(user.get("track-record"))["Always the commonest answer"] == pytest.approx(42 / 51)
    assert "as well, at 70.0%" in command("fame", "--group=tickets.csv").stdout


def test_votes_marked_one_by_one_speak_for_any_vote(user):
    for number in range(20):
        mark(user, user.ask(f"Claim {number}", seats=[LUNA])["id"], truth=True, tag="sums")
    earned = user.ask(seats=[LUNA])["earned"]
    assert earned["p_agree"] > 0.85 and earned["sentence"].endswith("20 of your outcomes.")


def test_a_seat_retried_after_the_mark_joins_the_track_record_at_once(user, fake):
    fake.script = votes(xai=rejection())
    record = user.ask(seats=[HAIKU, LUNA, GROK])
    mark(user, record["id"], truth=True)
    assert {model["name"] for model in user.get("track-record")["models"]} == {HAIKU, LUNA}
    fake.script = votes()
    user.then(record, "resume", seats=[record["seats"][2]["id"]])
    assert {model["name"] for model in user.get("track-record")["models"]} == {HAIKU, LUNA, GROK}


@pytest.mark.both_stores
def test_a_run_and_its_imports_are_one_outcome_whichever_is_marked_or_carried_on(user, fake):
    fake.script = votes(openai="DISAGREE")
    record = user.ask(seats=[HAIKU, LUNA])
    first, second = (user.post("runs/import", 201, **record)["id"] for _ in range(2))

    def right():
        found = user.get("track-record")
        assert found["outcomes"] == 1
        return [model["name"] for model in found["models"] if model["right"]["rate"]]

    mark(user, first, truth=True)
    assert right() == [HAIKU]
    mark(user, record["id"], truth=True)
    mark(user, second, truth=False)
    user.then({"id": second}, "argue")
    assert right() == [LUNA]


def test_a_member_that_shares_its_model_with_another_seat_has_a_record(user):
    for name in ("Auditor", "Critic"):
        user.post("members", name=name, model=HAIKU)
    user.ask(seats=[HAIKU, {"member": "Auditor"}, {"member": "Critic"}])
    for query in ("member=Auditor", "member=Critic", ""):
        found = user.get(f"model-stats?{query}")["leaderboard"]
        assert [(entrant["model"], entrant["runs"]) for entrant in found] == [(HAIKU, 1)]


def panel(right, truths):
    """`right` says for each model on which rows it votes for the truth."""
    signs = np.where(truths[:, None] == np.array(list(right.values())).T, 1.0, -1.0)
    return Votes(list(right), signs, np.full(signs.shape, np.nan))


def test_the_line_up_is_found_where_dropping_the_dearest_first_would_miss_it():
    rows = np.arange(300)
    truths = rows % 2 == 0
    right = {name: rows % 7 != miss for miss, name in enumerate("abc")} | {"sage": rows >= 0}
    prices = {"a": 4, "b": 4, "c": 4, "sage": 5}
    found = line_up.cheapest(panel(right, truths), truths, prices)
    assert (found.models, found.accuracy, found.scored_on) == (["sage"], 1, 150)


def test_a_line_up_chosen_among_guessers_is_not_flattered_by_the_choice():
    chance = np.random.default_rng(3)
    truths = chance.random(600) < 0.5
    right = {name: chance.random(600) < 0.5 for name in "abcdefg"}
    found = line_up.cheapest(panel(right, truths), truths, dict.fromkeys(right, 1))
    assert 0.43 < found.accuracy < 0.55


def test_on_real_votes_a_few_cheap_models_do_as_well_as_eleven(shared_data):
    lines = list(map(json.loads, (shared_data / "boolq-votes.jsonl").read_text().splitlines()))
    cast = Votes.of(
        [[Cast(v["model"], v["vote"], v.get("confidence")) for v in q["votes"]] for q in lines]
    )
    prices = dict(zip(cast.models, [20, 1, 15, 5, 20, 1, 7, 1, 22, 2, 1], strict=True))
    found = line_up.cheapest(cast, np.array([q["truth"] == "AGREE" for q in lines]), prices)
    assert sum(prices[model] for model in found.models) < 0.1 * sum(prices.values())
    assert found.accuracy > found.everyone - 0.01


@pytest.fixture
def calibrate(command, tmp_path):
    def run(**vote):
        known = {"truth": True, "votes": [{"provider": "x", "model": "m", "vote": "AGREE"}]}
        (tmp_path / "a.jsonl").write_text(f"{json.dumps(known)}\n" * 20)
        (tmp_path / "b.jsonl").write_text(json.dumps({"id": 1, "votes": [vote]}))
        return command("calibrate", "--train=a.jsonl", "--predict=b.jsonl")

    return run


def test_calibrate_reads_a_vote_however_it_is_typed_and_names_models_it_has_not_met(calibrate):
    clean = calibrate(provider="x", model="m", vote="AGREE", confidence=0.7)
    assert calibrate(Model="X:M", vote=" \uff21gree.", confidence="70%").output == clean.output
    assert "a.jsonl has no votes by m," in calibrate(model="m", vote="AGREE").stderr


@pytest.mark.parametrize(
    ("vote", "cause"),
    [
        ({"model": "m", "vote": "maybe"}, ": “maybe” is not a vote."),
        ({"model": "m", "vote": "AGREE", "confidence": 70}, ": “70” is not a confidence."),
        ({"model": "m", "vote": "AGREE", "confidence": True}, ": “true” is not a confidence."),
        ({"model": "m", "answer": "AGREE"}, ", has no `vote`."),
        ({"vote": "AGREE"}, ", names no `model`."),
    ],
)
def test_calibrate_names_the_place_and_the_cause_of_a_refusal(calibrate, vote, cause):
    assert f"b.jsonl, line 1, vote 1{cause}" in calibrate(**vote).stderr
