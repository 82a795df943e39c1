"""`--sure`: what it saves, what it marks, and what its audit does."""

import random
import signal
from collections import Counter

import pytest

from consensus.batches import learning
from consensus.config import court
from consensus.counting.shortcut import learned
from tests.batches.support import LABELS, OPTIONS, labelling, numbered, path_of, row_in, table
from tests.support import HAIKU, LUNA, SONNET, eventually

SOL = "openai:gpt-6.2-sol"
SEATS = [f"--seat={seat}" for seat in (SONNET, HAIKU, SOL, LUNA)]
FLAGS = *SEATS, *OPTIONS, "--sure=0.95", "--weight=anthropic=2", "--weight=openai=2"


@pytest.fixture
def soon(monkeypatch):
    monkeypatch.setattr(learning, "_FEWEST_LESSONS", 60)
    monkeypatch.setattr(learning, "_AUDIT_EVERY", 5)


def test_the_margin_grows_until_the_cheap_seats_are_seldom_wrong():
    chance, prices = random.Random(1), {f"s{n}": 1 + n / 10 for n in range(7)} | {"dear": 99}

    def lessons(right, rows):
        return [({s: "ab"[chance.random() > right] for s in prices}, "a") for _ in range(rows)]

    good, poor = (learned(lessons(right, 300), prices, 0.99) for right in (0.9, 0.55))
    answers = Counter(good.answer(votes) for votes, _ in lessons(0.9, 5000))
    assert answers["b"] < 50 and answers["a"] > 4000 and "dear" not in good.weights
    assert poor.margin is None or not any(poor.answer(v) == "b" for v, _ in lessons(0.55, 50))


def test_learned_rows_are_marked_and_are_counted_out_when_it_is_turned_off(
    command, user, fake, tmp_path, soon
):
    fake.script = labelling(lambda row, seat: LABELS[row >= 80])
    numbered(tmp_path, 160)
    rows, said = table(command, tmp_path, *FLAGS)
    assert [row["answer"] for row in rows] == [LABELS[n >= 80] for n in range(160)]
    cut_short = [row for row in rows if row["settled"] == "learned"]
    assert len(cut_short) > 40 and "In a random audit it held on" in said
    assert {(row[SONNET], row[SOL]) for row in cut_short} == {("skipped", "skipped")}
    record = user.record(cut_short[0]["run"])
    copy = user.record(user.post("runs/import", 201, **record)["id"])
    assert (copy["settled"], copy["answer"]) == ("learned", cut_short[0]["answer"])
    rows, _ = table(command, tmp_path, *(flag for flag in FLAGS if "sure" not in flag))
    assert {row["settled"] for row in rows} == {"count"}
    assert set(Counter((row_in(seen), seen.seat) for seen in fake.calls).values()) == {1}


def test_when_the_audit_falls_short_every_row_gets_more_seats(command, user, fake, tmp_path, soon):
    begun = {}

    def drifting(row, seat):
        is_late = begun.setdefault(row, len(begun)) > 90
        return LABELS[is_late and seat in (HAIKU, LUNA)]

    fake.script = labelling(drifting)
    numbered(tmp_path, 160)
    dear = "--seat=cohere:command-a-03-2025"
    rows, said = table(command, tmp_path, *FLAGS, dear)
    assert {(row["answer"], row["settled"]) for row in rows} == {(LABELS[0], "count")}
    assert "The audit fell short" in said and user.get(path_of(rows))["status"] == "finished"


def test_a_small_table_gets_exact_thrift_and_is_told_so(command, fake, tmp_path):
    fake.script = labelling(lambda *_: LABELS[0])
    numbered(tmp_path, 5)
    rows, said = table(command, tmp_path, *FLAGS)
    assert "too small to gain" in said and {row["settled"] for row in rows} == {"count"}
    assert len(fake.calls) == 3 * 5


def test_a_killed_table_keeps_its_learning_and_repeats_no_finished_call(
    spawn, command, user, fake, tmp_path
):
    fake.script = labelling(lambda *_: LABELS[0])
    numbered(tmp_path, 220)
    process = spawn("batch", "q.csv", *FLAGS, "--budget=50")
    eventually(lambda: len({row_in(seen) for seen in fake.calls}) > 160, 90)
    process.send_signal(signal.SIGKILL)
    process.wait()
    asked = len(fake.calls)
    rows, _ = table(command, tmp_path, *FLAGS)
    dear = [seen for seen in fake.calls[asked:] if seen.seat in (SONNET, SOL)]
    assert len(dear) < 25 and all(row["answer"] == LABELS[0] for row in rows)
    for row in rows:
        done = [c["seat"] for c in user.record(row["run"])["calls"] if c["status"] == "done"]
        assert len(done) == len(set(done))


def test_a_split_leans_as_the_whole_council_does(command, fake, tmp_path):
    chance = random.Random(1)
    cast = [{seat: chance.choice(["AGREE", "DISAGREE"]) for seat in court.SEATS} for _ in range(25)]
    fake.script = labelling(lambda row, seat: cast[row][seat])
    numbered(tmp_path, len(cast))
    (whole, _), (thrifty, _) = (
        table(command, tmp_path, *f) for f in ([], ["--thrift", "--sure=0.99"])
    )
    assert [row["answer"] for row in thrifty] == [row["answer"] for row in whole]
    assert any(row["split"] for row in whole) and len(fake.calls) < 2 * 12 * len(cast)
