import json
import random

import numpy as np
import pytest

from consensus.counting.logit import Cast
from consensus.forms.claim.earned import Fit, Votes
from tests.fake import Reply, ballot
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, MISTRAL

SEATS = [HAIKU, LUNA, GROK, MISTRAL]


def panel(size, **skills):
    """Questions on which each model is right with its own chance; `twin` copies the one before."""
    chance, questions = random.Random(1), []
    truths = [chance.random() < 0.5 for _ in range(size)]
    for truth in truths:
        casts = []
        for model, skill in skills.items():
            vote = (
                casts[-1].vote if skill == "twin" else vote_for(truth == (chance.random() < skill))
            )
            casts.append(Cast(model, vote, None))
        questions.append(casts)
    return Fit(Votes.of(questions), np.array(truths))


def vote_for(true):
    return "AGREE" if true else "DISAGREE"


def chance(fit, **votes):
    return fit.predict(Votes.of([[Cast(m, vote_for(v), None) for m, v in votes.items()]]))[0]


def test_models_that_err_together_are_discounted():
    fit = panel(600, a=0.7, b="twin", c="twin", d=0.9)
    assert chance(fit, a=False, b=False, c=False, d=True) > 0.65


def test_a_broken_seat_is_survived_and_new_and_absent_models_are_handled():
    fit = panel(200, a=0.85, b=0.85, broken=0.1)
    assert chance(fit, a=True, b=True, broken=False) > 0.9
    assert chance(fit, a=True, b=True) > chance(fit, a=True) > 0.6
    assert chance(fit, a=True, new=True) > chance(fit, a=True, new=False)
    assert 0.35 < chance(fit) < 0.65


def test_confidence_counts_where_it_has_been_earned():
    truths = np.arange(400) % 2 == 0
    casts = [
        [Cast("a", vote_for(t != (i % 7 < 2)), 0.6 if i % 7 < 3 else 0.95)]
        for i, t in enumerate(truths)
    ]
    sure, silent, unsure = Fit(Votes.of(casts), truths).predict(
        Votes.of([[Cast("a", "AGREE", c)] for c in (0.95, None, 0.6)])
    )
    assert sure > silent > unsure


@pytest.fixture
def learn(command, fake, tmp_path):
    """Runs a batch on which only Mistral knows the truth; the others always agree."""

    def script(seen):
        knows = seen.route == "mistral" and seen.prompt.endswith("false")
        return Reply(ballot("DISAGREE" if knows else "AGREE"))

    def run(size):
        rows = [f"{n} is {t},{t},sums" for n in range(size) for t in [["true", "false"][n % 2]]]
        (tmp_path / "q.csv").write_text("\n".join(["question,truth,tag", *rows]))
        assert command("batch", "q.csv", *(f"--seat={seat}" for seat in SEATS)).exit_code == 0

    fake.script = script
    return run


@pytest.mark.both_stores
def test_the_probability_appears_at_twenty_outcomes_and_an_outcome_can_be_undone(
    user, command, learn
):
    learn(19)
    marked, asked = user.ask("It is true", seats=SEATS), user.ask("It is false", seats=SEATS)
    command("mark", asked["id"], "--tag=sums")
    assert user.record(asked["id"])["earned"] is None
    command("mark", marked["id"], "TRUE", "--tag=sums")
    earned = user.record(asked["id"])["earned"]
    assert earned["outcomes"] == 20 and earned["p_agree"] < 0.4 and asked["verdict"] == "AGREE"
    assert user.record(marked["id"])["earned"] is None, "it must not learn from its own outcome"
    command("mark", marked["id"], "undo")
    assert user.record(asked["id"])["earned"] is None


@pytest.mark.both_stores
def test_the_track_record_says_when_one_model_would_do_and_changes_nothing_unasked(
    user, learn, command
):
    learn(60)
    found = user.get("track-record?group=sums")
    rates = {method["name"]: method["right"]["rate"] for method in found["methods"]}
    assert rates == {
        "Your ranks": 0.5,
        "Equal weights": 0.5,
        "Suggested ranks": 1,
        "Earned probability": 1,
        "Best single model": 1,
        "Always the commonest answer": 0.5,
    }
    assert found["sentence"].startswith(f"One model would do: {MISTRAL}")
    assert found["cheapest"]["models"] == [MISTRAL] and found["pairs"][0][
        "correlation"
    ] == pytest.approx(1)
    assert user.ask("It is false", seats=SEATS)["verdict"] == "AGREE"
    user.set(weights=found["suggested_weights"])
    record = user.ask("It is false", seats=SEATS)
    assert record["verdict"] == "DISAGREE"
    assert "One model would do" in command("fame").stdout


def test_a_board_records_its_own_kill_criteria_and_no_truth(user, fake):
    fake.script = deliberating()
    record = user.ask(council="board-fast")
    marks = [
        {"came_to_pass": record["kill_criteria"][:1]},
        {"came_to_pass": ["x"]},
        {"truth": True},
    ]
    replies = [user.client.patch(f"/api/runs/{record['id']}/marks", json=mark) for mark in marks]
    assert [reply.status_code for reply in replies] == [200, 400, 409]
    copy = user.post("runs/import", 201, **user.record(record["id"]))["id"]
    assert user.record(copy)["marks"]["came_to_pass"] == record["kill_criteria"][:1]


def test_calibrate_prints_a_chance_for_each_line_with_a_low_brier_score(
    command, shared_data, tmp_path
):
    lines = [
        json.loads(line) for line in (shared_data / "boolq-votes.jsonl").read_text().splitlines()
    ]
    blind = [{"id": line["id"], "votes": line["votes"], "note": 1} for line in lines[1500:]]
    for name, items in (("a", lines[:1500]), ("b", blind)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, items)))
    printed = list(
        map(json.loads, command("calibrate", "--train=a", "--predict=b").stdout.splitlines())
    )
    assert [line["id"] for line in printed] == [line["id"] for line in blind]
    errors = [
        (p["p_agree"] - (q["truth"] == "AGREE")) ** 2
        for p, q in zip(printed, lines[1500:], strict=True)
    ]
    assert np.mean(errors) < 0.12
    assert "has a `truth`" in command("calibrate", "--train=b", "--predict=a").stderr
