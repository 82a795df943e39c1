"""Doubts, reviews, earned answers and quality figures."""

import json
import random

import pytest

from consensus.counting.agreement import alpha, kappa
from tests.batches.support import LABELS, OPTIONS, THREE, labelling, numbered, path_of, table
from tests.support import COHERE, GROK, HAIKU, LUNA, MISTRAL, rejection

SPAM, HAM = LABELS


def review(user, rows, row, answer, **body):
    path = f"/api/{path_of(rows)}/rows/{row}"
    return user.client.put(path, json={"answer": answer, **body})


def test_the_statistics_match_their_published_examples():
    # Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011), with missing values.
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert alpha((list(unit), 1) for unit in units) == pytest.approx(0.743, abs=5e-4)
    assert alpha(((list(u), 1) for u in units), numbers=True) == pytest.approx(0.849, abs=5e-4)
    assert kappa({(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}) == pytest.approx(0.4)
    assert alpha([(["a", "a"], 5)]) is kappa({("a", "a"): 5}) is None


def test_a_seat_that_failed_or_abstained_is_missing_and_no_dissenter(command, user, fake, tmp_path):
    absent = {(0, GROK): rejection(400, "No"), (3, LUNA): "ABSTAIN"}
    fake.script = labelling(lambda row, seat: absent.get((row, seat), LABELS[row // 2]))
    numbered(tmp_path, 4)
    rows, _ = table(command, tmp_path, *THREE, *OPTIONS, status=1)
    quality = user.get(f"{path_of(rows)}/quality")
    assert (quality["alpha"], quality["votes"], quality["accuracy"]) == (1, 10, None)
    assert [seat["with_the_jury"]["rate"] for seat in quality["seats"]] == [1, 1, 1]


def test_a_review_stays_apart_from_the_jury_and_from_accuracy(command, user, fake, tmp_path):
    dissent = {2: [GROK], 4: [HAIKU]}
    fake.script = labelling(lambda row, seat: LABELS[seat in dissent.get(row, ())])
    numbered(tmp_path, 6)
    rows, said = table(command, tmp_path, *THREE, *OPTIONS)
    queue = user.get(f"{path_of(rows)}/rows?view=doubtful")["rows"]
    assert [row["row"] for row in queue] == [5, 3] and "To review: 2 rows" in said
    assert (queue[0]["because"]["text"], queue[0]["against"]["text"]) == (
        "It is spam.",
        "It is ham.",
    )
    assert review(user, rows, 5, "HAM").status_code == 200
    assert [review(user, rows, *bad).status_code for bad in [(5, "eggs"), (9, HAM)]] == [400, 404]
    rows, _ = table(command, tmp_path, *THREE, *OPTIONS)
    assert (rows[4]["answer"], rows[4]["reviewed_answer"], rows[4]["probability"]) == (
        SPAM,
        HAM,
        None,
    )
    assert [row["final_answer"] for row in rows] == [
        HAM if place == 4 else row["answer"] for place, row in enumerate(rows)
    ]
    assert user.get(f"{path_of(rows)}/rows?view=doubtful")["total"] == 1
    assert user.get(f"{path_of(rows)}/quality")["accuracy"] is None
    assert user.record(rows[4]["run"])["marks"]["truth"] is None


def test_a_spot_check_gives_accuracy_and_a_patchy_truth_column_does_not(
    command, user, fake, tmp_path
):
    numbered(tmp_path, 12, lambda row: "true" if row == 0 else "")
    rows, said = table(command, tmp_path, *THREE)
    assert "accuracy is unknown" in said
    drawn = [row["row"] for row in user.get(f"{path_of(rows)}/rows?view=random")["rows"]]
    for row, answer in zip(drawn, ["AGREE", "DISAGREE", True], strict=False):
        review(user, rows, row, answer, random=True)
    review(user, rows, drawn[5], "DISAGREE")  # which is past the sample
    accuracy = user.get(f"{path_of(rows)}/quality")["accuracy"]
    assert accuracy["contests"] - accuracy["wins"] == 1 and accuracy["contests"] in (3, 4)


def test_a_full_truth_column_gives_a_matrix_and_a_curve(command, user, fake, tmp_path):
    fake.script = labelling(lambda row, seat: LABELS[(row % 2) ^ (row == 0 and seat != GROK)])
    numbered(tmp_path, 10, lambda row: LABELS[row % 2])
    rows, _ = table(command, tmp_path, *THREE, *OPTIONS)
    quality = user.get(f"{path_of(rows)}/quality")
    assert quality["confusion"]["counts"] == [[4, 1], [0, 5]]
    curve = {point["reviewed"]: point["right"]["rate"] for point in quality["curve"]}
    assert (curve[0], curve[0.1]) == (0.9, 1)
    assert [row["row"] for row in user.get(f"{path_of(rows)}/rows?view=wrong")["rows"]] == [1]


def test_reviews_teach_the_weights_that_a_majority_is_wrong(command, user, fake, tmp_path):
    fake.script = labelling(lambda row, seat: LABELS[(row % 2) ^ (row % 5 > 0 and seat != GROK)])
    numbered(tmp_path, 40)
    rows, _ = table(command, tmp_path, *THREE, *OPTIONS)
    for row in range(25):
        review(user, rows, row + 1, LABELS[row % 2])
    after, _ = table(command, tmp_path, *THREE, *OPTIONS)
    assert [row["earned_answer"] for row in after] == LABELS * 20
    assert [row["answer"] for row in after] == [row["answer"] for row in rows] != LABELS * 20
    assert all(0.5 < row["probability"] < 1 for row in after)


@pytest.mark.parametrize("options", [[], list("ABCDE")])
def test_calibrate_finds_the_good_seats_with_no_truths(command, tmp_path, options):
    chance, names = random.Random(1), options or ["AGREE", "DISAGREE"]
    skill = {HAIKU: 0.95, LUNA: 0.05, GROK: 0.05, MISTRAL: 0.8, COHERE: 0.8, "a:b": 0.05}
    truths = chance.choices(names, k=1500)
    votes = [
        [
            {"model": m, "vote": t if chance.random() < p else chance.choice(names)}
            for m, p in skill.items()
        ]
        for t in truths
    ]
    lines = [{"id": n, "options": options, "votes": cast} for n, cast in enumerate(votes)]
    lines.append({"id": "none", "options": options, "votes": []})
    (tmp_path / "v.jsonl").write_text("\n".join(map(json.dumps, lines)))
    *found, last = map(json.loads, command("calibrate", "--predict=v.jsonl").stdout.splitlines())
    right = sum(line["answer"] == truth for line, truth in zip(found, truths, strict=True))
    best = sum(cast[0]["vote"] == truth for cast, truth in zip(votes, truths, strict=True))
    assert right >= best - 15 and last == {"id": "none", "answer": None}
